// Floats to the integers of a file, as Ardour's export makes them: x * 2^(bits - 1), rounded to the
// nearest with ties to even, and clamped. Real-time safe.
#ifndef WARPFX_PLUGINS_FLACSIZE_QUANTISER_H
#define WARPFX_PLUGINS_FLACSIZE_QUANTISER_H

#include "common/util.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Zero all but the first two to start.
typedef struct {
    int32_t bits;
    int32_t dithered_channels; ///< 1 or 2 adds triangular noise, 2 steps wide, before rounding
    uint64_t noise;
    double earlier_noise[2];
    int64_t clipped;
    uint32_t magnitudes; ///< The bits set in any |sample|; the caller may clear it
} flac_quantiser;

/// One finite sample, with `noise_steps` added. Counts it in `clipped` if it is clamped.
static inline int64_t flac_quantise(double sample, double noise_steps, int32_t bits,
                                    int64_t *clipped)
{
    const int64_t full_scale = (int64_t)1 << (bits - 1);
    const double scaled = sample * (double)full_scale + noise_steps;
    const int64_t rounded = llrint(CLAMP(scaled, -2 * (double)full_scale, 2 * (double)full_scale));
    const int64_t clamped = CLAMP(rounded, -full_scale, full_scale - 1);
    *clipped += clamped != rounded;
    return clamped;
}

/// Packs finite samples as in a job, and may overwrite FLAC_PCM_SLACK bytes after them.
void flac_quantise_samples(flac_quantiser *quantiser, const float *samples, size_t count,
                           uint8_t *pcm);

#endif
