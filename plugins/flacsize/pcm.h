// Reading and writing the job's packed audio on the CPU. Both processors are little-endian.
#ifndef WARPFX_PLUGINS_FLACSIZE_PCM_H
#define WARPFX_PLUGINS_FLACSIZE_PCM_H

#include "plugins/flacsize/layout.h"

#include <stddef.h>
#include <string.h>

/// The word that starts with a sample.
static inline uint32_t flac_pcm_word(const uint8_t *at)
{
    uint32_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

/// Writes a whole word, of which the next sample or FLAC_PCM_SLACK takes the rest.
static inline void flac_pcm_put(uint8_t *at, int32_t sample)
{
    memcpy(at, &sample, sizeof sample);
}

/// The channels that a signal comes from; both are the same unless it is mid or side.
static inline int32_t flac_source_channel(int32_t signal, int32_t which)
{
    return signal < FLAC_SIGNAL_MID ? signal : which;
}

/// Writes a signal from its two sources, without its wasted bits.
static inline void flac_derive_signal(double *restrict to, const int32_t *restrict a,
                                      const int32_t *restrict b, int32_t count, int32_t signal,
                                      int32_t wasted_bits)
{
    if (signal == FLAC_SIGNAL_SIDE) {
        const double scale = 1.0 / (double)((int64_t)1 << wasted_bits);
        for (int32_t i = 0; i < count; i++) {
            to[i] = ((double)a[i] - b[i]) * scale;
        }
    } else {
        for (int32_t i = 0; i < count; i++) {
            to[i] = flac_mid(a[i], b[i]) >> wasted_bits;
        }
    }
}

#endif
