// The FLAC that libsndfile can't read, for audio_input: a pipe, or a depth other than 8, 16 or 24.
#ifndef WARPFX_TOOLS_FLAC_INPUT_H
#define WARPFX_TOOLS_FLAC_INPUT_H

#include <sndfile.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct flac_input flac_input;

/// Whether the descriptor holds such a stream. Consumes nothing.
bool flac_input_is_needed(int descriptor);

/// Fills `info`, with SF_COUNT_MAX frames if the length is unknown. NULL, reported, on failure.
flac_input *flac_input_open(const char *path, int descriptor, SF_INFO *info);

/// As audio_input_read_float().
int64_t flac_input_read(flac_input *input, float *samples, int64_t frames);

/// `input` may be NULL.
void flac_input_close(flac_input *input);

#endif
