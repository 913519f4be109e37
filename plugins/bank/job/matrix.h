// The dense loop that both of the bank's jobs use, for *_simd.c files. It loads its taps once
// for a tile of several results, which keeps the multipliers busy.
#ifndef WARPFX_PLUGINS_BANK_JOB_MATRIX_H
#define WARPFX_PLUGINS_BANK_JOB_MATRIX_H

#include "common/simd/vector.h"
#include "plugins/bank/job/format.h"

enum {
    MATRIX_MAX_TILE = BANK_MAX_KNOTS
};

/// sums[v][c] = the sum over r of matrix[r][c] * vectors[v][r]. `tile`, the number of vectors, must
/// be a constant.
GPU_INLINE void matrix_multiply(float (*sums)[BANK_COLUMNS], const float *matrix, size_t rows,
                                const float *const *vectors, size_t tile)
{
    for (size_t column = 0; column < BANK_COLUMNS; column += SIMD_LANES) {
        simd_f32 sum[MATRIX_MAX_TILE] = {0};
        for (size_t r = 0; r < rows; r++) {
            const simd_f32 row = simd_load_once(matrix + r * BANK_COLUMNS + column);
            GPU_UNROLL
            for (size_t v = 0; v < tile; v++) {
                sum[v] = simd_mul_add(row, simd_splat(vectors[v][r]), sum[v]);
            }
        }
        GPU_UNROLL
        for (size_t v = 0; v < tile; v++) {
            simd_store(sums[v] + column, sum[v]);
        }
    }
}

/// Adds the rows to `knots` sets of taps that lie `stride` apart, with a vector of weights for
/// each.
SIMD_INLINE void add_weighted(float *half_taps, size_t stride, const float *constants,
                              const bank_rows *rows, const float *const *weights, size_t knots)
{
    const float *matrix = constants + rows->taps_at;
    const size_t count = rows->bands > 0 ? rows->half_taps : 0;
    for (size_t n = 0; n < count; n += BANK_COLUMNS, matrix += rows->bands * BANK_COLUMNS) {
        _Alignas(SIMD_BYTES) float sums[BANK_MAX_KNOTS][BANK_COLUMNS];
        matrix_multiply(sums, matrix, rows->bands, weights, knots);
        for (size_t knot = 0; knot < knots; knot++) {
            for (size_t c = 0; c < BANK_COLUMNS; c += SIMD_LANES) {
                float *to = half_taps + knot * stride + n + c;
                simd_store(to, simd_load(to) + simd_load(sums[knot] + c));
            }
        }
    }
}

static inline void add_rows(float *half_taps, const float *constants, const bank_rows *rows,
                            const float *weights)
{
    const float *own = weights + rows->first_band;
    add_weighted(half_taps, 0, constants, rows, &own, 1);
}

#endif
