// A stream as the encoder makes it: a format and a level, and the frames that the search plans.
#ifndef WARPFX_FLAC_STREAM_H
#define WARPFX_FLAC_STREAM_H

#include "flac/format.h"

enum {
    FLAC_MAX_LEVEL = 9
};

typedef struct {
    flac_format format;
    flac_level level;
} flac_stream;

flac_stream flac_stream_at_level(flac_format format, int32_t level);

typedef struct {
    const flac_subframe *subframes; ///< One for each channel
    const uint8_t *pcm;             ///< Its audio
    int64_t position;               ///< Of its first sample in the stream
} flac_frame;

/// What a job found: the subframes for `length` samples from `position` on.
typedef struct {
    const flac_subframe *subframes;
    const uint8_t *pcm;
    int64_t position;
    int32_t length;
} flac_plan;

/// Steps through a plan's frames, from a zeroed `frame`. False after the last. Real-time safe.
bool flac_next_frame(const flac_stream *stream, const flac_plan *plan, flac_frame *frame);

#endif
