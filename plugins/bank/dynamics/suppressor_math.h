// Noise suppression by a Wiener gain, from a decision-directed estimate of each band's
// signal-to-noise ratio (Ephraim and Malah, "Speech enhancement using a minimum mean-square error
// short-time spectral amplitude estimator", 1984). That alone leaves "musical noise", so the gain
// is shut wherever the neighbourhood in time and frequency looks like noise alone (after Cohen and
// Berdugo, "Speech enhancement for non-stationary noise environments", 2001).
//
// The CPU and the kernel share it. All powers are multiples of the noise's, and each formula is
// continuous.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_SUPPRESSOR_MATH_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_SUPPRESSOR_MATH_H

#include "plugins/bank/dynamics/format.h"

#define SUPPRESSOR_MOST_POWER 1e12F    // Its gain is 1, and nothing overflows
#define SUPPRESSOR_MOST_EVIDENCE 30.0F // A loud band vouches for its neighbours no more than this

// So many deviations over the noise, a band starts to open; and so many more, it is open.
#define SUPPRESSOR_LEAST_SURPLUS 2.0F
#define SUPPRESSOR_OPENING_SURPLUS 4.0F

#define SUPPRESSOR_SPREAD 3.66F // The sum of the neighbourhood's weights

enum {
    SUPPRESSOR_REACH = 3 ///< The neighbours to each side that count
};

GPU_INLINE float suppressor_least(float a, float b)
{
    return a < b ? a : b;
}

GPU_INLINE float suppressor_most(float a, float b)
{
    return a > b ? a : b;
}

/// From a band's power in this channel and in the other, which in mono is the same.
GPU_INLINE float suppressor_power(float own, float other, float link)
{
    return lerp(suppressor_least(own, SUPPRESSOR_MOST_POWER),
                suppressor_least(other, SUPPRESSOR_MOST_POWER), link / 2);
}

GPU_INLINE float suppressor_evidence(float power)
{
    return suppressor_least(power, SUPPRESSOR_MOST_EVIDENCE);
}

/// `evidence` points to the band's own, among its neighbours'.
GPU_INLINE float suppressor_neighbourhood(const GPU_LOCAL float *evidence)
{
    const float sum = evidence[0] + 0.8F * (evidence[-1] + evidence[1]) +
                      0.4F * (evidence[-2] + evidence[2]) + 0.13F * (evidence[-3] + evidence[3]);
    return sum * (1 / SUPPRESSOR_SPREAD);
}

/// How sure it is that there is more than noise, from 0 to 1.
GPU_INLINE float suppressor_presence(const GPU_GLOBAL bank_suppressor *suppressor, float certainty,
                                     const GPU_LOCAL float *evidence, float *nearby)
{
    *nearby = lerp(*nearby, suppressor_neighbourhood(evidence), suppressor->averaging);
    const float surplus = (*nearby - 1) * certainty - SUPPRESSOR_LEAST_SURPLUS;
    return suppressor_least(suppressor_most(surplus * (1 / SUPPRESSOR_OPENING_SURPLUS), 0), 1);
}

/// The gain where a signal is present. The estimate of its power is close to that of Ephraim and
/// Malah's log-spectral rule (1985). Counting it at once, by half, takes away some of the lag.
GPU_INLINE float suppressor_wiener(const GPU_GLOBAL bank_suppressor *suppressor, float power,
                                   float *clean)
{
    const float prior = lerp(*clean, suppressor_most(power - 1, 0), suppressor->renewal);
    const float gain = prior / (prior + 1);
    *clean = gain * (gain * power + 0.56F);
    return (prior + *clean) / (prior + *clean + 2);
}

/// Moves a band on by a tick, and returns the gain that it heads for.
GPU_INLINE float suppressor_tick(const GPU_GLOBAL bank_suppressor *suppressor, float certainty,
                                 float power, const GPU_LOCAL float *evidence, float *clean,
                                 float *nearby)
{
    return suppressor_presence(suppressor, certainty, evidence, nearby) *
           suppressor_wiener(suppressor, power, clean);
}

#endif
