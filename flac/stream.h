// A stream as the encoder makes it: a format and a level, and the frames that the search plans.
#ifndef WARPFX_FLAC_STREAM_H
#define WARPFX_FLAC_STREAM_H

#include "flac/format.h"
#include "flac/status.h"

enum {
    FLAC_USUAL_LEVEL = 5,
    FLAC_MAX_LEVEL = 9,
    FLAC_SUBSET_PARTITION_ORDER = 8,
    FLAC_FORMAT_PARTITION_ORDER = 15,
    FLAC_AS_LEVEL = -1
};

typedef struct {
    flac_format format;
    flac_level level;
} flac_stream;

flac_stream flac_stream_at_level(flac_format format, int32_t level);

/// A level, and flac's options that override it.
typedef struct {
    int32_t level;
    int32_t is_exhaustive, searches_precision, is_lax;

    // Each may be FLAC_AS_LEVEL.
    int32_t block_length, max_order, stereo_effort;
    int32_t min_partition_order, max_partition_order;
} flac_settings;

flac_settings flac_settings_at_level(int32_t level);

/// FLAC_NOT_SUBSET if they need `is_lax`.
flac_status flac_stream_from_settings(flac_stream *stream, flac_format format,
                                      const flac_settings *settings);

typedef struct {
    const flac_subframe *subframes; ///< One for each channel
    const uint8_t *pcm;             ///< Its audio
    int64_t position;               ///< Of its first sample in the stream
    const uint32_t *packed;         ///< As in the plan, from its first subframe's on
    int32_t packed_words;
} flac_frame;

/// What a job found: the subframes for `length` samples from `position` on.
typedef struct {
    const flac_subframe *subframes;
    const uint8_t *pcm;
    int64_t position;
    int32_t length;

    /// Room for each subframe's Rice partitions, which a device has filled if it has set the
    /// subframe's `parameter_bits`. NULL if there is none.
    const uint32_t *packed;
    int32_t packed_words;
} flac_plan;

/// Steps through a plan's frames, from a zeroed `frame`. False after the last, or at one that a
/// faulty device has left empty or too long. Real-time safe.
bool flac_next_frame(const flac_stream *stream, const flac_plan *plan, flac_frame *frame);

#endif
