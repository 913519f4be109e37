// The windowed autocorrelation of a block. Its factors are floats, so their products are exact as
// doubles, and a fused multiply-add gives the same sums as a product and an addition.
#ifndef WARPFX_FLAC_SEARCH_AUTOCORRELATION_MATH_H
#define WARPFX_FLAC_SEARCH_AUTOCORRELATION_MATH_H

#include "flac/search/window_math.h"

enum {
    FLAC_FEW_LAGS = 9 ///< Enough up to level 6
};

/// The lags that one pass sums. Both are constants, for the compiler to specialise on.
typedef struct {
    int32_t first;
    int32_t count;
} flac_lag_run;

/// The windowed rows that a thread has in hand, after those that precede them.
typedef struct {
    wide_values rows[GROUP_WIDE_PARTS][FLAC_MAX_ORDER + GROUP_ROWS_IN_HAND];
} flac_factors;

GPU_INLINE void flac_put_factors(flac_factors *factors, int32_t at, const GPU_LOCAL flac_work *work,
                                 flac_group group, flac_window window, int32_t lane, int32_t row)
{
    lane_values x = flac_row(&work->signal, group, lane, row);
    if (window.number != FLAC_NO_WINDOW) {
        x *= flac_window_row(work, window, lane, row);
    }
    for (int32_t part = 0; part < GROUP_WIDE_PARTS; part++) {
        factors->rows[part][at] = lanes_widen(x, part);
    }
}

GPU_INLINE void flac_correlate_lanes(GPU_LOCAL flac_work *work, flac_group group,
                                     flac_window window, int32_t lane, flac_lag_run lags)
{
    const int32_t history = lags.first + lags.count - 1;
    const int32_t rows = GROUP_ROWS_IN_HAND > 1 ? group.rows : 1;
    flac_factors factors;
    GPU_UNROLL
    for (int32_t i = 0; i < history; i++) {
        flac_put_factors(&factors, i, work, group, window, lane, i - history);
    }
    GPU_UNROLL
    for (int32_t part = 0; part < GROUP_WIDE_PARTS; part++) {
        wide_values *x = factors.rows[part];
        wide_values sums[FLAC_LANE_SUMS];
        GPU_UNROLL
        for (int32_t k = 0; k < lags.count; k++) {
            sums[k] = wide_splat(0);
        }
        for (int32_t row = 0; row < group.rows; row += GROUP_ROWS_IN_HAND) {
            for (int32_t i = 0; i < rows && part == 0; i++) {
                flac_put_factors(&factors, history + i, work, group, window, lane, row + i);
            }
            for (int32_t i = history; i < history + rows; i++) {
                group_keep_in_memory(x);
                GPU_UNROLL
                for (int32_t k = 0; k < lags.count; k++) {
                    sums[k] = wide_mul_add(x[i], x[i - lags.first - k], sums[k]);
                }
            }
            GPU_UNROLL
            for (int32_t i = 0; i < (GROUP_ROWS_IN_HAND > 1 ? 0 : history); i++) {
                x[i] = x[i + 1];
            }
        }
        const int32_t first = lane + part * GROUP_WIDE_IN_HAND;
        GPU_UNROLL
        for (int32_t k = 0; k < lags.count; k++) {
            wide_store(work->as.lane_sums[k] + first,
                       sums[k] * wide_load(work->lane_weights + first));
        }
    }
}

GPU_INLINE void flac_correlate_run(GPU_LOCAL flac_work *work, flac_group group, flac_window window,
                                   int32_t first_lag, int32_t count)
{
    const flac_lag_run lags = {first_lag, count};
    GROUP_FOR_LANES (group, lane) {
        if (flac_window_reaches(window, group, lane)) {
            flac_correlate_lanes(work, group, window, lane, lags);
            continue;
        }
        for (int32_t k = 0; k < count; k++) {
            for (int32_t i = 0; i < GROUP_LANES_IN_HAND; i++) {
                work->as.lane_sums[k][lane + i] = 0;
            }
        }
    }
}

/// The lags of the pass that starts at `first_lag`: 0, or the first that this one left out.
GPU_INLINE int32_t flac_lags_in_pass(int32_t first_lag, int32_t lags)
{
    if (first_lag > 0) {
        return first_lag == FLAC_LANE_SUMS ? FLAC_DEVICE_ORDER + 1 - first_lag
                                           : FLAC_LAGS - first_lag;
    }
    return lags <= FLAC_FEW_LAGS ? FLAC_FEW_LAGS : FLAC_LANE_SUMS;
}

/// Leaves a pass's lags in the lane sums, each times its lane's weight.
GROUP_STEP void flac_sum_lagged_products(GPU_LOCAL flac_work *work, flac_group group,
                                         flac_window window, int32_t first_lag, int32_t count)
{
    flac_keep_window(work, group, window);
    if (FLAC_MAX_ORDER > FLAC_DEVICE_ORDER && first_lag > FLAC_DEVICE_ORDER) {
        flac_correlate_run(work, group, window, FLAC_DEVICE_ORDER + 1,
                           FLAC_MAX_ORDER - FLAC_DEVICE_ORDER);
    } else if (first_lag > 0) {
        flac_correlate_run(work, group, window, FLAC_LANE_SUMS,
                           FLAC_DEVICE_ORDER + 1 - FLAC_LANE_SUMS);
    } else if (count == FLAC_FEW_LAGS) {
        flac_correlate_run(work, group, window, 0, FLAC_FEW_LAGS);
    } else {
        flac_correlate_run(work, group, window, 0, FLAC_LANE_SUMS);
    }
}

#endif
