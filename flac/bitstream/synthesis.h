// LPC synthesis: each sample is its residual plus a prediction from the samples before it. That is
// serial within a subframe, so each lane of a vector takes a subframe of its own. For *_simd.c
// files.
#ifndef WARPFX_FLAC_BITSTREAM_SYNTHESIS_H
#define WARPFX_FLAC_BITSTREAM_SYNTHESIS_H

#include "common/simd/vector.h"
#include "common/util.h"
#include "flac/md5_backlog.h"
#include "gpu/dialect.h"

enum {
    FLAC_MOST_TAPS = 32,

    /// Lanes advance by multiples of this. The room between subframes must be as large.
    FLAC_SYNTHESIS_STEP = FLAC_MOST_TAPS
};

typedef struct {
    int32_t order, shift;
    int32_t coefficients[FLAC_MOST_TAPS]; ///< Zero after the order
} flac_predictor;

/// Zigzag residuals that become samples in place. The samples before them are done.
typedef struct {
    const flac_predictor *predictor;
    int32_t *at;
    int32_t remaining;
} flac_synthesis;

/// Four rows of all lanes, from `row` on.
SIMD_INLINE void load_rows(simd_f32 x[4], const flac_synthesis *lanes, ptrdiff_t row)
{
    for (int32_t i = 0; i < 4; i++) {
        const void *quads[SIMD_LANES / 4];
        for (int32_t quad = 0; quad < SIMD_LANES / 4; quad++) {
            quads[quad] = lanes[4 * quad + i].at + row;
        }
        x[i] = simd_load_quads(quads);
    }
    simd_transpose_quads(x);
}

SIMD_INLINE void store_rows(simd_f32 x[4], const flac_synthesis *lanes, ptrdiff_t row)
{
    simd_transpose_quads(x);
    for (int32_t i = 0; i < 4; i++) {
        for (int32_t quad = 0; quad < SIMD_LANES / 4; quad++) {
            const simd_quad four = {x[i][4 * quad], x[i][4 * quad + 1], x[i][4 * quad + 2],
                                    x[i][4 * quad + 3]};
            memcpy(lanes[4 * quad + i].at + row, &four, sizeof four);
        }
    }
}

static inline simd_i32 unzigzag(simd_f32 code)
{
    return (simd_i32)((simd_u32)code >> 1) ^ -((simd_i32)code & 1);
}

/// Where predictions fit into 32 bits. The filter is in transposed form: sums[k] is what the
/// samples so far add to the prediction k samples on.
SIMD_INLINE void synthesise_in_integers(const flac_synthesis *given, int32_t rows, int32_t taps,
                                        flac_md5_backlog *backlog)
{
    flac_synthesis lanes[SIMD_LANES];
    simd_u32 weights[FLAC_MOST_TAPS], sums[FLAC_MOST_TAPS + 1] = {0};
    simd_i32 shifts;
    for (int32_t lane = 0; lane < SIMD_LANES; lane++) {
        lanes[lane] = given[lane];
        shifts[lane] = lanes[lane].predictor->shift;
        for (int32_t k = 0; k < taps; k++) {
            weights[k][lane] = (uint32_t)lanes[lane].predictor->coefficients[k];
        }
    }
    for (ptrdiff_t row = -taps; row < rows; row += 4) {
        md5_take_turn(backlog);
        simd_f32 x[4];
        load_rows(x, lanes, row);
        SIMD_UNROLL
        for (int32_t i = 0; i < 4; i++) {
            if (row >= 0) {
                x[i] =
                    (simd_f32)((simd_u32)unzigzag(x[i]) + (simd_u32)((simd_i32)sums[0] >> shifts));
            }
            SIMD_UNROLL
            for (int32_t k = 0; k < taps; k++) {
                sums[k] = sums[k + 1] + weights[k] * (simd_u32)x[i];
            }
        }
        store_rows(x, lanes, row);
    }
}

/// A filter for half the lanes, in doubles, which hold any prediction exactly. The sums lack the
/// latest sample's part, so that only one product and the rounding wait for that.
typedef struct {
    simd_f64 weights[FLAC_MOST_TAPS], sums[FLAC_MOST_TAPS], latest;
} wide_filter;

/// Takes residuals, or if it `primes` the filter, samples.
SIMD_INLINE void run_wide_filter(wide_filter *filter, simd_f64 *rows, int32_t count, int32_t taps,
                                 bool primes, flac_md5_backlog *backlog)
{
    simd_f64 sums[FLAC_MOST_TAPS], latest = filter->latest;
    SIMD_UNROLL
    for (int32_t k = 0; k < taps; k++) {
        sums[k] = k < taps - 1 ? filter->sums[k] : simd_splat_f64(0);
    }
#pragma GCC unroll 2
    for (int32_t row = 0; row < count; row++) {
        if (!primes && row % 4 == 0) {
            md5_take_turn(backlog);
        }
        if (!primes) {
            rows[row] =
                simd_floor_f64(simd_mul_add_f64(filter->weights[0], latest, sums[0] + rows[row]));
        }
        SIMD_UNROLL
        for (int32_t k = 1; k < taps; k++) {
            sums[k - 1] = simd_mul_add_f64(filter->weights[k], latest, sums[k]);
        }
        latest = rows[row];
    }
    SIMD_UNROLL
    for (int32_t k = 0; k < taps - 1; k++) {
        filter->sums[k] = sums[k];
    }
    filter->latest = latest;
}

/// Each half of the lanes runs through a step's rows on its own, so its sums stay in registers.
SIMD_INLINE void run_wide_filters(wide_filter filters[2], const flac_synthesis *lanes,
                                  ptrdiff_t first_row, int32_t taps, bool primes,
                                  flac_md5_backlog *backlog)
{
    const int32_t count = primes ? taps : FLAC_SYNTHESIS_STEP;
    simd_f64 rows[2][FLAC_SYNTHESIS_STEP];
    simd_f32 x[4];
    for (int32_t row = 0; row < count; row += 4) {
        load_rows(x, lanes, first_row + row);
        for (int32_t i = 0; i < 4; i++) {
            const simd_i32 numbers = primes ? (simd_i32)x[i] : unzigzag(x[i]);
            rows[0][row + i] = simd_widen_i32(numbers, 0);
            rows[1][row + i] = simd_widen_i32(numbers, 1);
        }
    }
    for (int32_t half = 0; half < 2; half++) {
        run_wide_filter(&filters[half], rows[half], count, taps, primes, backlog);
    }
    for (int32_t row = 0; row < count && !primes; row += 4) {
        for (int32_t i = 0; i < 4; i++) {
            x[i] = (simd_f32)simd_round_f64(rows[0][row + i], rows[1][row + i]);
        }
        store_rows(x, lanes, first_row + row);
    }
}

SIMD_INLINE void synthesise_in_doubles(const flac_synthesis *given, int32_t rows, int32_t taps,
                                       flac_md5_backlog *backlog)
{
    flac_synthesis lanes[SIMD_LANES];
    wide_filter filters[2] = {0};
    for (int32_t lane = 0; lane < SIMD_LANES; lane++) {
        lanes[lane] = given[lane];
        const double step = 1.0 / (1 << lanes[lane].predictor->shift);
        for (int32_t k = 0; k < taps; k++) {
            filters[lane / SIMD_LANES_F64].weights[k][lane % SIMD_LANES_F64] =
                lanes[lane].predictor->coefficients[k] * step;
        }
    }
    run_wide_filters(filters, lanes, -taps, taps, true, backlog);
    for (ptrdiff_t row = 0; row < rows; row += FLAC_SYNTHESIS_STEP) {
        run_wide_filters(filters, lanes, row, taps, false, backlog);
    }
}

SIMD_INLINE void synthesise_with(const flac_synthesis *lanes, int32_t rows, int32_t taps,
                                 bool is_wide, flac_md5_backlog *backlog)
{
    if (is_wide) {
        synthesise_in_doubles(lanes, rows, taps, backlog);
    } else {
        synthesise_in_integers(lanes, rows, taps, backlog);
    }
}

static void synthesise_rows(const flac_synthesis *lanes, int32_t rows, int32_t order, bool is_wide,
                            flac_md5_backlog *backlog)
{
    if (order <= 4) {
        synthesise_with(lanes, rows, 4, is_wide, backlog);
    } else if (order <= 8) {
        synthesise_with(lanes, rows, 8, is_wide, backlog);
    } else if (order <= 12) {
        synthesise_with(lanes, rows, 12, is_wide, backlog);
    } else {
        synthesise_with(lanes, rows, FLAC_MOST_TAPS, is_wide, backlog);
    }
}

/// A lane whose subframe ends takes the next one. Idle lanes repeat the first lane's work.
static void flac_synthesise(const flac_synthesis *waiting, int32_t count, bool is_wide,
                            flac_md5_backlog *backlog)
{
    flac_synthesis lanes[SIMD_LANES];
    for (int32_t busy = 0; busy > 0 || count > 0;) {
        for (; busy < SIMD_LANES && count > 0; count--) {
            lanes[busy++] = *waiting++;
        }
        int32_t rows = INT32_MAX, order = 0;
        for (int32_t lane = 0; lane < SIMD_LANES; lane++) {
            lanes[lane] = lanes[lane < busy ? lane : 0];
            rows = MIN(rows, (int32_t)round_up((size_t)lanes[lane].remaining, FLAC_SYNTHESIS_STEP));
            order = MAX(order, lanes[lane].predictor->order);
        }
        synthesise_rows(lanes, rows, order, is_wide, backlog);
        for (int32_t lane = busy - 1; lane >= 0; lane--) {
            lanes[lane].at += rows;
            lanes[lane].remaining -= rows;
            if (lanes[lane].remaining <= 0) {
                lanes[lane] = lanes[--busy];
            }
        }
    }
}

/// For the side channel of 32-bit audio. It wraps around where the stream is invalid.
static void flac_synthesise_33_bits(int64_t *samples, const int32_t *codes, int32_t length,
                                    const flac_predictor *predictor)
{
    for (int32_t i = predictor->order; i < length; i++) {
        uint64_t sum = 0;
        for (int32_t k = 0; k < predictor->order; k++) {
            sum += (uint64_t)predictor->coefficients[k] * (uint64_t)samples[i - 1 - k];
        }
        const int32_t residual = (int32_t)((uint32_t)codes[i] >> 1) ^ -(codes[i] & 1);
        samples[i] = (int64_t)((uint64_t)((int64_t)sum >> predictor->shift) + (uint64_t)residual);
    }
}

#endif
