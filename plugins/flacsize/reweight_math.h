// Level 9's predictor: weighted least squares.
//
// A Rice partition costs about log2(its mean error) a sample, so an error counts for less where
// errors are large. Each lane gets the weight 1 / (its mean error so far)^2, and the predictor
// minimises the weighted squares of the block's true residual, with no window. The normal equations
//
//     C[i][j] = sum over p of weight(p) x[p - i] x[p - j]
//
// come cheaply: row 0 is an autocorrelation, and a step down a diagonal only moves the samples next
// to a lane's edge from one weight to the other. Their LDL factors give the error of every order,
// and of every way to round the coefficients, without another pass over the audio.
#ifndef WARPFX_PLUGINS_FLACSIZE_REWEIGHT_MATH_H
#define WARPFX_PLUGINS_FLACSIZE_REWEIGHT_MATH_H

#include "plugins/flacsize/correlate_math.h"

/// Added to each mean error, since no residual costs less than a bit.
#define FLAC_ERROR_FLOOR 0.25

/// A pivot this far below the signal's energy is rounding noise.
#define FLAC_LEAST_PIVOT 0x1p-46

enum {
    FLAC_SHIFTS = FLAC_MAX_SHIFT + 1,
    FLAC_BITS_PER_ORDER = 12 ///< A coefficient, and what a warm-up sample costs over a residual
};

GPU_INLINE double flac_lane_weight(const GPU_LOCAL flac_work *work, flac_group group, int32_t lane)
{
    const double mean_error = work->survey.errors[lane] * (1.0 / group.rows) + FLAC_ERROR_FLOOR;
    return 1 / (mean_error * mean_error);
}

/// The lanes must be equal, and no shorter than the longest predictor.
GROUP_STEP void flac_weigh_lanes(GPU_LOCAL flac_work *work, flac_group group)
{
    GROUP_FOR_EACH (group, lane, group.lanes) {
        work->lane_factors[lane] = flac_lane_weight(work, group, lane);
        work->weight_steps[lane] =
            work->lane_factors[lane] - flac_lane_weight(work, group, lane > 0 ? lane - 1 : 0);
    }
}

GPU_INLINE double flac_factor_at(const GPU_LOCAL flac_work *work, flac_group group, int32_t lane,
                                 int32_t row)
{
    const double x = flac_sample(&work->signal, group, lane, row);
    return FLAC_FACTOR(x);
}

/// C[i + 1][j + 1] - C[i][j]. The weighted samples begin after the warm-up of `order`.
GPU_INLINE double flac_diagonal_step(const GPU_LOCAL flac_work *work, flac_group group,
                                     int32_t order, int32_t i, int32_t j)
{
    double sums[FLAC_STRIP] = {0};
    for (int32_t strip = 0; strip < group.lanes; strip += FLAC_STRIP) {
        GPU_UNROLL
        for (int32_t k = 0; k < FLAC_STRIP; k++) {
            sums[k] += work->weight_steps[strip + k] *
                       flac_factor_at(work, group, strip + k, -1 - i) *
                       flac_factor_at(work, group, strip + k, -1 - j);
        }
    }
    const int32_t last = group.lanes - 1;
    return flac_sum_strip(sums) +
           work->lane_factors[0] * flac_factor_at(work, group, 0, order - 1 - i) *
               flac_factor_at(work, group, 0, order - 1 - j) -
           work->lane_factors[last] * flac_factor_at(work, group, last, group.rows - 1 - i) *
               flac_factor_at(work, group, last, group.rows - 1 - j);
}

/// Fills one diagonal of the matrix's upper half. Lag m has index m - 1, and lag 0 comes last.
GPU_INLINE void flac_fill_diagonal(GPU_LOCAL flac_work *work, flac_group group, int32_t order,
                                   int32_t diagonal)
{
    double warm_up = 0;
    for (int32_t row = diagonal; row < order; row++) {
        warm_up +=
            flac_factor_at(work, group, 0, row) * flac_factor_at(work, group, 0, row - diagonal);
    }
    double entry = work->totals[diagonal] - work->lane_factors[0] * warm_up;
    work->as.matrix[diagonal == 0 ? order : diagonal - 1][order] = entry;
    for (int32_t i = 0; i + diagonal < order; i++) {
        entry += flac_diagonal_step(work, group, order, i, i + diagonal);
        work->as.matrix[i][i + diagonal] = entry;
    }
}

/// From the weighted autocorrelation in the totals.
GROUP_STEP void flac_fill_matrix(GPU_LOCAL flac_work *work, flac_group group, int32_t max_order)
{
    GROUP_FOR_EACH (group, diagonal, max_order + 1) {
        flac_fill_diagonal(work, group, max_order, diagonal);
    }
}

GPU_INLINE double flac_error_bits(flac_group group, double weighted_error)
{
    return 0.5 * group.length * flac_log2(weighted_error > 1 ? weighted_error : 1);
}

/// Gaussian elimination, which leaves the error of order m in totals[m]. It picks the order.
GROUP_STEP void flac_eliminate(GPU_LOCAL flac_work *work, flac_group group, int32_t max_order)
{
    if (!group_leads(group)) {
        return;
    }
    const double least_pivot = work->as.matrix[0][0] * FLAC_LEAST_PIVOT;
    double least_bits = 0x1p60;
    int32_t best_order = 0;
    for (int32_t k = 0; k < max_order && work->as.matrix[k][k] > fabs(least_pivot); k++) {
        const GPU_LOCAL double *pivot_row = work->as.matrix[k];
        const double inverse = 1 / pivot_row[k];
        for (int32_t i = k + 1; i <= max_order; i++) {
            const double factor = pivot_row[i] * inverse;
            for (int32_t j = i; j <= max_order; j++) {
                work->as.matrix[i][j] -= factor * pivot_row[j];
            }
        }
        work->totals[k + 1] = work->as.matrix[max_order][max_order];
        const double bits = flac_error_bits(group, work->totals[k + 1]) + k * FLAC_BITS_PER_ORDER;
        if (bits < least_bits) {
            least_bits = bits;
            best_order = k + 1;
        }
    }
    work->solved_order = best_order;
}

typedef struct {
    double coefficients[FLAC_MAX_ORDER];
    double bits; ///< What the model expects, apart from a constant
    int32_t precision;
} flac_rounding;

/// Back-substitution that rounds as it goes, so that each coefficient makes up for the rounding of
/// those before it (Babai's nearest plane).
GPU_INLINE void flac_round_predictor(const GPU_LOCAL flac_work *work, flac_group group,
                                     int32_t max_order, int32_t order, int32_t shift,
                                     flac_rounding *rounding)
{
    const double scale = flac_power_of_two(shift);
    double added_error = 0;
    double largest = 0.5;
    for (int32_t i = order - 1; i >= 0; i--) {
        const GPU_LOCAL double *row = work->as.matrix[i];
        double rest = row[max_order] * scale;
        for (int32_t j = order - 1; j > i; j--) {
            rest -= row[j] * rounding->coefficients[j];
        }
        const double ideal = rest * (1 / row[i]);
        const double nearest = ROUND_EXACTLY(ideal);
        rounding->coefficients[i] = nearest;
        added_error += row[i] * (nearest - ideal) * (nearest - ideal);
        largest = fabs(nearest + 0.5) > largest ? fabs(nearest + 0.5) : largest;
    }
    rounding->precision = flac_exponent(largest) + 2;
    const double error = work->totals[order] + added_error * flac_power_of_two(-2 * shift);
    rounding->bits = rounding->precision > FLAC_MAX_PRECISION
                         ? 0x1p60
                         : flac_error_bits(group, error) + order * (rounding->precision + 4);
}

/// Leaves each shift's bits in lane_factors.
GROUP_STEP void flac_try_roundings(GPU_LOCAL flac_work *work, flac_group group, int32_t max_order)
{
    GROUP_FOR_EACH (group, shift, FLAC_SHIFTS) {
        flac_rounding rounding;
        flac_round_predictor(work, group, max_order, work->solved_order, shift, &rounding);
        work->lane_factors[shift] = rounding.bits;
    }
}

/// Makes the cheapest shift the candidate.
GROUP_STEP void flac_adopt_rounding(GPU_LOCAL flac_work *work, flac_group group, int32_t max_order)
{
    if (!group_leads(group)) {
        return;
    }
    int32_t best = 0;
    for (int32_t shift = 1; shift < FLAC_SHIFTS; shift++) {
        best = work->lane_factors[shift] < work->lane_factors[best] ? shift : best;
    }
    const int32_t order = work->solved_order;
    flac_rounding rounding;
    flac_round_predictor(work, group, max_order, order, best, &rounding);
    GPU_LOCAL flac_subframe *candidate = &work->candidate;
    candidate->type = FLAC_VERBATIM;
    if (order == 0 || rounding.precision > FLAC_MAX_PRECISION) {
        return;
    }
    candidate->type = FLAC_LPC;
    candidate->order = (uint8_t)order;
    candidate->precision = (uint8_t)rounding.precision;
    candidate->shift = (uint8_t)best;
    for (int32_t i = 0; i < order; i++) {
        candidate->coefficients[i] = (int16_t)rounding.coefficients[i];
    }
}

#endif
