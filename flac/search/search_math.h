// The search, in the two stages that the CPU and the kernels both run:
//
//   first pass   every signal of every block: constant, verbatim, a fixed and a first LPC predictor
//   refinement   the signals of the best blocks and stereo modes (frame_math.h): more predictors
//
// Where one window tells too little, the first pass takes them all (candidate_math.h).
#ifndef WARPFX_FLAC_SEARCH_SEARCH_MATH_H
#define WARPFX_FLAC_SEARCH_SEARCH_MATH_H

#include "flac/search/candidate_math.h"
#include "flac/search/frame_math.h"
#include "flac/search/rounding_math.h"

/// The LPC predictors that a stage tries.
typedef struct {
    int32_t first_step, end_step; ///< Of the windows
    int32_t reweightings;
    int32_t reweighted_order;
    int32_t reduces_basis; ///< In the last round
} flac_effort;

/// Keeps the candidate if it is the best so far. Its errors are the partitions' leaves.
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
    for (int32_t first_lag = 0, count = 0; first_lag < lags; first_lag += count) {
        count = flac_lags_in_pass(first_lag, lags);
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
                                 flac_effort effort)
{
    const int32_t all_steps = flac_window_steps(job);
    for (int32_t step = effort.first_step;
         step < (work->analysis.takes_all_windows ? all_steps : effort.end_step); step++) {
        flac_correlate(work, group, flac_window_at(job, group, flac_step_window(step)),
                       flac_step_inverts(step) ? 0 : job->level.max_order + 1);
        flac_propose_windowed(work, job, group, step);
        group_sync();
        flac_sum_candidate_errors(work, group);
        flac_judge_candidate(work, job, group);
    }
}

/// Each round starts from the errors of the best predictor.
GPU_INLINE void flac_try_irls(GPU_LOCAL flac_work *work, const flac_job *job, flac_group group,
                              flac_effort effort)
{
    const int32_t max_order = effort.reweighted_order;
    for (int32_t round = 0; round < effort.reweightings; round++) {
        flac_weigh_lanes(work, group);
        flac_correlate(work, group, flac_window_at(job, group, FLAC_NO_WINDOW), max_order + 1);
        flac_find_diagonal_steps(work, group, max_order);
        group_sync();
        flac_sum_diagonals(work, group, max_order);
        group_sync();
        flac_eliminate(work, group, max_order);
        if (effort.reduces_basis && round == effort.reweightings - 1) {
            flac_reduce_basis(work, group, max_order);
        }
        group_sync();
        flac_try_shifts(work, group, max_order);
        group_sync();
        flac_propose_best_shift(work, group, max_order);
        group_sync();
        flac_sum_candidate_errors(work, group);
        flac_judge_candidate(work, job, group);
    }
}

/// Follows a reweighting. Roundings of nearly equal error differ by a dozen bits in what Rice's
/// quotients happen to round to, so the luckiest is worth finding.
GPU_INLINE void flac_try_roundings(GPU_LOCAL flac_work *work, const flac_job *job, flac_group group)
{
    // NOLINTNEXTLINE(clang-analyzer-core.*): the leader has set it
    const int32_t possible = work->solution.order > 0 && work->analysis.best.type >= FLAC_FIXED;
    const int32_t trials = possible ? 1 + job->level.roundings : 0;
    for (int32_t trial = 0; trial < trials; trial++) {
        flac_propose_other_rounding(work, group, job->level.max_order, trial);
        group_sync();
        flac_sum_candidate_quotients(work, group);
        group_sync();
        flac_sum_partitions(work, group);
        flac_keep_if_shorter(work, group, trial == 0);
        group_sync();
    }
}

GROUP_STEP void flac_prepare_lanes(GPU_LOCAL flac_work *work, flac_group group)
{
    GROUP_FOR_EACH (group, lane, group.lanes + 1) {
        work->lane_starts[lane] = (float)flac_lane_start(group, lane);
    }
    GROUP_FOR_EACH (group, lane, group.lanes) {
        work->lane_weights[lane] = 1;
    }
}

/// Reweighting needs lanes that are equal, and no shorter than a predictor.
GPU_INLINE int32_t flac_reweightings(const flac_job *job, flac_group group)
{
    const int32_t can_reweight =
        group.length == group.lanes * group.rows && group.rows >= job->level.max_order;
    return can_reweight ? job->level.reweightings : 0;
}

/// One predictor, unless the stereo mode is guessed without; a reweighted one if there are any.
GPU_INLINE flac_effort flac_first_pass_effort(const flac_job *job, flac_group group)
{
    const int32_t predicts = job->level.stereo_effort != FLAC_STEREO_GUESS;
    flac_effort effort = {0};
    effort.reweightings = predicts && flac_reweightings(job, group) > 0;
    effort.end_step = predicts && !effort.reweightings && flac_window_steps(job) > 0;
    effort.reweighted_order = job->level.first_pass_order;
    return effort;
}

/// All that the first pass has left. After reweighting, a window gains nothing.
GPU_INLINE flac_effort flac_refinement_effort(const flac_job *job, flac_group group,
                                              const GPU_LOCAL flac_analysis *analysis)
{
    const flac_effort done = flac_first_pass_effort(job, group);
    flac_effort effort;
    effort.end_step = done.reweightings > 0 ? 0 : flac_window_steps(job);
    // NOLINTNEXTLINE(clang-analyzer-core.*): the first pass has set it
    effort.first_step = analysis->takes_all_windows ? effort.end_step : done.end_step;
    effort.reweightings = flac_reweightings(job, group) - done.reweightings;
    effort.reweighted_order = job->level.max_order;
    effort.reduces_basis = 1;
    return effort;
}

/// Follows flac_propose_plain(), unless that found a constant. The signal is in `work`, without its
/// wasted bits; the result is work->analysis.
GPU_INLINE void flac_run_first_pass(GPU_LOCAL flac_work *work, const flac_job *job,
                                    flac_group group)
{
    const flac_effort effort = flac_first_pass_effort(job, group);
    flac_prepare_lanes(work, group);
    group_sync();
    flac_try_fixed(work, job, group);
    flac_try_windows(work, job, group, effort);
    flac_try_irls(work, job, group, effort);
}

/// Whether flac_run_refinement() has anything to try.
GPU_INLINE int32_t flac_needs_refinement(const flac_job *job, flac_group group,
                                         const GPU_LOCAL flac_analysis *analysis)
{
    const flac_effort effort = flac_refinement_effort(job, group, analysis);
    return analysis->best.type != FLAC_CONSTANT &&
           (effort.end_step > effort.first_step || effort.reweightings > 0);
}

/// The signal and its analysis are in `work`; the result is work->analysis.best.
GPU_INLINE void flac_run_refinement(GPU_LOCAL flac_work *work, const flac_job *job,
                                    flac_group group)
{
    const flac_effort effort = flac_refinement_effort(job, group, &work->analysis);
    flac_prepare_lanes(work, group);
    if (group_leads(group)) {
        work->candidate = work->analysis.best;
        work->solution.order = 0;
    }
    group_sync();
    flac_try_windows(work, job, group, effort);
    flac_try_irls(work, job, group, effort);
    flac_try_roundings(work, job, group);
}

#endif
