// The true residual, in the samples' own order and in zigzag form: 0, -1, 1, -2 become the
// 0, 1, 2, 3 that Rice codes take. For *_simd.c files.
#ifndef WARPFX_FLAC_BITSTREAM_RESIDUAL_H
#define WARPFX_FLAC_BITSTREAM_RESIDUAL_H

#include "common/simd/vector.h"
#include "flac/bitstream/writer.h"
#include "flac/md5_backlog.h"

#include <stdlib.h>

enum {
    RESIDUAL_VECTORS = 8 ///< At a time, to hide the latency of a multiplication
};

_Static_assert(FLAC_MAX_BLOCK % (RESIDUAL_VECTORS * SIMD_LANES) == 0,
               "the last step fits the arrays");

static inline void flac_put_zigzag(uint32_t *to, simd_i32 residual)
{
    const simd_u32 code = (simd_u32)residual << 1 ^ (simd_u32)(residual >> 31);
    memcpy(to, &code, sizeof code);
}

/// Doubles hold a prediction from any 33-bit samples exactly. A residual that has no code, being
/// 2^31 or more either way, becomes FLAC_NO_CODE.
static inline void flac_residual_in_doubles(flac_writer *space, flac_sources from,
                                            const flac_subframe *subframe)
{
    const int32_t length = subframe->length, order = subframe->order;
    double *restrict x = space->doubles + FLAC_HISTORY_ROOM;
    const double scale = (double)fast_power_of_two(-subframe->wasted_bits);
    for (int32_t i = 0; i < length; i++) {
        const int32_t a = from.a[i], b = from.b[i];
        x[i] = (from.signal == FLAC_SIGNAL_SIDE ? (double)a - b : flac_mid(a, b)) * scale;
    }
    double taps[FLAC_MAX_ORDER];
    for (int32_t k = 0; k < order; k++) {
        taps[k] = (double)flac_tap(subframe, k);
    }
    const double bias = (double)flac_floor_bias(subframe);
    for (int32_t start = 0; start < length; start += RESIDUAL_VECTORS * SIMD_LANES_F64) {
        md5_take_turn(&space->backlog);
        simd_f64 sums[RESIDUAL_VECTORS];
        for (int32_t v = 0; v < RESIDUAL_VECTORS; v++) {
            sums[v] = simd_load_f64(x + start + v * SIMD_LANES_F64) + bias;
        }
        for (ptrdiff_t k = 0; k < order; k++) {
            for (int32_t v = 0; v < RESIDUAL_VECTORS; v++) {
                const simd_f64 past = simd_load_f64(x + start + v * SIMD_LANES_F64 - 1 - k);
                sums[v] = simd_mul_add_f64(simd_splat_f64(taps[k]), past, sums[v]);
            }
        }
        for (int32_t v = 0; v < RESIDUAL_VECTORS; v += 2) {
            flac_put_zigzag(space->zigzag + start + v * SIMD_LANES_F64,
                            simd_round_f64(sums[v], sums[v + 1]));
        }
    }
}

/// Twice as fast, where predictions fit into 32 bits.
static inline void flac_residual_in_integers(flac_writer *space, flac_sources from,
                                             const flac_subframe *subframe)
{
    const int32_t length = subframe->length, order = subframe->order;
    const int32_t wasted_bits = subframe->wasted_bits, shift = subframe->shift;
    int32_t *restrict x = space->integers + FLAC_HISTORY_ROOM;
    for (int32_t i = 0; i < length; i++) {
        x[i] = (int32_t)flac_derive(from.signal, from.a[i], from.b[i]) >> wasted_bits;
    }
    uint32_t taps[FLAC_MAX_ORDER];
    for (int32_t k = 0; k < order; k++) {
        taps[k] = (uint32_t)subframe->coefficients[k];
    }
    for (int32_t start = 0; start < length; start += RESIDUAL_VECTORS * SIMD_LANES) {
        md5_take_turn(&space->backlog);
        simd_u32 sums[RESIDUAL_VECTORS] = {0};
        simd_u32 samples;
        for (ptrdiff_t k = 0; k < order; k++) {
            for (int32_t v = 0; v < RESIDUAL_VECTORS; v++) {
                memcpy(&samples, x + start + v * SIMD_LANES - 1 - k, sizeof samples);
                sums[v] += samples * taps[k];
            }
        }
        for (int32_t v = 0; v < RESIDUAL_VECTORS; v++) {
            memcpy(&samples, x + start + v * SIMD_LANES, sizeof samples);
            flac_put_zigzag(space->zigzag + start + v * SIMD_LANES,
                            (simd_i32)(samples - (simd_u32)((simd_i32)sums[v] >> shift)));
        }
    }
}

/// Fills space->zigzag; the warm-up's part means nothing, nor does what follows the end.
static inline void flac_find_residual(flac_writer *space, flac_sources from,
                                      const flac_subframe *subframe)
{
    int64_t gain = 1;
    for (int32_t k = 0; k < subframe->order; k++) {
        gain += abs(subframe->coefficients[k]);
    }
    const int32_t source_bits = subframe->sample_bits + subframe->wasted_bits;
    if (source_bits <= 32 && gain << (subframe->sample_bits - 1) <= INT32_MAX) {
        flac_residual_in_integers(space, from, subframe);
    } else {
        flac_residual_in_doubles(space, from, subframe);
    }
}

#endif
