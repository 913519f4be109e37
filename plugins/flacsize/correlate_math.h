// The windowed autocorrelation of a block. Its factors are cut to 26 bits, so that their products
// are exact, and a fused multiply-add gives the same sums as a product and an addition.
#ifndef WARPFX_PLUGINS_FLACSIZE_CORRELATE_MATH_H
#define WARPFX_PLUGINS_FLACSIZE_CORRELATE_MATH_H

#include "plugins/flacsize/work.h"

enum {

    FLAC_FEW_LAGS = 9 ///< Enough up to level 6
};

/// Gives the flank's ends nearly the cosine's curvature, which sets how much the window leaks.
#define FLAC_FLANK_CURVE 1.1

/// Keeps the leading 26 of a double's 53 bits.
#define FLAC_FACTOR_MASK (-((int64_t)1 << 27))

GPU_INLINE lane_values flac_factor(lane_values x)
{
    return lanes_from_bits(lanes_to_bits(x) & FLAC_FACTOR_MASK);
}

/// A Tukey window: 0 at `first` and `last` and beyond, and 1 from `taper` samples further in. Its
/// flanks are a quintic that is within 0.1% of the raised cosine. It rises to taper^3, and the
/// division by that is left to the sums.
typedef struct {
    int32_t first;
    int32_t last;
    int32_t taper;
} flac_window;

GPU_INLINE flac_window flac_no_window(flac_group group)
{
    flac_window window;
    window.first = -2;
    window.last = group.length + 1;
    window.taper = 1;
    return window;
}

/// The lags that one pass sums. All are constants, for the compiler to specialise on.
typedef struct {
    int32_t first;
    int32_t count;
    int32_t is_flat; ///< The window is at its top, and the lanes are whole
} flac_lag_run;

GPU_INLINE double flac_window_top(flac_window window)
{
    return (double)window.taper * window.taper * window.taper;
}

GPU_INLINE lane_values flac_windowed(lane_values x, lane_values position, flac_window window,
                                     flac_lag_run lags)
{
    if (lags.is_flat) {
        return flac_factor(x * flac_window_top(window));
    }
    const lane_values inside =
        lanes_min(position - (double)window.first, (double)window.last - position);
    const lane_values d = lanes_min(lanes_max(inside, lanes_splat(0)), lanes_splat(window.taper));
    const double taper = window.taper;
    const lane_values cubic = d * d * lanes_mul_add(d, lanes_splat(-2), lanes_splat(3 * taper));
    const lane_values arch = d * (taper - d);
    const lane_values slope = (d - 0.5 * taper) * (FLAC_FLANK_CURVE / (taper * taper));
    return flac_factor(x * (cubic + arch * arch * slope));
}

GPU_INLINE void flac_correlate_lanes(GPU_LOCAL flac_work *work, flac_group group,
                                     flac_window window, int32_t lane, flac_lag_run lags)
{
    const GPU_LOCAL flac_signal *signal = &work->signal;
    const lane_values end = lanes_load(work->lane_starts + lane + 1);
    lane_values position = lanes_load(work->lane_starts + lane);
    const int32_t history = lags.first + lags.count - 1;
    lane_values x[FLAC_MAX_ORDER + GROUP_ROWS_IN_HAND];
    GPU_UNROLL
    for (int32_t row = -history; row < 0; row++) {
        x[history + row] =
            flac_windowed(flac_row(signal, group, lane, row), position + (double)row, window, lags);
    }
    lane_values sums[FLAC_LANE_SUMS];
    GPU_UNROLL
    for (int32_t k = 0; k < lags.count; k++) {
        sums[k] = lanes_splat(0);
    }
    const int32_t rows = GROUP_ROWS_IN_HAND > 1 ? group.rows : 1;
    for (int32_t row = 0; row < group.rows; row += GROUP_ROWS_IN_HAND) {
        for (int32_t i = 0; i < rows; i++) {
            const lane_values next =
                flac_windowed(flac_row(signal, group, lane, row + i), position, window, lags);
            x[history + i] = lags.is_flat ? next : lanes_keep_if_below(next, position, end);
            position += 1.0;
        }
        for (int32_t i = 0; i < rows; i++) {
            group_keep_in_memory(x);
            GPU_UNROLL
            for (int32_t k = 0; k < lags.count; k++) {
                sums[k] = lanes_mul_add(x[history + i], x[history + i - lags.first - k], sums[k]);
            }
        }
        GPU_UNROLL
        for (int32_t i = 0; i < (GROUP_ROWS_IN_HAND > 1 ? 0 : history); i++) {
            x[i] = x[i + 1];
        }
    }
    const lane_values weight = lanes_load(work->lane_factors + lane) *
                               (1 / (flac_window_top(window) * flac_window_top(window)));
    GPU_UNROLL
    for (int32_t k = 0; k < lags.count; k++) {
        lanes_store(work->as.lane_sums[k] + lane, sums[k] * weight);
    }
}

typedef enum {
    FLAC_ON_FLANK,
    FLAC_ON_TOP,
    FLAC_OUTSIDE
} flac_window_place;

/// Where the lanes in hand lie, with `history` samples before them. The CPU takes shortcuts by
/// this, to the same sums; a device's threads do better to take the long way in step.
GPU_INLINE flac_window_place flac_place_in_window(flac_group group, flac_window window,
                                                  int32_t lane, int32_t history)
{
    if (GROUP_LANES_IN_HAND == 1) {
        return FLAC_ON_FLANK;
    }
    const int32_t start = flac_lane_start(group, lane);
    const int32_t end = flac_lane_start(group, lane + GROUP_LANES_IN_HAND);
    if (end <= window.first || start >= window.last) {
        return FLAC_OUTSIDE;
    }
    const int32_t oldest = start > history ? start - history : 0;
    return group.lanes * group.rows == group.length && oldest > window.first + window.taper &&
                   end <= window.last - window.taper
               ? FLAC_ON_TOP
               : FLAC_ON_FLANK;
}

GPU_INLINE void flac_correlate_run(GPU_LOCAL flac_work *work, flac_group group, flac_window window,
                                   int32_t first_lag, int32_t count)
{
    const flac_lag_run on_top = {first_lag, count, 1};
    const flac_lag_run on_flank = {first_lag, count, 0};
    GROUP_FOR_LANES (group, lane, group.lanes) {
        const flac_window_place place =
            flac_place_in_window(group, window, lane, first_lag + count);
        if (place == FLAC_OUTSIDE) {
            for (int32_t k = 0; k < count; k++) {
                lanes_store(work->as.lane_sums[k] + lane, lanes_splat(0));
            }
        } else if (place == FLAC_ON_TOP) {
            flac_correlate_lanes(work, group, window, lane, on_top);
        } else {
            flac_correlate_lanes(work, group, window, lane, on_flank);
        }
    }
}

/// The lags of the pass that starts at `first_lag`: 0, or the first that this one left out.
GPU_INLINE int32_t flac_lags_in_pass(int32_t first_lag, int32_t lags)
{
    if (first_lag > 0) {
        return FLAC_LAGS - FLAC_LANE_SUMS;
    }
    return lags <= FLAC_FEW_LAGS ? FLAC_FEW_LAGS : FLAC_LANE_SUMS;
}

/// Leaves a pass's lags in the lane sums, each weighted by its lane_factor.
GROUP_STEP void flac_sum_lagged_products(GPU_LOCAL flac_work *work, flac_group group,
                                         flac_window window, int32_t first_lag, int32_t count)
{
    if (first_lag > 0) {
        flac_correlate_run(work, group, window, FLAC_LANE_SUMS, FLAC_LAGS - FLAC_LANE_SUMS);
    } else if (count == FLAC_FEW_LAGS) {
        flac_correlate_run(work, group, window, 0, FLAC_FEW_LAGS);
    } else {
        flac_correlate_run(work, group, window, 0, FLAC_LANE_SUMS);
    }
}

#endif
