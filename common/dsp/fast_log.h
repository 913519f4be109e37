// Logarithms and exponentials by range reduction and a short polynomial. Unlike a library's, they
// vectorise, run in kernels, and give the same bits on every machine. A logarithm takes a positive,
// normal number.
#ifndef WARPFX_COMMON_DSP_FAST_LOG_H
#define WARPFX_COMMON_DSP_FAST_LOG_H

#include "common/dsp/scalar.h"

#define DB_PER_NEPER 8.68588964F
#define DB_PER_DOUBLING 6.02059991F ///< Of an amplitude

/// The whole number nearest to log2(x).
SCALAR_INLINE int32_t fast_nearest_exponent(float x)
{
    const uint32_t root_half_bits = 0x3F3504F3U;
    return (int32_t)(float_bits(x) - root_half_bits) >> 23;
}

/// x / 2^exponent
SCALAR_INLINE float fast_mantissa(float x, int32_t exponent)
{
    return float_from_bits(float_bits(x) - ((uint32_t)exponent << 23));
}

/// 2^exponent, from -126 to 127.
SCALAR_INLINE float fast_power_of_two(int32_t exponent)
{
    return float_from_bits((uint32_t)(exponent + 127) << 23);
}

/// Within 2e-5, with no division.
SCALAR_INLINE float fast_log2(float x)
{
    const int32_t exponent = fast_nearest_exponent(x);
    const float m = fast_mantissa(x, exponent) - 1;
    const float high = 0.4878887F + m * (-0.39324805F + m * 0.24521221F);
    return (float)exponent + m * (1.442531F + m * (-0.720344F + m * high));
}

/// To 4 parts in a million, for x within 126 of 0.
SCALAR_INLINE float fast_exp2(float x)
{
    const int32_t exponent = (int32_t)(x + 127.5F) - 127;
    const float m = x - (float)exponent;
    const float high = 0.24023719F + m * (0.05591731F + m * 0.009600464F);
    return fast_power_of_two(exponent) * (1 + m * (0.69312197F + m * high));
}

// The next two are as exact as a float, and have no step where the exponent changes. A gain that
// follows them modulates no audio.

/// 10 log10, by the series of ln m = 2 artanh((m - 1) / (m + 1)).
SCALAR_INLINE float fast_power_to_db(float power)
{
    const int32_t exponent = fast_nearest_exponent(power);
    const float mantissa = fast_mantissa(power, exponent);
    const float s = (mantissa - 1) / (mantissa + 1), z = s * s;
    const float artanh = s * (1 + z * (1.0F / 3 + z * (1.0F / 5 + z * (1.0F / 7))));
    return (float)exponent * (DB_PER_DOUBLING / 2) + artanh * DB_PER_NEPER;
}

/// The gain of a cut by 0 to 600 dB; exactly 1 for 0.
SCALAR_INLINE float fast_cut_to_gain(float cut_db)
{
    const int32_t halvings = (int32_t)(cut_db * (1 / DB_PER_DOUBLING) + 0.5F);
    const float x = ((float)halvings * DB_PER_DOUBLING - cut_db) * (1 / DB_PER_NEPER);
    const float tail = 1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120 + x * (1.0F / 720)));
    return (1 + x * (1 + x * (0.5F + x * tail))) * fast_power_of_two(-halvings);
}

#endif
