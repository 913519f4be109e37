// The half-band filter between two tiers of the octave tree. Its even taps are zero, but for 1/2 at
// the centre.
#ifndef WARPFX_PLUGINS_BANK_MULTIRATE_HALFBAND_H
#define WARPFX_PLUGINS_BANK_MULTIRATE_HALFBAND_H

#include "common/simd/simd.h"

#include <stdint.h>

enum {
    HALFBAND_PAIRS = 12 ///< Of its other taps
};

// Taps 1, 3, 5 and on of the equiripple filter, from scipy.signal:
// remez(2 * HALFBAND_PAIRS, [0, TREE_USABLE], [1], fs=1, grid_density=64)[HALFBAND_PAIRS:] / 2
static const float HALFBAND_TAPS[HALFBAND_PAIRS] = {
    0.315183481F,    -0.0970576213F,   0.0496258213F,  -0.0277769705F,
    0.0154883258F,   -0.0082476952F,   0.00407691389F, -0.00182135056F,
    0.000711702338F, -0.000231527668F, 5.7207776e-05F, -8.47142823e-06F};

/// Both may write results for up to SIMD_MAX_LANES too many, and read up to
/// 4 * SIMD_MAX_LANES samples too far.
typedef struct {
    /// Reads 2 * count + 4 * HALFBAND_PAIRS samples; the first result lies at sample
    /// 2 * HALFBAND_PAIRS - 1.
    void (*decimate)(float *to, const float *from, uint32_t count);

    /// Writes 2 * count samples, plus those of `onto`, which may be `to`. Reads count + 2 *
    /// HALFBAND_PAIRS - 1 of `from`; the first result lies at sample HALFBAND_PAIRS - 1.
    void (*add_interpolated)(float *to, const float *onto, const float *from, uint32_t count);
} halfband_loops;

SIMD_DECLARE(halfband_loops, halfband);

#endif
