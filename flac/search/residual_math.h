// The passes that predict a block's samples and measure what is left. Floats add an error of a few
// steps to loud 24-bit audio, which hardly sways a choice. At 32 bits they hide the lowest 8.
#ifndef WARPFX_FLAC_SEARCH_RESIDUAL_MATH_H
#define WARPFX_FLAC_SEARCH_RESIDUAL_MATH_H

#include "flac/search/work.h"

/// `x`, or 0 where the row lies past its lane's end or among the block's first `warm_up` samples.
GPU_INLINE lane_values flac_keep_predicted(const GPU_LOCAL flac_work *work, int32_t lane,
                                           int32_t row, int32_t warm_up, lane_values x)
{
    const lane_values position = lanes_load(work->lane_starts + lane) + (float)row;
    const lane_values inside =
        lanes_keep_if_below(x, position, lanes_load(work->lane_starts + lane + 1));
    return lanes_keep_if_below(inside, lanes_splat(warm_up - 1), position);
}

/// The first rows of the lanes in hand, which may hold some of the block's first `warm_up` samples.
GPU_INLINE int32_t flac_warm_up_rows(flac_group group, int32_t lane, int32_t warm_up)
{
    return warm_up - flac_lane_start(group, lane);
}

/// The differences of the latest sample, and each lane's sum of |k-th difference|.
typedef struct {
    lane_values latest[FLAC_MAX_FIXED_ORDER + 1];
    lane_values sums[FLAC_MAX_FIXED_ORDER + 1];
} flac_differences;

GPU_INLINE void flac_take_differences(flac_differences *state, lane_values x)
{
    GPU_UNROLL
    for (int32_t k = 0; k <= FLAC_MAX_FIXED_ORDER; k++) {
        const lane_values before = state->latest[k];
        state->latest[k] = x;
        x -= before;
    }
}

/// `at_edge` is a constant. It says that the row may hold samples that aren't predicted.
GPU_INLINE void flac_add_differences(flac_differences *state, const GPU_LOCAL flac_work *work,
                                     flac_group group, int32_t lane, int32_t row, int32_t at_edge)
{
    flac_take_differences(state, flac_row(&work->signal, group, lane, row));
    GPU_UNROLL
    for (int32_t k = 0; k <= FLAC_MAX_FIXED_ORDER; k++) {
        const lane_values error = lanes_abs(state->latest[k]);
        state->sums[k] += at_edge ? flac_keep_predicted(work, lane, row, k, error) : error;
    }
}

/// Sums |residual| of each fixed predictor, the k-th difference, into lane_sums[k].
GROUP_STEP void flac_sum_differences(GPU_LOCAL flac_work *work, flac_group group)
{
    GROUP_FOR_LANES (group, lane) {
        flac_differences state;
        GPU_UNROLL
        for (int32_t k = 0; k <= FLAC_MAX_FIXED_ORDER; k++) {
            state.latest[k] = state.sums[k] = lanes_splat(0);
        }
        int32_t row = -FLAC_MAX_FIXED_ORDER;
        for (; row < 0; row++) {
            flac_take_differences(&state, flac_row(&work->signal, group, lane, row));
        }
        for (; row < flac_warm_up_rows(group, lane, FLAC_MAX_FIXED_ORDER) && row < group.rows - 1;
             row++) {
            flac_add_differences(&state, work, group, lane, row, 1);
        }
        for (; row < group.rows - 1; row++) {
            flac_add_differences(&state, work, group, lane, row, 0);
        }
        flac_add_differences(&state, work, group, lane, row, 1);
        GPU_UNROLL
        for (int32_t k = 0; k <= FLAC_MAX_FIXED_ORDER; k++) {
            for (int32_t part = 0; part < GROUP_WIDE_PARTS; part++) {
                wide_store(work->as.lane_sums[k] + lane + part * GROUP_WIDE_IN_HAND,
                           lanes_widen(state.sums[k], part));
            }
        }
    }
}

/// What a pass over the candidate's residual leaves in the leaves of the partitions' sums.
typedef enum {
    FLAC_SUM_ERRORS,   ///< The sum of |residual|
    FLAC_SUM_QUOTIENTS ///< The unary part of the Rice codes; each leaf holds 2^-parameter before
} flac_residual_sum;

/// A filter in transposed form, so that no step of a row waits for another. Returns the residual.
GPU_INLINE lane_values flac_filter(lane_values *carried, const lane_values *weights, int32_t taps,
                                   lane_values x)
{
    const lane_values residual = ROUND_FLOAT(x + carried[0]);
    GPU_UNROLL
    for (int32_t k = 0; k < taps; k++) {
        carried[k] = weights[k] * x + carried[k + 1];
    }
    return residual;
}

/// The last two arguments are constants, for the compiler to specialise on.
GPU_INLINE void flac_sum_residual_with(GPU_LOCAL flac_work *work, flac_group group, int32_t taps,
                                       flac_residual_sum kind)
{
    const int32_t order = work->candidate.order;
    lane_values weights[FLAC_MAX_ORDER];
    GPU_UNROLL
    for (int32_t k = 0; k < taps; k++) {
        weights[k] = lanes_splat(flac_tap(&work->candidate, k));
    }
    GROUP_FOR_LANES (group, lane) {
        lane_values carried[FLAC_MAX_ORDER + 1];
        GPU_UNROLL
        for (int32_t k = 0; k <= taps; k++) {
            carried[k] = lanes_splat(flac_floor_bias(&work->candidate));
        }
        // Unrolled, so that the compiler drops the half of these sums that is never used.
        GPU_UNROLL
        for (int32_t row = -taps; row < 0; row++) {
            flac_filter(carried, weights, taps, flac_row(&work->signal, group, lane, row));
        }
        GPU_LOCAL float *leaves = work->partitions.sums + group.lanes + lane;
        const lane_values twice_factor = 2.0F * lanes_load(leaves);
        const int32_t warm_up_rows = flac_warm_up_rows(group, lane, order);
        lane_values sum = lanes_splat(0);
        for (int32_t row = 0; row < group.rows; row++) {
            lane_values residual =
                flac_filter(carried, weights, taps, flac_row(&work->signal, group, lane, row));
            if (row < warm_up_rows || row == group.rows - 1) {
                residual = flac_keep_predicted(work, lane, row, order, residual);
            }
            sum += kind == FLAC_SUM_ERRORS // Rice codes 0, -1, 1 as |2 residual + 0.5| rounded down
                       ? lanes_abs(residual)
                       : ROUND_FLOAT(lanes_abs(residual + 0.25F) * twice_factor - 0.5F);
        }
        lanes_store(leaves, sum);
    }
}

GPU_INLINE void flac_sum_residual(GPU_LOCAL flac_work *work, flac_group group,
                                  flac_residual_sum kind)
{
    if (work->candidate.type < FLAC_FIXED) {
        return;
    }
    if (work->candidate.order <= 4) {
        flac_sum_residual_with(work, group, 4, kind);
    } else if (work->candidate.order <= 8) {
        flac_sum_residual_with(work, group, 8, kind);
    } else if (work->candidate.order <= FLAC_SUBSET_ORDER) {
        flac_sum_residual_with(work, group, FLAC_SUBSET_ORDER, kind);
    } else if (FLAC_MAX_ORDER > FLAC_DEVICE_ORDER && work->candidate.order <= FLAC_DEVICE_ORDER) {
        flac_sum_residual_with(work, group, FLAC_DEVICE_ORDER, kind);
    } else {
        flac_sum_residual_with(work, group, FLAC_MAX_ORDER, kind);
    }
}

GROUP_STEP void flac_sum_candidate_errors(GPU_LOCAL flac_work *work, flac_group group)
{
    flac_sum_residual(work, group, FLAC_SUM_ERRORS);
}

/// With the candidate's own Rice parameters.
GROUP_STEP void flac_sum_candidate_quotients(GPU_LOCAL flac_work *work, flac_group group)
{
    const int32_t lanes_a_partition_order =
        flac_lane_order(group) - work->candidate.partition_order;
    GROUP_FOR_EACH (group, lane, group.lanes) {
        work->partitions.sums[group.lanes + lane] =
            fast_power_of_two(-work->candidate.rice[lane >> lanes_a_partition_order]);
    }
    flac_sum_residual(work, group, FLAC_SUM_QUOTIENTS);
}

#endif
