// The windowed autocorrelation of a block. Its factors are cut to 26 bits, so that their products
// are exact, and a fused multiply-add gives the same sums as a product and an addition.
#ifndef WARPFX_PLUGINS_FLACSIZE_CORRELATE_MATH_H
#define WARPFX_PLUGINS_FLACSIZE_CORRELATE_MATH_H

#include "plugins/flacsize/work.h"

enum {
    FLAC_FACTOR_BITS = 26,
    FLAC_FEW_LAGS = 9,
    FLAC_THIRD_OF_LAGS = FLAC_LAGS / 3
};

/// Veltkamp's split: the leading 26 bits of x.
#define FLAC_FACTOR(x) ((x)*0x8000001p0 - ((x)*0x8000001p0 - (x)))

/// A Tukey window: 0 at `first` and `last` and beyond, and 1 from `taper` samples further in.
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

/// sin^2(t pi / 2) to 1e-4, and exactly 0 and 1 at the ends.
GPU_INLINE lane_values flac_taper(lane_values t)
{
    const lane_values arch = t - t * t;
    return t + arch * (t + t - 1.0) * (1.0 + 0.56 * arch);
}

GPU_INLINE lane_values flac_windowed_row(const GPU_LOCAL flac_work *work, flac_group group,
                                         flac_window window, int32_t lane, int32_t row)
{
    const lane_values position = lanes_load(work->lane_starts + lane) + (double)row;
    const lane_values depth =
        lanes_min(position - (double)window.first, (double)window.last - position);
    const lane_values t = lanes_max(depth * (1.0 / window.taper), lanes_splat(0));
    const lane_values x =
        flac_row(&work->signal, group, lane, row) * flac_taper(lanes_min(t, lanes_splat(1)));
    return FLAC_FACTOR(x);
}

/// The lags that one pass sums. All is constant but `first`.
typedef struct {
    int32_t first;
    int32_t count;
    int32_t is_flat; ///< The samples serve as they are
} flac_lag_run;

GPU_INLINE void flac_correlate_lanes(GPU_LOCAL flac_work *work, flac_group group,
                                     flac_window window, int32_t lane, flac_lag_run lags)
{
    lane_values past[FLAC_LANE_SUMS];
    lane_values sums[FLAC_LANE_SUMS];
    GPU_UNROLL
    for (int32_t k = 0; k < lags.count; k++) {
        const int32_t row = k + 1 < lags.count ? -1 - k - lags.first : 0; // the last is never used
        past[k] = lags.is_flat ? flac_row(&work->signal, group, lane, row)
                               : flac_windowed_row(work, group, window, lane, row);
        sums[k] = lanes_splat(0);
    }
    for (int32_t row = 0; row < group.rows; row++) {
        GPU_UNROLL
        for (int32_t k = lags.count - 1; k > 0; k--) {
            past[k] = past[k - 1];
        }
        lane_values x;
        if (lags.is_flat) {
            past[0] = flac_row(&work->signal, group, lane, row - lags.first);
            x = flac_row(&work->signal, group, lane, row);
        } else {
            past[0] = flac_windowed_row(work, group, window, lane, row - lags.first);
            x = lanes_keep_if_below(flac_windowed_row(work, group, window, lane, row),
                                    lanes_load(work->lane_starts + lane) + (double)row,
                                    lanes_load(work->lane_starts + lane + 1));
        }
        GPU_UNROLL
        for (int32_t k = 0; k < lags.count; k++) {
            sums[k] = lanes_mul_add(x, past[k], sums[k]);
        }
    }
    GPU_UNROLL
    for (int32_t k = 0; k < lags.count; k++) {
        lanes_store(work->as.lane_sums[k] + lane, sums[k] * lanes_load(work->lane_factors + lane));
    }
}

/// The CPU passes over lanes that the window leaves out, and takes the flat part's samples as they
/// are. Both give the same sums as the long way, which a device's threads take in step.
GPU_INLINE void flac_correlate_run(GPU_LOCAL flac_work *work, flac_group group, flac_window window,
                                   int32_t first_lag, int32_t count)
{
    const bool takes_shortcuts = GROUP_LANES_IN_HAND > 1;
    const bool can_be_flat = takes_shortcuts && group.lanes * group.rows == group.length &&
                             work->survey.best.sample_bits <= FLAC_FACTOR_BITS;
    GROUP_FOR_LANES (group, lane) {
        const int32_t start = flac_lane_start(group, lane);
        const int32_t end = flac_lane_start(group, lane + GROUP_LANES_IN_HAND);
        const int32_t oldest = start > first_lag + count ? start - first_lag - count : 0;
        flac_lag_run lags;
        lags.first = first_lag;
        lags.count = count;
        lags.is_flat = 0;
        if (takes_shortcuts && (end <= window.first || start >= window.last)) {
            for (int32_t k = 0; k < count; k++) {
                lanes_store(work->as.lane_sums[k] + lane, lanes_splat(0));
            }
        } else if (can_be_flat && oldest > window.first + window.taper &&
                   end <= window.last - window.taper) {
            lags.is_flat = 1;
            flac_correlate_lanes(work, group, window, lane, lags);
        } else {
            flac_correlate_lanes(work, group, window, lane, lags);
        }
    }
}

/// The lags of one pass, for a level's order.
GPU_INLINE int32_t flac_lags_per_pass(int32_t max_order)
{
    return max_order < FLAC_FEW_LAGS    ? FLAC_FEW_LAGS
           : max_order < FLAC_LANE_SUMS ? FLAC_LANE_SUMS
                                        : FLAC_THIRD_OF_LAGS;
}

/// Leaves a pass's lags in the lane sums, each weighted by its lane_factor.
GROUP_STEP void flac_sum_lagged_products(GPU_LOCAL flac_work *work, flac_group group,
                                         flac_window window, int32_t first_lag, int32_t count)
{
    if (count == FLAC_FEW_LAGS) {
        flac_correlate_run(work, group, window, 0, FLAC_FEW_LAGS);
    } else if (count == FLAC_LANE_SUMS) {
        flac_correlate_run(work, group, window, 0, FLAC_LANE_SUMS);
    } else {
        flac_correlate_run(work, group, window, first_lag, FLAC_THIRD_OF_LAGS);
    }
}

#endif
