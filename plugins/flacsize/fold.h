// The writer's residual, in the samples' own order and folded into the unsigned numbers that Rice
// codes. For *_simd.c files.
#ifndef WARPFX_PLUGINS_FLACSIZE_FOLD_H
#define WARPFX_PLUGINS_FLACSIZE_FOLD_H

#include "common/util.h"
#include "plugins/flacsize/pcm.h"
#include "plugins/flacsize/residual_math.h"

#include <stdlib.h>

enum {
    FOLD_VECTORS = 8, ///< At a time, to hide the latency of a multiplication
    FOLD_STEP = FOLD_VECTORS * SIMD_LANES,
    FOLD_LEAD = 32 ///< Zeros before a signal: no fewer than the order, and whole cache lines
};

/// A subframe and the channels that its signal comes from.
typedef struct {
    const flac_subframe *subframe;
    const int32_t *a, *b;
} flac_coded;

// NOLINTBEGIN(clang-analyzer-core.*): it can't see that the loops over a subframe have one length

static inline int64_t flac_coded_sample(flac_coded signal, int32_t i)
{
    const int64_t whole = signal.subframe->signal == FLAC_SIGNAL_SIDE
                              ? (int64_t)signal.a[i] - signal.b[i]
                              : flac_mid(signal.a[i], signal.b[i]);
    return whole >> signal.subframe->wasted_bits;
}

static inline void flac_fold_in_doubles(uint32_t *folded, flac_coded signal)
{
    typedef int32_t narrow __attribute__((vector_size(SIMD_BYTES / 2)));
    typedef uint32_t narrow_unsigned __attribute__((vector_size(SIMD_BYTES / 2)));
    const flac_subframe subframe = *signal.subframe;
    _Alignas(CACHE_LINE_BYTES) double padded[FOLD_LEAD + FLAC_MAX_BLOCK + FOLD_STEP];
    double *x = padded + FOLD_LEAD;
    memset(padded, 0, FOLD_LEAD * sizeof *x);
    memset(x + subframe.length, 0, FOLD_STEP * sizeof *x);
    flac_derive_signal(x, signal.a, signal.b, subframe.length, subframe.signal,
                       subframe.wasted_bits);
    double taps[FLAC_MAX_ORDER];
    for (int32_t k = 0; k < subframe.order; k++) {
        taps[k] = flac_tap(&subframe, k);
    }
    for (int32_t start = 0; start < subframe.length; start += FOLD_VECTORS * SIMD_LANES_F64) {
        simd_f64 sums[FOLD_VECTORS];
        for (int32_t v = 0; v < FOLD_VECTORS; v++) {
            sums[v] =
                simd_load_f64(x + start + v * SIMD_LANES_F64) + flac_floor_bias(subframe.shift);
        }
        for (int32_t k = 0; k < subframe.order; k++) {
            for (int32_t v = 0; v < FOLD_VECTORS; v++) {
                const simd_f64 past = simd_load_f64(x + start + v * SIMD_LANES_F64 - 1 - k);
                sums[v] = simd_mul_add_f64(simd_splat_f64(taps[k]), past, sums[v]);
            }
        }
        for (int32_t v = 0; v < FOLD_VECTORS; v++) { // rounding leaves the integer in the low bits
            const narrow residual = __builtin_convertvector((simd_i64)(sums[v] + 0x1.8p52), narrow);
            const narrow_unsigned code =
                (narrow_unsigned)residual << 1 ^ (narrow_unsigned)(residual >> 31);
            memcpy(folded + start + v * SIMD_LANES_F64, &code, sizeof code);
        }
    }
}

/// Twice as fast, where predictions fit into 32 bits.
static inline void flac_fold_in_integers(uint32_t *folded, flac_coded signal)
{
    const flac_subframe subframe = *signal.subframe;
    _Alignas(CACHE_LINE_BYTES) int32_t padded[FOLD_LEAD + FLAC_MAX_BLOCK + FOLD_STEP];
    int32_t *x = padded + FOLD_LEAD;
    memset(padded, 0, FOLD_LEAD * sizeof *x);
    memset(x + subframe.length, 0, FOLD_STEP * sizeof *x);
    for (int32_t i = 0; i < subframe.length; i++) {
        const int32_t a = signal.a[i], b = signal.b[i];
        x[i] =
            (subframe.signal == FLAC_SIGNAL_SIDE ? a - b : flac_mid(a, b)) >> subframe.wasted_bits;
    }
    for (int32_t start = 0; start < subframe.length; start += FOLD_STEP) {
        simd_i32 sums[FOLD_VECTORS] = {0};
        simd_i32 samples;
        for (int32_t k = 0; k < subframe.order; k++) {
            for (int32_t v = 0; v < FOLD_VECTORS; v++) {
                memcpy(&samples, x + start + v * SIMD_LANES - 1 - k, sizeof samples);
                sums[v] += samples * (int32_t)subframe.coefficients[k];
            }
        }
        for (int32_t v = 0; v < FOLD_VECTORS; v++) {
            memcpy(&samples, x + start + v * SIMD_LANES, sizeof samples);
            const simd_i32 residual = samples - (sums[v] >> subframe.shift);
            const simd_u32 code = (simd_u32)residual << 1 ^ (simd_u32)(residual >> 31);
            memcpy(folded + start + v * SIMD_LANES, &code, sizeof code);
        }
    }
}

// NOLINTEND(clang-analyzer-core.*)

/// Fills `folded` up to a whole FOLD_STEP; the warm-up's part means nothing.
static inline void flac_fold_residual(uint32_t *folded, flac_coded signal)
{
    int64_t gain = 1;
    for (int32_t k = 0; k < signal.subframe->order; k++) {
        gain += abs(signal.subframe->coefficients[k]);
    }
    const int32_t source_bits = signal.subframe->sample_bits + signal.subframe->wasted_bits;
    if (source_bits <= 32 && gain << (signal.subframe->sample_bits - 1) <= INT32_MAX) {
        flac_fold_in_integers(folded, signal);
    } else {
        flac_fold_in_doubles(folded, signal);
    }
}

#endif
