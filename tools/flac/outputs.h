// Which files a request reads, and where each one goes. A function that fails has reported why.
#ifndef WARPFX_TOOLS_FLAC_OUTPUTS_H
#define WARPFX_TOOLS_FLAC_OUTPUTS_H

#include "tools/batch/files.h"
#include "tools/flac/request.h"
#include "tools/io/writer.h"

/// Lists the files, names their outputs, and skips those that are to be left alone. False if the
/// command line makes no sense for them. Release the files either way.
bool outputs_plan(batch_files *files, const flac_request *request);

/// Whether a file's output is the file itself.
bool outputs_is_in_place(const flac_request *request, const batch_file *file);

/// What a file of this name is decoded to; `path` may be NULL.
const file_type *outputs_decoded_type(const flac_request *request, const char *path);

/// Gives an output that the user has not named the extension of the file that is restored. False if
/// the user asks for another type.
bool outputs_fit_foreign_file(const flac_request *request, batch_file *file, const char *extension);

#endif
