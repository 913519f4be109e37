// A FLAC stream's format and level, and the frames that the search makes of it (RFC 9639).
// "Length" counts the samples of one channel; a "frame" here is FLAC's, a coded block of them.
#ifndef WARPFX_FLAC_STREAM_H
#define WARPFX_FLAC_STREAM_H

#include "flac/search/layout.h"

#include <stddef.h>

enum {
    FLAC_MIN_BITS = 4,
    FLAC_MAX_BITS = 32,
    FLAC_MAX_RATE = (1 << 20) - 1,
    FLAC_MAX_LEVEL = 9,
    FLAC_LEAST_FILE_BYTES = 42, ///< The marker and STREAMINFO
    FLAC_MAX_HEADER_BYTES = 16, ///< Of a frame
    FLAC_FOOTER_BYTES = 2
};

typedef struct {
    int32_t rate;
    int32_t channels;
    int32_t bits;
    flac_level level;
} flac_stream;

/// All within the limits above.
flac_stream flac_stream_at_level(int32_t rate, int32_t channels, int32_t bits, int32_t level);

/// The size of `length` samples of every channel, packed as in a job.
size_t flac_pcm_bytes(const flac_stream *stream, int64_t length);

/// The bit rate of `length` samples in so many bytes; 0 for no samples.
double flac_kbps(const flac_stream *stream, int64_t bytes, int64_t length);

/// The bit rate without compression.
double flac_pcm_kbps(const flac_stream *stream);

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

/// Steps through a plan's frames, from a zeroed `frame`. False after the last. Real-time safe, as
/// is the next.
bool flac_next_frame(const flac_stream *stream, const flac_plan *plan, flac_frame *frame);

/// Writes a frame's header with its CRC, and returns its size.
size_t flac_frame_header(const flac_stream *stream, const flac_frame *frame,
                         uint8_t header[FLAC_MAX_HEADER_BYTES]);

#endif
