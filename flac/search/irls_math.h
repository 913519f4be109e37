// Level 9's predictor: iteratively reweighted least squares (IRLS) by the covariance method of
// linear prediction (Makhoul, 1975).
//
// A Rice partition costs about log2(its mean error) a sample, so an error counts for less where
// errors are large. Each lane gets the weight 1 / (its mean error so far)^2, and the predictor
// minimises the weighted squares of the block's true residual, with no window. The normal equations
//
//     C[i][j] = sum over p of weight(p) x[p - i] x[p - j]
//
// come cheaply: row 0 is an autocorrelation, and a step down a diagonal only moves the samples next
// to a lane's edge from one weight to the other. Their LDL factors give the error of every order
// without another pass over the audio.
#ifndef WARPFX_FLAC_SEARCH_IRLS_MATH_H
#define WARPFX_FLAC_SEARCH_IRLS_MATH_H

#include "flac/search/autocorrelation_math.h"

/// Added to each mean error, since no residual costs less than a bit.
#define FLAC_ERROR_FLOOR 0.25

/// White noise this far below the signal is assumed, since the sums' own rounding would otherwise
/// leave a pure tone's matrix without pivots.
#define FLAC_NOISE_FLOOR 0x1p-48

enum {
    FLAC_USUAL_COEFFICIENT_BITS = 6 ///< Before the precision is known
};

GPU_INLINE double flac_lane_weight(const GPU_LOCAL flac_work *work, flac_group group, int32_t lane)
{
    const double mean_error =
        (double)work->analysis.errors[lane] * (1.0 / group.rows) + FLAC_ERROR_FLOOR;
    return 1 / (mean_error * mean_error);
}

/// The lanes must be equal, and no shorter than the predictor.
GROUP_STEP void flac_weigh_lanes(GPU_LOCAL flac_work *work, flac_group group)
{
    GROUP_FOR_EACH (group, lane, group.lanes) {
        work->lane_weights[lane] = flac_lane_weight(work, group, lane);
        work->weight_steps[lane] =
            work->lane_weights[lane] - flac_lane_weight(work, group, lane > 0 ? lane - 1 : 0);
    }
}

GPU_INLINE double flac_factor_at(const GPU_LOCAL flac_work *work, flac_group group, int32_t lane,
                                 int32_t row)
{
    return (double)flac_sample(&work->signal, group, lane, row);
}

/// C[i + 1][j + 1] - C[i][j]. The weighted samples begin after the warm-up of `order`.
GPU_INLINE double flac_diagonal_step(const GPU_LOCAL flac_work *work, flac_group group,
                                     int32_t order, int32_t i, int32_t j)
{
    double sums[FLAC_STRIP];
    GPU_UNROLL
    for (int32_t k = 0; k < FLAC_STRIP; k += GROUP_WIDE_IN_HAND) {
        wide_values sum = wide_splat(0);
        for (int32_t lane = k; lane < group.lanes; lane += FLAC_STRIP) {
            const wide_values a = lanes_widen(flac_row(&work->signal, group, lane, -1 - i), 0);
            const wide_values b = lanes_widen(flac_row(&work->signal, group, lane, -1 - j), 0);
            sum += wide_load(work->weight_steps + lane) * a * b;
        }
        wide_store(sums + k, sum);
    }
    const int32_t last = group.lanes - 1;
    return flac_sum_strip(sums) +
           work->lane_weights[0] * flac_factor_at(work, group, 0, order - 1 - i) *
               flac_factor_at(work, group, 0, order - 1 - j) -
           work->lane_weights[last] * flac_factor_at(work, group, last, group.rows - 1 - i) *
               flac_factor_at(work, group, last, group.rows - 1 - j);
}

/// Only the matrix's upper half is used. There lag m has index m - 1, and lag 0 comes last. Rows
/// from its top and its bottom pair up to equal lengths, since the order is even.
GROUP_STEP void flac_find_diagonal_steps(GPU_LOCAL flac_work *work, flac_group group, int32_t order)
{
    GROUP_FOR_EACH (group, entry, order / 2 * (order + 1)) {
        const int32_t top = entry / (order + 1);
        const int32_t along = entry % (order + 1);
        const int32_t i = top + along < order ? top : order - 1 - top;
        const int32_t j = top + along < order ? top + along : along - 1;
        work->as.solving.matrix[i][j] = flac_diagonal_step(work, group, order, i, j);
    }
}

/// Each diagonal starts from the weighted autocorrelation in the totals, less the warm-up's part.
GROUP_STEP void flac_sum_diagonals(GPU_LOCAL flac_work *work, flac_group group, int32_t order)
{
    GROUP_FOR_EACH (group, diagonal, order + 1) {
        double warm_up = 0;
        for (int32_t row = diagonal; row < order; row++) {
            warm_up += flac_factor_at(work, group, 0, row) *
                       flac_factor_at(work, group, 0, row - diagonal);
        }
        double entry = work->totals[diagonal] - work->lane_weights[0] * warm_up;
        work->as.solving.matrix[diagonal == 0 ? order : diagonal - 1][order] = entry;
        for (int32_t i = 0; i + diagonal < order; i++) {
            entry += work->as.solving.matrix[i][i + diagonal];
            work->as.solving.matrix[i][i + diagonal] = entry;
        }
    }
}

/// A subframe's size with such a predictor, less a part that is the same for all.
GPU_INLINE double flac_estimated_bits(const GPU_LOCAL flac_work *work, flac_group group,
                                      double weighted_error, int32_t order, int32_t precision)
{
    const GPU_LOCAL flac_subframe *best = &work->analysis.best;
    const int32_t warm_up_extra_bits = best->sample_bits - best->size_bits / group.length;
    const double least_error = work->solution.total_weight * (FLAC_ERROR_FLOOR * FLAC_ERROR_FLOOR);
    const double error = weighted_error > least_error ? weighted_error : least_error;
    return 0.5 * group.length * fast_log2_f64(error) + order * (precision + warm_up_extra_bits);
}

/// Gaussian elimination, which picks the order. Each row is left with its pivot, and the rest of it
/// divided by that.
GROUP_STEP void flac_eliminate(GPU_LOCAL flac_work *work, flac_group group, int32_t max_order)
{
    if (!group_leads(group)) {
        return;
    }
    GPU_LOCAL flac_solution *solution = &work->solution;
    solution->order = solution->is_reduced = 0;
    solution->error = 0;
    solution->total_weight = group.rows * flac_sum_lanes(work->lane_weights, group.lanes);
    GPU_LOCAL double(*matrix)[FLAC_LAGS] = work->as.solving.matrix;
    const double noise = fabs(matrix[0][0]) * FLAC_NOISE_FLOOR;
    for (int32_t k = 0; k <= max_order; k++) {
        matrix[k][k] += noise;
    }
    double least_bits = FLAC_NO_ESTIMATE;
    for (int32_t k = 0; k < max_order && matrix[k][k] > 0.25 * noise; k++) {
        const double inverse = 1 / matrix[k][k];
        for (int32_t i = k + 1; i <= max_order; i++) {
            const double factor = matrix[k][i] * inverse;
            for (int32_t j = i; j <= max_order; j++) {
                matrix[i][j] -= factor * matrix[k][j];
            }
            matrix[k][i] = factor;
        }
        const double error = matrix[max_order][max_order];
        const double bits =
            flac_estimated_bits(work, group, error, k + 1, FLAC_USUAL_COEFFICIENT_BITS);
        if (bits < least_bits) {
            least_bits = bits;
            solution->order = k + 1;
            solution->error = error;
        }
    }
}

#endif
