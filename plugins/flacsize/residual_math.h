// The passes that predict a block's samples and measure what is left. Every step is exact.
#ifndef WARPFX_PLUGINS_FLACSIZE_RESIDUAL_MATH_H
#define WARPFX_PLUGINS_FLACSIZE_RESIDUAL_MATH_H

#include "plugins/flacsize/work.h"

/// `x`, or 0 where the row lies past its lane's end or among the block's first `warm_up` samples.
GPU_INLINE lane_values flac_keep_predicted(const GPU_LOCAL flac_work *work, int32_t lane,
                                           int32_t row, int32_t warm_up, lane_values x)
{
    const lane_values position = lanes_load(work->lane_starts + lane) + (double)row;
    const lane_values inside =
        lanes_keep_if_below(x, position, lanes_load(work->lane_starts + lane + 1));
    return lanes_keep_if_below(inside, lanes_splat(warm_up - 1), position);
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
    GROUP_FOR_LANES (group, lane, group.lanes) {
        flac_differences state;
        GPU_UNROLL
        for (int32_t k = 0; k <= FLAC_MAX_FIXED_ORDER; k++) {
            state.latest[k] = state.sums[k] = lanes_splat(0);
        }
        int32_t row = -FLAC_MAX_FIXED_ORDER;
        for (; row < 0; row++) {
            flac_take_differences(&state, flac_row(&work->signal, group, lane, row));
        }
        for (; row < FLAC_MAX_FIXED_ORDER && row < group.rows - 1; row++) {
            flac_add_differences(&state, work, group, lane, row, 1);
        }
        for (; row < group.rows - 1; row++) {
            flac_add_differences(&state, work, group, lane, row, 0);
        }
        flac_add_differences(&state, work, group, lane, row, 1);
        GPU_UNROLL
        for (int32_t k = 0; k <= FLAC_MAX_FIXED_ORDER; k++) {
            lanes_store(work->as.lane_sums[k] + lane, state.sums[k]);
        }
    }
}

/// What a pass over the residual leaves for each lane.
typedef enum {
    FLAC_SUM_ERRORS,   ///< The sum of |residual|, in partitions.errors
    FLAC_SUM_QUOTIENTS ///< The lane sums below, for the Rice parameter k with lane_factors = 2^-k
} flac_residual_sum;

enum {
    FLAC_QUOTIENTS,
    FLAC_LARGEST_CODE ///< The largest folded residual
};

/// A residual is x - floor(prediction) = round(x - prediction + this), with no tie to break.
GPU_INLINE double flac_floor_bias(int32_t shift)
{
    return 0.5 - flac_power_of_two(-shift - 1);
}

/// Minus the weight of the sample that lies `tap` + 1 back.
GPU_INLINE double flac_tap(const GPU_LOCAL flac_subframe *predictor, int32_t tap)
{
    return tap < predictor->order
               ? -predictor->coefficients[tap] * flac_power_of_two(-predictor->shift)
               : 0.0;
}

/// The number that Rice codes for a residual, plus a half: 0.5, 1.5, 2.5 for 0, -1, 1.
GPU_INLINE lane_values flac_fold(lane_values residual)
{
    return lanes_abs(lanes_mul_add(residual, lanes_splat(2), lanes_splat(0.5)));
}

/// A filter in transposed form, so that no step of a row waits for another. The last two arguments
/// are constants, for the compiler to specialise on.
GPU_INLINE void flac_sum_residual_with(GPU_LOCAL flac_work *work, flac_group group,
                                       const GPU_LOCAL flac_subframe *predictor, int32_t taps,
                                       flac_residual_sum kind)
{
    const int32_t order = predictor->order;
    lane_values weights[FLAC_MAX_ORDER];
    GPU_UNROLL
    for (int32_t k = 0; k < taps; k++) {
        weights[k] = lanes_splat(flac_tap(predictor, k));
    }
    GROUP_FOR_LANES (group, lane, group.lanes) {
        lane_values carried[FLAC_MAX_ORDER + 1];
        GPU_UNROLL
        for (int32_t k = 0; k <= taps; k++) {
            carried[k] = lanes_splat(flac_floor_bias(predictor->shift));
        }
        const lane_values factor = lanes_load(work->lane_factors + lane);
        lane_values sum = lanes_splat(0);
        lane_values largest = lanes_splat(0);
        for (int32_t row = -order; row < group.rows; row++) {
            const lane_values x = flac_row(&work->signal, group, lane, row);
            lane_values residual = ROUND_EXACTLY(x + carried[0]);
            GPU_UNROLL
            for (int32_t k = 0; k < taps; k++) {
                carried[k] = lanes_mul_add(weights[k], x, carried[k + 1]);
            }
            if (row < 0) {
                continue;
            }
            if (row < order || row == group.rows - 1) {
                residual = flac_keep_predicted(work, lane, row, order, residual);
            }
            if (kind == FLAC_SUM_ERRORS) {
                sum += lanes_abs(residual);
            } else {
                const lane_values code = flac_fold(residual);
                sum += ROUND_EXACTLY(lanes_mul_add(code, factor, lanes_splat(-0.5)));
                largest = lanes_max(largest, code);
            }
        }
        if (kind == FLAC_SUM_ERRORS) {
            lanes_store(work->as.partitions.errors + lane, sum);
        } else {
            lanes_store(work->as.lane_sums[FLAC_QUOTIENTS] + lane, sum);
            lanes_store(work->as.lane_sums[FLAC_LARGEST_CODE] + lane, largest);
        }
    }
}

GPU_INLINE void flac_sum_residual(GPU_LOCAL flac_work *work, flac_group group,
                                  const GPU_LOCAL flac_subframe *predictor, flac_residual_sum kind)
{
    if (predictor->order <= 4) {
        flac_sum_residual_with(work, group, predictor, 4, kind);
    } else if (predictor->order <= 8) {
        flac_sum_residual_with(work, group, predictor, 8, kind);
    } else if (predictor->order <= 12) {
        flac_sum_residual_with(work, group, predictor, 12, kind);
    } else {
        flac_sum_residual_with(work, group, predictor, FLAC_MAX_ORDER, kind);
    }
}

GROUP_STEP void flac_sum_candidate_errors(GPU_LOCAL flac_work *work, flac_group group)
{
    if (work->candidate.type >= FLAC_FIXED) {
        flac_sum_residual(work, group, &work->candidate, FLAC_SUM_ERRORS);
    }
}

#endif
