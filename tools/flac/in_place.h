// A FLAC file that is recompressed in place. The new file replaces it in one rename, so that at any
// moment its name leads to one whole file or the other. A function that fails has reported why.
#ifndef WARPFX_TOOLS_FLAC_IN_PLACE_H
#define WARPFX_TOOLS_FLAC_IN_PLACE_H

#include "tools/io/output_file.h"
#include "tools/io/reader.h"

/// Opens the new file, with the old one's owner, mode and extended attributes and with any ID3 tag
/// from before its stream.
output_file *in_place_open(audio_reader *reader);

/// After the last frame: copies any tags that follow the old stream. Returns the new file's size,
/// or -1, also if the old file has changed meanwhile.
int64_t in_place_complete(output_file *output, audio_reader *reader);

#endif
