// FLAC as floats, for audio_input. libsndfile reads neither a pipe nor every depth, and knows only
// some of the tags.
#ifndef WARPFX_TOOLS_FLAC_INPUT_H
#define WARPFX_TOOLS_FLAC_INPUT_H

#include "flac/decoder.h"

#include <sndfile.h>

typedef struct flac_input flac_input;

/// Takes over the descriptor. Fills `info`, with SF_COUNT_MAX frames if the length is unknown.
/// NULL, reported, on failure.
flac_input *flac_input_open(const char *path, int descriptor, SF_INFO *info, bool skips_md5);

const flac_metadata *flac_input_metadata(const flac_input *input);

/// As audio_input_tag().
const char *flac_input_tag(const flac_input *input, int kind);

/// As audio_input_read_float().
int64_t flac_input_read(flac_input *input, float *samples, int64_t frames);

/// `input` may be NULL.
void flac_input_close(flac_input *input);

/// Whether a file or pipe holds FLAC, perhaps behind an ID3 tag. Consumes nothing.
bool flac_input_recognises(int descriptor);

const flac_stream_info *flac_input_info(const flac_input *input);

/// The same as PCM, and as integers that are aligned to the top bit.
int64_t flac_input_read_pcm(flac_input *input, uint8_t *pcm, int64_t frames);
int64_t flac_input_read_int(flac_input *input, int32_t *samples, int64_t frames);

#endif
