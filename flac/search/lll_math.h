// Lattice basis reduction (Lenstra, Lenstra and Lovasz, "Factoring polynomials with rational
// coefficients", 1982), for a better basis to round in.
//
// Predictors with whole coefficients form a lattice. Its plain basis, one tap each, is badly skewed
// for tones and upsampled audio: all taps see nearly the same signal, so no whole step of one makes
// up for the rounding of another. The reduced basis holds filters that pass little of the signal.
// The factors in the matrix are kept up to date, so that rounding goes on as before.
#ifndef WARPFX_FLAC_SEARCH_LLL_MATH_H
#define WARPFX_FLAC_SEARCH_LLL_MATH_H

#include "flac/search/work.h"

/// Neighbours swap places if that shrinks the first one's pivot to this share.
#define FLAC_WORTH_A_SWAP 0.75

enum {
    FLAC_MOST_SWAPS = 400,       ///< Music takes about 20, and upsampled music 200
    FLAC_MOST_MULTIPLE = 1 << 30 ///< Of a filter; it must fit an integer
};

/// Takes the nearest whole multiple of an earlier filter off filter k.
GPU_INLINE void flac_shorten_filter(GPU_LOCAL flac_work *work, int32_t k, int32_t earlier)
{
    GPU_LOCAL double(*matrix)[FLAC_LAGS] = work->as.solving.matrix;
    GPU_LOCAL uint32_t(*basis)[FLAC_MAX_ORDER] = work->as.solving.basis;
    const double multiple = ROUND_DOUBLE(matrix[earlier][k]);
    if (multiple != 0 && fabs(multiple) < FLAC_MOST_MULTIPLE) {
        matrix[earlier][k] -= multiple;
        for (int32_t i = 0; i < earlier; i++) {
            matrix[i][k] -= multiple * matrix[i][earlier];
        }
        for (int32_t tap = 0; tap < FLAC_MAX_ORDER; tap++) {
            basis[k][tap] -= (uint32_t)(int32_t)multiple * basis[earlier][tap];
        }
    }
}

/// The pivot that filter k would have in the place before its own.
GPU_INLINE double flac_swapped_pivot(const GPU_LOCAL flac_work *work, int32_t k)
{
    const GPU_LOCAL double *above = work->as.solving.matrix[k - 1];
    return work->as.solving.matrix[k][k] + above[k] * above[k] * above[k - 1];
}

/// Swaps filters k - 1 and k.
GPU_INLINE void flac_swap_filters(GPU_LOCAL flac_work *work, int32_t k, int32_t max_order)
{
    GPU_LOCAL double(*matrix)[FLAC_LAGS] = work->as.solving.matrix;
    GPU_LOCAL uint32_t(*basis)[FLAC_MAX_ORDER] = work->as.solving.basis;
    const double pivot = flac_swapped_pivot(work, k);
    const double ratio = matrix[k - 1][k - 1] / pivot;
    const double overlap = matrix[k - 1][k];
    matrix[k - 1][k - 1] = pivot;
    matrix[k - 1][k] *= ratio;
    matrix[k][k] *= ratio;
    for (int32_t j = k + 1; j <= max_order; j++) {
        const double own = matrix[k][j];
        matrix[k][j] = matrix[k - 1][j] - overlap * own;
        matrix[k - 1][j] = own + overlap * ratio * matrix[k][j];
    }
    for (int32_t i = 0; i < k - 1; i++) {
        const double own = matrix[i][k];
        matrix[i][k] = matrix[i][k - 1];
        matrix[i][k - 1] = own;
    }
    for (int32_t tap = 0; tap < FLAC_MAX_ORDER; tap++) {
        const uint32_t own = basis[k][tap];
        basis[k][tap] = basis[k - 1][tap];
        basis[k - 1][tap] = own;
    }
}

/// Follows flac_eliminate().
GROUP_STEP void flac_reduce_basis(GPU_LOCAL flac_work *work, flac_group group, int32_t max_order)
{
    if (!group_leads(group)) {
        return;
    }
    work->solution.is_reduced = 1;
    for (int32_t k = 0; k < work->solution.order; k++) {
        for (int32_t tap = 0; tap < FLAC_MAX_ORDER; tap++) {
            work->as.solving.basis[k][tap] = k == tap;
        }
    }
    for (int32_t k = 1, swaps = 0; k < work->solution.order && swaps < FLAC_MOST_SWAPS;) {
        flac_shorten_filter(work, k, k - 1);
        if (flac_swapped_pivot(work, k) <
            FLAC_WORTH_A_SWAP * work->as.solving.matrix[k - 1][k - 1]) {
            flac_swap_filters(work, k, max_order);
            swaps++;
            k -= k > 1;
        } else {
            for (int32_t earlier = k - 2; earlier >= 0; earlier--) {
                flac_shorten_filter(work, k, earlier);
            }
            k++;
        }
    }
}

/// The coefficient of one tap, from the weights of all filters.
GPU_INLINE wide_values flac_tap_from_basis(const GPU_LOCAL flac_work *work,
                                           const wide_values *unknowns, int32_t tap)
{
    if (!work->solution.is_reduced) {
        return unknowns[tap];
    }
    wide_values sum = wide_splat(0);
    for (int32_t k = 0; k < work->solution.order; k++) {
        sum += unknowns[k] * (double)(int32_t)work->as.solving.basis[k][tap];
    }
    return sum;
}

#endif
