// How a band's weight moves in time, for the CPU and the kernel alike: along a quadratic B-spline
// through its values at the knots.
#ifndef WARPFX_PLUGINS_BANK_JOB_WEIGHT_MATH_H
#define WARPFX_PLUGINS_BANK_JOB_WEIGHT_MATH_H

#include "plugins/bank/job/format.h"

/// The share of a tick's last knot, a part of the way through it; that of the first mirrors it.
/// Straight lines between knots would have corners, which sound as images around the tick rate.
#define BANK_SPLINE_SHARE(part) (0.5F * (part) * (part))

/// The value a part of the way through a tick, from those at its three knots.
GPU_INLINE float bank_spline(float first, float middle, float last, float part)
{
    return middle + BANK_SPLINE_SHARE(1 - part) * (first - middle) +
           BANK_SPLINE_SHARE(part) * (last - middle);
}

/// `place` counts sliders, as band_slider_place() gives it.
GPU_INLINE float bank_scale_at(const GPU_GLOBAL bank_gains *gains, float place)
{
    const int32_t below = (int32_t)place;
    return lerp(gains->dynamic_scale[below], gains->dynamic_scale[below + 1], place - (float)below);
}

GPU_INLINE float bank_weight(const GPU_GLOBAL bank_gains *gains, float gain, float scale)
{
    return gain * scale - gains->dynamic_offset;
}

#endif
