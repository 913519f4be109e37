// The search, in the three stages that the CPU and the kernels both run:
//
//   survey   every signal of a block: constant, verbatim, the best fixed and a first LPC predictor
//   finish   the signals of the best stereo mode: more predictors, then the exact size
//   choose   the blocks of a span that make the smallest frames (frame_math.h)
#ifndef WARPFX_PLUGINS_FLACSIZE_SEARCH_MATH_H
#define WARPFX_PLUGINS_FLACSIZE_SEARCH_MATH_H

#include "plugins/flacsize/frame_math.h"
#include "plugins/flacsize/propose_math.h"
#include "plugins/flacsize/reweight_math.h"

/// Keeps the candidate if it is the best so far. Its lanes' errors are in partitions.errors.
GPU_INLINE void flac_judge_candidate(GPU_LOCAL flac_work *work, const flac_job *job,
                                     flac_group group)
{
    group_sync();
    flac_sum_partitions(work, group);
    group_sync();
    flac_estimate_partitions(work, job, group);
    group_sync();
    flac_keep_if_cheaper(work, job, group);
    group_sync();
}

/// Leaves the lags below `lags` in the totals.
GPU_INLINE void flac_correlate(GPU_LOCAL flac_work *work, flac_group group, flac_window window,
                               int32_t lags)
{
    for (int32_t first_lag = 0; first_lag < lags; first_lag += FLAC_LANE_SUMS) {
        const int32_t count = flac_lags_in_pass(first_lag, lags);
        flac_sum_lagged_products(work, group, window, first_lag, count);
        group_sync();
        flac_total_lane_sums(work, group, count, first_lag);
        group_sync();
    }
}

GPU_INLINE void flac_try_fixed(GPU_LOCAL flac_work *work, const flac_job *job, flac_group group)
{
    flac_sum_differences(work, group);
    group_sync();
    flac_total_lane_sums(work, group, FLAC_MAX_FIXED_ORDER + 1, 0);
    group_sync();
    flac_propose_fixed(work, group);
    flac_judge_candidate(work, job, group);
}

GPU_INLINE void flac_try_windows(GPU_LOCAL flac_work *work, const flac_job *job, flac_group group,
                                 int32_t first_step, int32_t end_step)
{
    // NOLINTNEXTLINE(clang-analyzer-core.*): the leader has set it
    const int32_t steps = work->survey.best.type == FLAC_CONSTANT ? 0 : end_step;
    for (int32_t step = first_step; step < steps; step++) {
        const flac_window_step next = flac_window_at(job, group, step);
        flac_correlate(work, group, next.window, next.inverts_last ? 0 : job->level.max_order + 1);
        flac_propose_windowed(work, job, group, step);
        group_sync();
        flac_sum_candidate_errors(work, group);
        flac_judge_candidate(work, job, group);
    }
}

/// Each round starts from the errors of the best predictor, so one that fails is the last.
GPU_INLINE void flac_try_reweighting(GPU_LOCAL flac_work *work, const flac_job *job,
                                     flac_group group, int32_t wanted)
{
    const int32_t max_order = job->level.max_order;
    const int32_t possible = group.length == group.lanes * group.rows &&
                             group.rows >= FLAC_MAX_ORDER && work->survey.best.type >= FLAC_FIXED;
    for (int32_t rounds = possible ? wanted : 0; rounds > 0;
         rounds = work->improved ? rounds - 1 : 0) {
        flac_weigh_lanes(work, group);
        flac_correlate(work, group, flac_no_window(group), max_order + 1);
        flac_find_diagonal_steps(work, group, max_order);
        group_sync();
        flac_sum_diagonals(work, group, max_order);
        group_sync();
        flac_eliminate(work, group, max_order);
        group_sync();
        flac_try_roundings(work, group, max_order);
        group_sync();
        flac_adopt_rounding(work, group, max_order);
        group_sync();
        flac_sum_candidate_errors(work, group);
        flac_judge_candidate(work, job, group);
    }
}

GROUP_STEP void flac_prepare_lanes(GPU_LOCAL flac_work *work, flac_group group)
{
    GROUP_FOR_EACH (group, lane, group.lanes + 1) {
        work->lane_starts[lane] = flac_lane_start(group, lane);
    }
    GROUP_FOR_EACH (group, lane, group.lanes) {
        work->lane_factors[lane] = 1;
    }
}

/// The survey takes the first of a level's windows and of its reweightings, if a stereo mode is to
/// be chosen by them.
GPU_INLINE int32_t flac_survey_share(const flac_job *job, int32_t steps)
{
    return job->level.stereo_effort == FLAC_STEREO_SEARCH && steps > 0;
}

/// The signal is in `work`, without its wasted bits; the result is work->survey.
GPU_INLINE void flac_survey_signal(GPU_LOCAL flac_work *work, const flac_job *job, flac_group group,
                                   int32_t signal, int32_t wasted_bits)
{
    flac_prepare_lanes(work, group);
    flac_propose_verbatim(work, job, group, signal, wasted_bits);
    group_sync();
    flac_try_fixed(work, job, group);
    flac_try_windows(work, job, group, 0, flac_survey_share(job, flac_windows(job)));
    flac_try_reweighting(work, job, group, flac_survey_share(job, job->level.reweightings));
}

/// The signal and its survey are in `work`; the result is work->survey.best.
GPU_INLINE void flac_finish_signal(GPU_LOCAL flac_work *work, const flac_job *job, flac_group group,
                                   int32_t stereo_mode)
{
    flac_prepare_lanes(work, group);
    if (group_leads(group)) {
        work->survey.best.stereo_mode = (uint8_t)stereo_mode;
        work->candidate = work->survey.best;
    }
    group_sync();
    flac_try_windows(work, job, group, flac_survey_share(job, flac_windows(job)),
                     flac_windows(job));
    const int32_t rounds = job->level.reweightings;
    flac_try_reweighting(work, job, group, rounds - flac_survey_share(job, rounds));
    flac_sum_quotients(work, group);
    group_sync();
    flac_settle_size(work, group);
    group_sync();
}

#endif
