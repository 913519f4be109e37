// The audio that FLAC holds (RFC 9639). "Length" counts the samples of one channel, since a "frame"
// here is FLAC's: a coded block of them.
//
// The codec takes and gives PCM: interleaved samples, each in the fewest bytes that hold it,
// signed, little-endian and aligned to the lowest bit. These are the bytes that FLAC's MD5 covers.
#ifndef WARPFX_FLAC_FORMAT_H
#define WARPFX_FLAC_FORMAT_H

#include "flac/search/layout.h"

#include <stddef.h>

#define FLAC_MAX_LENGTH ((INT64_C(1) << 36) - 1) ///< STREAMINFO has 36 bits for it

enum {
    FLAC_MIN_BITS = 4,
    FLAC_MAX_BITS = 32,
    FLAC_MAX_RATE = (1 << 20) - 1,
    FLAC_MD5_BYTES = 16,
    FLAC_LEAST_FILE_BYTES = 42 ///< The marker and STREAMINFO
};

typedef struct {
    int32_t rate;
    int32_t channels; ///< Up to FLAC_MAX_CHANNELS
    int32_t bits;
} flac_format;

static inline bool flac_format_is_valid(const flac_format *format)
{
    return format->rate >= 1 && format->rate <= FLAC_MAX_RATE && format->channels >= 1 &&
           format->channels <= FLAC_MAX_CHANNELS && format->bits >= FLAC_MIN_BITS &&
           format->bits <= FLAC_MAX_BITS;
}

static inline size_t flac_pcm_bytes(const flac_format *format, int64_t length)
{
    return (size_t)(length * format->channels * flac_sample_bytes(format->bits));
}

/// The bit rate of `length` samples in so many bytes; 0 for no samples.
static inline double flac_kbps(const flac_format *format, int64_t bytes, int64_t length)
{
    return length > 0 ? (double)bytes * 8 / 1000 * format->rate / (double)length : 0;
}

/// The bit rate without compression.
static inline double flac_pcm_kbps(const flac_format *format)
{
    return (double)format->rate * format->channels * format->bits / 1000;
}

#endif
