// All of a request's files, on its threads.
#ifndef WARPFX_TOOLS_FLAC_BATCH_H
#define WARPFX_TOOLS_FLAC_BATCH_H

#include "tools/flac/encoding.h"

#include <stdio.h>

typedef struct {
    const char *input;
    char *output; ///< NULL if only the size is wanted
    bool skipped; ///< It has failed before it began
    flac_outcome outcome;
} batch_file;

/// A file for each of the request's inputs, to be freed.
batch_file *batch_list(const flac_request *request);

/// Fills in the outcomes, with a progress bar if standard error is a terminal. True if all
/// succeeded; any other has been reported.
bool flac_batch_run(const flac_request *request, batch_file *files);

/// Prints a line with a file's size, its share of the PCM and its bit rate.
void batch_print_size(FILE *stream, const char *name, const flac_outcome *outcome);

#endif
