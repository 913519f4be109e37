// Floats to the integers of a file, as Ardour's export makes them: x * 2^(bits - 1), rounded to the
// nearest with ties to even, and clamped. Real-time safe.
#ifndef WARPFX_FLAC_QUANTISER_H
#define WARPFX_FLAC_QUANTISER_H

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

/// Packs finite samples as in a job, and may overwrite FLAC_PCM_SLACK bytes after them. The dither
/// is added in place.
void flac_quantise_samples(flac_quantiser *quantiser, double *samples, size_t count, uint8_t *pcm);

#endif
