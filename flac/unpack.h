// The job's packed audio as an array of integers for each channel. For *_simd.c files.
#ifndef WARPFX_FLAC_UNPACK_H
#define WARPFX_FLAC_UNPACK_H

#include "common/simd/vector.h"
#include "flac/pcm.h"

enum {
    UNPACK_STEP = 256 ///< Samples of each channel at a time, which stay in the nearest cache
};

/// With a constant `channels`, this becomes shuffles.
static inline void flac_deinterleave(flac_channels *restrict to, int32_t start,
                                     const int32_t *restrict samples, int32_t channels)
{
    for (int32_t i = 0; i < UNPACK_STEP; i++) {
        for (int32_t channel = 0; channel < channels; channel++) {
            to->at[channel][start + i] = samples[i * channels + channel];
        }
    }
}

/// Leaves anything in the arrays after `length`.
static inline void flac_unpack(flac_channels *to, const uint8_t *pcm, int32_t length,
                               int32_t channels, int32_t bits)
{
    const int32_t bytes = flac_sample_bytes(bits);
    simd_i32 samples[UNPACK_STEP * FLAC_MAX_CHANNELS / SIMD_LANES] = {0};
    for (int32_t start = 0; start < length; start += UNPACK_STEP) {
        const int32_t count = MIN(length - start, UNPACK_STEP) * channels;
        for (int32_t v = 0; v * SIMD_LANES < count; v++) {
            samples[v] = simd_load_packed(pcm + v * SIMD_LANES * bytes, bytes);
        }
        pcm += count * bytes;
        if (channels == 1) {
            flac_deinterleave(to, start, (const int32_t *)samples, 1);
        } else if (channels == 2) {
            flac_deinterleave(to, start, (const int32_t *)samples, 2);
        } else {
            flac_deinterleave(to, start, (const int32_t *)samples, channels);
        }
    }
}

#endif
