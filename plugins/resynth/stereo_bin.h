// A frequency bin of two channels in one register, and other uses of four floats. Their arithmetic
// gives the same bits with every instruction set.
#ifndef WARPFX_PLUGINS_RESYNTH_STEREO_BIN_H
#define WARPFX_PLUGINS_RESYNTH_STEREO_BIN_H

#include "common/simd/simd.h"

#include <math.h>
#include <string.h>

/// Left real, left imaginary, right real, right imaginary.
typedef simd_quad stereo_bin;
typedef int32_t quad_bits __attribute__((vector_size(sizeof(simd_quad))));

static inline simd_quad quad_load(const float *from)
{
    simd_quad x;
    memcpy(&x, from, sizeof x);
    return x;
}

static inline simd_quad quad_select(quad_bits mask, simd_quad if_set, simd_quad otherwise)
{
    return (simd_quad)((mask & (quad_bits)if_set) | (~mask & (quad_bits)otherwise));
}

static inline simd_quad quad_sqrt(simd_quad x)
{
    return (simd_quad){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}

static inline stereo_bin stereo_bin_times_i(stereo_bin x)
{
    return __builtin_shufflevector(x, x, 1, 0, 3, 2) * (simd_quad){-1, 1, -1, 1};
}

static inline float quad_sum(simd_quad x)
{
    return x[0] + x[1] + x[2] + x[3];
}

/// The sum of each of four.
static inline simd_quad quad_sums(const simd_quad x[4])
{
    const simd_quad low = __builtin_shufflevector(x[0], x[1], 0, 1, 4, 5) +
                          __builtin_shufflevector(x[0], x[1], 2, 3, 6, 7);
    const simd_quad high = __builtin_shufflevector(x[2], x[3], 0, 1, 4, 5) +
                           __builtin_shufflevector(x[2], x[3], 2, 3, 6, 7);
    return __builtin_shufflevector(low, high, 0, 2, 4, 6) +
           __builtin_shufflevector(low, high, 1, 3, 5, 7);
}

/// Of both channels.
static inline float stereo_bin_power(stereo_bin x)
{
    return quad_sum(x * x);
}

#endif
