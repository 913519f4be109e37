// A half-band filter's even taps are zero, but for 1/2 at the centre. So one phase of the faster
// signal is a plain copy, and the other a short symmetric filter at the slower rate.
#include "common/simd/vector.h"
#include "gpu/dialect.h"
#include "plugins/bank/octaves.h"

enum {
    MOST_HALVED = OCTAVES_MAX_FRAMES / 2 + 2 * OCTAVES_PAIRS + SIMD_MAX_LANES
};

// Taps 1, 3, 5 and on of the equiripple filter, from scipy.signal:
// remez(2 * OCTAVES_PAIRS, [0, OCTAVES_USABLE], [1], fs=1, grid_density=64)[OCTAVES_PAIRS:] / 2
static const float PAIRS[OCTAVES_PAIRS] = {0.315183481F,     -0.0970576213F,  0.0496258213F,
                                           -0.0277769705F,   0.0154883258F,   -0.0082476952F,
                                           0.00407691389F,   -0.00182135056F, 0.000711702338F,
                                           -0.000231527668F, 5.7207776e-05F,  -8.47142823e-06F};

/// The odd taps, centred between samples OCTAVES_PAIRS - 1 and OCTAVES_PAIRS.
static inline simd_f32 between(const float *from)
{
    simd_f32 sum = {0};
    GPU_UNROLL
    for (int i = OCTAVES_PAIRS - 1; i >= 0; i--) {
        const simd_f32 both =
            simd_load(from + OCTAVES_PAIRS - 1 - i) + simd_load(from + OCTAVES_PAIRS + i);
        sum = simd_mul_add(both, simd_splat(PAIRS[i]), sum);
    }
    return sum;
}

static void halve(float *restrict to, const float *restrict from, uint32_t count)
{
    _Alignas(SIMD_BYTES) float even[MOST_HALVED], odd[MOST_HALVED];
    const size_t length = round_up(count, SIMD_LANES) + 2 * OCTAVES_PAIRS;
    for (size_t i = 0; i < length; i++) {
        even[i] = from[2 * i];
        odd[i] = from[2 * i + 1];
    }
    for (uint32_t i = 0; i < count; i += SIMD_LANES) {
        const simd_f32 centre = simd_load(odd + i + OCTAVES_PAIRS - 1);
        simd_store(to + i, simd_mul_add(centre, simd_splat(0.5F), between(even + i)));
    }
}

static void add_doubled(float *restrict to, const float *restrict from, uint32_t count)
{
    for (size_t i = 0; i < count; i += SIMD_LANES) {
        float odd[SIMD_LANES];
        simd_store(odd, 2 * between(from + i));
#pragma GCC unroll 1
        for (size_t lane = 0; lane < SIMD_LANES; lane++) {
            to[2 * (i + lane)] += from[i + lane + OCTAVES_PAIRS - 1];
            to[2 * (i + lane) + 1] += odd[lane];
        }
    }
}

const octaves_loops SIMD_NAME(octaves) = {halve, add_doubled};
