// Four floats in one register: mostly a complex number for the left channel and one for the right.
// Their arithmetic gives the same bits with every instruction set.
#ifndef WARPFX_PLUGINS_RESYNTH_QUAD_H
#define WARPFX_PLUGINS_RESYNTH_QUAD_H

#include "common/simd/simd.h"

#include <string.h>

typedef simd_quad quad;

static inline quad quad_times_i(quad x)
{
    return __builtin_shufflevector(x, x, 1, 0, 3, 2) * (quad){-1, 1, -1, 1};
}

static inline float quad_sum(quad x)
{
    return x[0] + x[1] + x[2] + x[3];
}

/// These two are written so that a compiler takes several quads at a time.
static inline void quad_sums(float *restrict sums, const quad *restrict quads, size_t count)
{
    const float *x = (const float *)quads;
    for (size_t i = 0; i < count; i++) {
        sums[i] = (x[4 * i] + x[4 * i + 2]) + (x[4 * i + 1] + x[4 * i + 3]);
    }
}

static inline void quad_powers(float *restrict powers, const quad *restrict quads, size_t count)
{
    const float *x = (const float *)quads;
    for (size_t i = 0; i < count; i++) {
        powers[i] = (x[4 * i] * x[4 * i] + x[4 * i + 2] * x[4 * i + 2]) +
                    (x[4 * i + 1] * x[4 * i + 1] + x[4 * i + 3] * x[4 * i + 3]);
    }
}

/// One complex transform serves both channels, with the left as its real part. These two convert
/// between the channels' bins and the transform's bins k and -k.
static inline quad quad_unpack_channels(const float *bin, const float *mirror)
{
    const quad x = {bin[0], bin[1], mirror[0], mirror[1]};
    return __builtin_shufflevector(x, x, 0, 1, 1, 2) +
           __builtin_shufflevector(x, x, 2, 3, 3, 0) * (quad){1, -1, 1, -1};
}

static inline quad quad_pack_channels(quad x)
{
    return __builtin_shufflevector(x, x, 0, 1, 0, 2) +
           __builtin_shufflevector(x, x, 3, 2, 3, 1) * (quad){-1, 1, 1, -1};
}

static inline void quad_store_halves(float *low, float *high, quad x)
{
    memcpy(low, &x, sizeof x / 2);
    memcpy(high, (const char *)&x + sizeof x / 2, sizeof x / 2);
}

#endif
