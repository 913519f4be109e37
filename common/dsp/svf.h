// Second-order sections as trapezoidal state-variable filters (Zavalishin, "The art of VA filter
// design"; Simper, "Solving the continuous SVF equations using trapezoidal integration and
// equivalent currents", 2013). A section has exactly the response
//
//   H(s) = (high s^2 + band s + low) / (s^2 + damping s + 1),   s = j tan(pi f / rate) / tuning
//
// so it equals a biquad from the bilinear transform. Unlike a biquad it stays exact in floats at
// 20 Hz, and stable while its coefficients move.
#ifndef WARPFX_COMMON_DSP_SVF_H
#define WARPFX_COMMON_DSP_SVF_H

#include <math.h>

typedef struct {
    float tuning;  ///< svf_warp() of its frequency
    float damping; ///< 1 / Q
    float high, band, low;
} svf_section;

/// A section as its loop needs it. From the input x and the states a and b:
///
///   y = from_input x + from_a a + from_b b
///   a' = a + drive (x - b) - loss a
///   b' = b + tuning (a + a')
///
/// At one tuning, any blend of stable sets is stable.
enum {
    SVF_TUNING,
    SVF_DRIVE,
    SVF_LOSS,
    SVF_FROM_INPUT,
    SVF_FROM_A,
    SVF_FROM_B,
    SVF_TERMS
};

typedef struct {
    float at[SVF_TERMS];
} svf_terms;

/// The axis on which sections have their analogue shapes. It stops just short of half the rate.
static inline double svf_warp(double hz, double rate)
{
    return tan(M_PI * fmin(hz / rate, 0.4995));
}

static inline double svf_unwarp(double warped, double rate)
{
    return atan(warped) * rate / M_PI;
}

// In the next three, `root_gain` is the square root of the gain, and 1 leaves the input exactly as
// it is. They are the shapes of Bristow-Johnson's "Audio EQ Cookbook".

static inline svf_section svf_bell(float tuning, float damping, float root_gain)
{
    return (svf_section){tuning, damping / root_gain, 1, damping * root_gain, 1};
}

static inline svf_section svf_low_shelf(float tuning, float damping, float root_gain)
{
    return (svf_section){tuning / sqrtf(root_gain), damping, 1, damping * root_gain,
                         root_gain * root_gain};
}

static inline svf_section svf_high_shelf(float tuning, float damping, float root_gain)
{
    return (svf_section){tuning * sqrtf(root_gain), damping, root_gain * root_gain,
                         damping * root_gain, 1};
}

static inline svf_section svf_scaled(svf_section section, float gain)
{
    return (svf_section){section.tuning, section.damping, gain * section.high, gain * section.band,
                         gain * section.low};
}

static inline svf_terms svf_terms_of(svf_section section)
{
    const float g = section.tuning, scale = 1 / (1 + g * (g + section.damping));
    const float from_low = section.low - section.high;
    const float from_band = section.band - section.damping * section.high + g * from_low;
    return (svf_terms){{
        [SVF_TUNING] = g,
        [SVF_DRIVE] = 2 * g * scale,
        [SVF_LOSS] = 2 * g * (g + section.damping) * scale,
        [SVF_FROM_INPUT] = section.high + from_band * g * scale,
        [SVF_FROM_A] = from_band * scale,
        [SVF_FROM_B] = from_low - from_band * g * scale,
    }};
}

/// One sample through one section.
static inline float svf_run(const svf_terms *terms, float state[2], float x)
{
    const float *c = terms->at, a = state[0], b = state[1];
    state[0] = a + (c[SVF_DRIVE] * (x - b) - c[SVF_LOSS] * a);
    state[1] = b + c[SVF_TUNING] * (a + state[0]);
    return c[SVF_FROM_INPUT] * x + (c[SVF_FROM_A] * a + c[SVF_FROM_B] * b);
}

/// The squared gain at svf_warp() of a frequency.
static inline float svf_power(svf_section section, float warped)
{
    const float x = warped / section.tuning;
    const float re = section.low - section.high * x * x, im = section.band * x;
    const float pole_re = 1 - x * x, pole_im = section.damping * x;
    return (re * re + im * im) / (pole_re * pole_re + pole_im * pole_im);
}

#endif
