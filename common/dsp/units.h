// Conversions for settings and designs, by the maths library. fast_log.h has those for loops.
#ifndef WARPFX_COMMON_DSP_UNITS_H
#define WARPFX_COMMON_DSP_UNITS_H

#include <math.h>

// Libraries differ in the last bit of their functions of floats, but their doubles round to the
// same floats. Use these two where a phase sums the result or a choice hangs on it.

static inline float exact_log2(float x)
{
    return (float)log2((double)x);
}

static inline float exact_exp2(float x)
{
    return (float)exp2((double)x);
}

/// Exactly 1 for 0 dB.
static inline float db_to_gain(float db)
{
    return db == 0 ? 1 : powf(10, db / 20);
}

/// The part of the way that a one-pole filter with this time constant goes in one step.
static inline float one_pole_coefficient(float step_seconds, float time_constant_ms)
{
    return -expm1f(step_seconds * -1000 / time_constant_ms);
}

#endif
