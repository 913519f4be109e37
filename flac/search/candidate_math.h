// The candidates that libFLAC has too: verbatim, constant, a fixed polynomial predictor (Robinson,
// "Shorten", 1994), and one LPC predictor for each window.
#ifndef WARPFX_FLAC_SEARCH_CANDIDATE_MATH_H
#define WARPFX_FLAC_SEARCH_CANDIDATE_MATH_H

#include "flac/search/autocorrelation_math.h"
#include "flac/search/levinson_math.h"
#include "flac/search/rice_math.h"

enum {
    FLAC_COARSE_SHIFT_BITS =
        4 ///< With a shift this far too small, rounding nearly doubles the error
};

/// What floats can't tell of a signal.
typedef struct {
    uint32_t set;     ///< The bits set in any sample, of the low 32
    uint32_t changed; ///< 0 if all samples are the first
} flac_bits_seen;

/// Notes the sample that a signal has for `a` and `b`, as flac_derive() takes them. The sides of
/// 32-bit audio that differ only in their 33rd bit differ in sign.
GPU_INLINE void flac_see_sample(flac_bits_seen *seen, int32_t signal, int32_t a, int32_t b,
                                int64_t first)
{
    const uint32_t low = (uint32_t)flac_derive(signal, a, b);
    seen->set |= low;
    seen->changed |=
        (low ^ (uint32_t)first) | (signal == FLAC_SIGNAL_SIDE && (a < b) != (first < 0));
}

/// The low bits that are zero in all samples.
GPU_INLINE int32_t flac_wasted_bits(flac_bits_seen seen)
{
    return seen.set == 0 ? 0 : 31 - leading_zeros(seen.set & (0 - seen.set));
}

/// Starts an analysis, with the plain samples or their one value as the best subframe.
GROUP_STEP void flac_propose_plain(GPU_LOCAL flac_work *work, const flac_job *job, flac_group group,
                                   int32_t signal, flac_bits_seen seen)
{
    if (!group_leads(group)) {
        return;
    }
    GPU_LOCAL flac_subframe *best = &work->analysis.best;
    best->length = (int16_t)group.length;
    best->signal = (uint8_t)signal;
    best->wasted_bits = (uint8_t)flac_wasted_bits(seen);
    best->sample_bits = (uint8_t)(job->bits + (signal == FLAC_SIGNAL_SIDE) - best->wasted_bits);
    flac_make_verbatim(best);
    if (seen.changed == 0) {
        best->type = FLAC_CONSTANT;
        best->size_bits = flac_subframe_head_bits(best) + best->sample_bits;
    }
    work->analysis.roughness = 0;
    work->analysis.takes_all_windows = 0;
    work->candidate = *best;
}

/// From the sums of differences: makes the fixed predictor with the least error the candidate. Its
/// coefficients are binomials.
GROUP_STEP void flac_propose_fixed(GPU_LOCAL flac_work *work, flac_group group)
{
    if (!group_leads(group)) {
        return;
    }
    work->analysis.roughness =
        work->totals[1] * (double)fast_power_of_two(work->analysis.best.wasted_bits);
    int32_t order = 0;
    for (int32_t k = 1; k <= FLAC_MAX_FIXED_ORDER && k < group.length; k++) {
        order = work->totals[k] < work->totals[order] ? k : order;
    }
    work->candidate.type = FLAC_FIXED;
    work->candidate.order = (uint8_t)order;
    work->candidate.shift = 0;
    int32_t binomial = -1;
    for (int32_t k = 0; k < order; k++) {
        binomial = -binomial * (order - k) / (k + 1);
        work->candidate.coefficients[k] = (int16_t)binomial;
    }
    for (int32_t lane = 0; lane < group.lanes; lane++) {
        const float error = (float)work->as.lane_sums[order][lane];
        work->partitions.sums[group.lanes + lane] = work->analysis.errors[lane] = error;
    }
}

/// libFLAC's steps are each window in turn, and after each third the whole without it. That is the
/// first window's sums less those of the third, without the last lag.
GPU_INLINE int32_t flac_step_inverts(int32_t step)
{
    return step > 3 && step % 2 == 0;
}

GPU_INLINE int32_t flac_step_window(int32_t step)
{
    return step < 3 ? step : (step + 3) / 2;
}

GPU_INLINE int32_t flac_window_steps(const flac_job *job)
{
    const int32_t parts = job->level.window_parts;
    return parts < 2 ? parts : parts == 2 ? 3 : 9;
}

/// Whether rounding its coefficients decides the candidate's error, as in upsampled audio. One
/// window's luck then says little about that of the others.
GPU_INLINE int32_t flac_is_quantisation_bound(const GPU_LOCAL flac_work *work, flac_group group)
{
    const GPU_LOCAL flac_subframe *candidate = &work->candidate;
    return candidate->type == FLAC_LPC &&
           flac_worthwhile_shift(work, group, candidate->order) - candidate->shift >=
               FLAC_COARSE_SHIFT_BITS;
}

/// From the autocorrelation in the totals: this step's own, or else that of the step before.
GROUP_STEP void flac_propose_windowed(GPU_LOCAL flac_work *work, const flac_job *job,
                                      flac_group group, int32_t step)
{
    if (!group_leads(group)) {
        return;
    }
    const int32_t max_order =
        job->level.max_order < group.length ? job->level.max_order : group.length - 1;
    for (int32_t lag = 0; lag <= max_order; lag++) {
        if (step == 0) {
            work->analysis.autocorrelation[lag] = work->totals[lag];
        } else if (flac_step_inverts(step)) {
            work->totals[lag] = work->analysis.autocorrelation[lag] - work->totals[lag];
        }
    }
    flac_propose_from_lags(work, job, group, max_order - flac_step_inverts(step));
    if (step == 0 && job->level.stereo_effort == FLAC_STEREO_SEARCH) {
        work->analysis.takes_all_windows = flac_is_quantisation_bound(work, group);
    }
}

#endif
