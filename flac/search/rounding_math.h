// Quantisation of the coefficients by the nearest-plane algorithm (Babai, "On Lovasz' lattice
// reduction and the nearest lattice point problem", 1986). The factors from irls_math.h give the
// error of every shift and every way to round, without another pass over the audio.
#ifndef WARPFX_FLAC_SEARCH_ROUNDING_MATH_H
#define WARPFX_FLAC_SEARCH_ROUNDING_MATH_H

#include "flac/search/irls_math.h"
#include "flac/search/lll_math.h"

/// How far an estimate may be off: by the luck of Rice's quotients, and for each unit of weight by
/// the rounding of predictions. That counts where residuals are a step or two.
#define FLAC_MARGIN_BITS 20
#define FLAC_MARGIN_BITS_A_WEIGHT 0.2

/// Whole coefficients, for each of the shifts in hand.
typedef struct {
    wide_values coefficients[FLAC_MAX_ORDER];
    double errors[GROUP_WIDE_IN_HAND];
    double largest[GROUP_WIDE_IN_HAND]; ///< |coefficient + 0.5|, so that -2^n and 2^n - 1 are alike
} flac_rounded;

GPU_INLINE int32_t flac_rounded_precision(const flac_rounded *rounded, int32_t index)
{
    return fast_exponent_f64(rounded->largest[index]) + 2;
}

/// Back-substitution that rounds as it goes, so that each unknown makes up for the rounding of
/// those before it. The shifts in hand count up from the one given, and
/// the flips are right only for the first.
GPU_INLINE void flac_round_predictor(const GPU_LOCAL flac_work *work, int32_t max_order,
                                     flac_rounding how, flac_rounded *rounded)
{
    const GPU_LOCAL flac_solution *solution = &work->solution;
    double scales[GROUP_WIDE_IN_HAND];
    for (int32_t i = 0; i < GROUP_WIDE_IN_HAND; i++) {
        scales[i] = 1 << i;
    }
    const wide_values scale = wide_load(scales) * (double)(1 << how.shift);
    wide_values added_error = wide_splat(0);
    wide_values unknowns[FLAC_MAX_ORDER];
    for (int32_t i = solution->order - 1; i >= 0; i--) {
        const GPU_LOCAL double *row = work->as.solving.matrix[i];
        wide_values ideal = row[max_order] * scale;
        for (int32_t j = solution->order - 1; j > i; j--) {
            ideal -= row[j] * unknowns[j];
        }
        wide_values nearest = ROUND_DOUBLE(ideal);
        if ((how.flips >> i & 1) != 0) {
            nearest += wide_first(ideal) > wide_first(nearest) ? 1.0 : -1.0;
        }
        unknowns[i] = nearest;
        added_error += row[i] * (nearest - ideal) * (nearest - ideal);
    }
    wide_values largest = wide_splat(0.5);
    for (int32_t tap = 0; tap < solution->order; tap++) {
        rounded->coefficients[tap] = flac_tap_from_basis(work, unknowns, tap);
        largest = wide_max(largest, wide_abs(rounded->coefficients[tap] + 0.5));
    }
    // Rounding predictions down adds (1 - step) / 2 to residuals, which are cheapest around -1 / 4.
    const wide_values step = 1.0 / scale;
    const wide_values lean = 0.75 - 0.5 * step;
    wide_store(rounded->errors,
               solution->error + added_error * step * step + solution->total_weight * lean * lean);
    wide_store(rounded->largest, largest);
}

/// Estimates the bits with each shift.
GROUP_STEP void flac_try_shifts(GPU_LOCAL flac_work *work, flac_group group, int32_t max_order)
{
    GROUP_FOR_SOME (group, shift, FLAC_SHIFTS, GROUP_WIDE_IN_HAND) {
        const flac_rounding how = {shift, 0};
        flac_rounded rounded;
        flac_round_predictor(work, max_order, how, &rounded);
        for (int32_t i = 0; i < GROUP_WIDE_IN_HAND; i++) {
            const int32_t precision = flac_rounded_precision(&rounded, i);
            work->solution.shift_bits[shift + i] =
                precision > FLAC_MAX_PRECISION
                    ? FLAC_NO_ESTIMATE
                    : flac_estimated_bits(work, group, rounded.errors[i], work->solution.order,
                                          precision);
        }
    }
}

GPU_INLINE flac_rounding flac_cheapest_shift(const GPU_LOCAL flac_solution *solution)
{
    int32_t best = 0;
    for (int32_t shift = 1; shift < FLAC_SHIFTS; shift++) {
        best = solution->shift_bits[shift] < solution->shift_bits[best] ? shift : best;
    }
    const flac_rounding how = {best, 0};
    return how;
}

GPU_INLINE void flac_propose_rounding(GPU_LOCAL flac_work *work, int32_t max_order,
                                      flac_rounding how)
{
    work->solution.tried = how;
    flac_rounded rounded;
    flac_round_predictor(work, max_order, how, &rounded);
    const int32_t precision = flac_rounded_precision(&rounded, 0);
    GPU_LOCAL flac_subframe *candidate = &work->candidate;
    candidate->type = FLAC_VERBATIM;
    if (work->solution.order > 0 && precision <= FLAC_MAX_PRECISION) {
        candidate->type = FLAC_LPC;
        candidate->order = (uint8_t)work->solution.order;
        candidate->precision = (uint8_t)precision;
        candidate->shift = (uint8_t)how.shift;
        for (int32_t i = 0; i < work->solution.order; i++) {
            candidate->coefficients[i] = (int16_t)wide_first(rounded.coefficients[i]);
        }
    }
}

/// Makes the shift with the fewest estimated bits the candidate's.
GROUP_STEP void flac_propose_best_shift(GPU_LOCAL flac_work *work, flac_group group,
                                        int32_t max_order)
{
    if (!group_leads(group)) {
        return;
    }
    GPU_LOCAL flac_solution *solution = &work->solution;
    solution->kept = flac_cheapest_shift(solution);
    solution->most_bits = solution->shift_bits[solution->kept.shift] + FLAC_MARGIN_BITS +
                          FLAC_MARGIN_BITS_A_WEIGHT * solution->total_weight;
    flac_propose_rounding(work, max_order, solution->kept);
}

/// Trial 0 is the best predictor as it is, and all keep its partitions. Then come the shifts whose
/// estimate is within the margin of the best, and then one flip after another of the shortest so
/// far.
GROUP_STEP void flac_propose_other_rounding(GPU_LOCAL flac_work *work, flac_group group,
                                            int32_t max_order, int32_t trial)
{
    if (!group_leads(group)) {
        return;
    }
    work->candidate = work->analysis.best;
    if (trial == 0) {
        return;
    }
    GPU_LOCAL flac_solution *solution = &work->solution;
    if (work->improved) {
        solution->kept = solution->tried;
    }
    flac_rounding next = flac_cheapest_shift(solution);
    if (solution->shift_bits[next.shift] <= solution->most_bits) {
        solution->shift_bits[next.shift] = FLAC_NO_ESTIMATE;
    } else {
        next = solution->kept;
        next.flips ^= 1U << (solution->order - 1 - trial % solution->order);
    }
    flac_propose_rounding(work, max_order, next);
}

#endif
