// Logarithms and powers of two with the same bits on any machine. A library's functions of floats
// differ in their last bit, which phases would sum and choices would hang on.
#ifndef WARPFX_PLUGINS_RESYNTH_EXACT_MATH_H
#define WARPFX_PLUGINS_RESYNTH_EXACT_MATH_H

#include "gpu/dialect.h"

#include <math.h>

/// Any library's doubles round to the same floats.
static inline float resynth_exact_log2(float x)
{
    return (float)log2((double)x);
}

static inline float resynth_exact_exp2(float x)
{
    return (float)exp2((double)x);
}

// A compiler can vectorise the next two.

/// To within 2e-5, for x > 0.
static inline float resynth_log2(float x)
{
    const int32_t octaves = (int32_t)(float_bits(x) - float_bits((float)M_SQRT1_2)) >> 23;
    const float m = float_from_bits(float_bits(x) - ((uint32_t)octaves << 23)) - 1;
    const float high = 0.4878887F + m * (-0.39324805F + m * 0.24521221F);
    return (float)octaves + m * (1.442531F + m * (-0.720344F + m * high));
}

/// To 4 parts in a million, for x within 126 of 0.
static inline float resynth_exp2(float x)
{
    const int32_t biased = (int32_t)(x + 127.5F);
    const float m = x - (float)(biased - 127);
    const float high = 0.24023719F + m * (0.05591731F + m * 0.009600464F);
    return float_from_bits((uint32_t)biased << 23) * (1 + m * (0.69312197F + m * high));
}

#endif
