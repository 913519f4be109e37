// The logarithms of fast_log.h, for doubles. They are apart because many GPUs refuse a kernel that
// so much as mentions a double.
#ifndef WARPFX_COMMON_DSP_FAST_LOG_F64_H
#define WARPFX_COMMON_DSP_FAST_LOG_F64_H

#include "common/dsp/scalar.h"

/// floor(log2(x))
SCALAR_INLINE int32_t fast_exponent_f64(double x)
{
    return (int32_t)(double_bits(x) >> 52) - 1023;
}

/// Within 2e-6, by the series of artanh.
SCALAR_INLINE double fast_log2_f64(double x)
{
    const double root_two = 1.4142135623730951;
    const int32_t exponent = fast_exponent_f64(x * root_two);
    const double mantissa = double_from_bits(double_bits(x) - ((uint64_t)exponent << 52));
    const double z = (mantissa - 1) / (mantissa + 1);
    return exponent + z * (2.8853900817779268 + z * z * (0.9617966939259756 + z * z * 0.58));
}

#endif
