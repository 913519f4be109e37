// The command line of `warpfx flac` and `warpfx size`.
#ifndef WARPFX_TOOLS_FLAC_REQUEST_H
#define WARPFX_TOOLS_FLAC_REQUEST_H

#include <stdbool.h>

typedef struct {
    bool writes; ///< `flac`, as opposed to `size`
    int level;
    int threads, processors;
    int bits; ///< 0 keeps each input's own depth
    bool clip, omits_dither, ignores_sizes, verify, replace, json, help;
    const char *output; ///< NULL if none was given
    char **inputs;
    int input_count;
} flac_request;

/// Takes the arguments for the kind of request that `writes` says. False if they make no sense,
/// which it has reported. Prints the help if that is asked for.
bool flac_request_parse(flac_request *request, bool writes, int argc, char **argv);

#endif
