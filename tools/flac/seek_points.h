// The seek table that -S and a cue sheet ask for.
#ifndef WARPFX_TOOLS_FLAC_SEEK_POINTS_H
#define WARPFX_TOOLS_FLAC_SEEK_POINTS_H

#include "flac/encoder.h"
#include "tools/flac/request.h"

/// Appends the value of one -S to a request's list, or reports why not.
bool seek_points_take_wish(byte_list *wishes, const char *text);

/// Fills a plan for the stream of `spec`, with its positions in `memory`, which the caller frees.
/// False if the encoder's own table will do.
bool seek_points_plan(flac_seek_plan *plan, byte_list *memory, const flac_request *request,
                      const flac_encoder_spec *spec);

#endif
