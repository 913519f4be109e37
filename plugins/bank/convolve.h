// A symmetric filter, for *_simd.c files. The two samples that share a tap are added before they
// are multiplied. Which loop is fastest depends on how many vectors the output fills.
#ifndef WARPFX_PLUGINS_BANK_CONVOLVE_H
#define WARPFX_PLUGINS_BANK_CONVOLVE_H

#include "plugins/bank/matrix.h"

enum {
    WIDE_TILE = SIMD_LANES == 16 ? 8 : 4, // Vectors of output; each takes three registers
    SWEPT_TAPS = 4,                       // So does each of these
    LEAST_SWEPT = 8                       // Vectors of output that hide the latency of a sweep
};

/// Taps that lie a vector apart meet the same audio in neighbouring output vectors. So the audio
/// slides through registers, and two loads feed several multiply-adds. `rising` holds consecutive
/// vectors and moves on by one, and `falling` moves back by one. Their number must be a constant.
typedef struct {
    simd_f32 rising[WIDE_TILE], falling[WIDE_TILE];
} sliding_audio;

/// `last` is the new end of `rising`, and `first` the new start of `falling`.
GPU_INLINE void slide(sliding_audio *audio, size_t vectors, const float *last, const float *first)
{
    GPU_UNROLL
    for (size_t v = 1; v < vectors; v++) {
        audio->rising[v - 1] = audio->rising[v];
        audio->falling[vectors - v] = audio->falling[vectors - v - 1];
    }
    audio->rising[vectors - 1] = simd_load(last);
    audio->falling[0] = simd_load(first);
}

GPU_INLINE void add_tap(simd_f32 *sum, sliding_audio *audio, const float *centre,
                        const float *half_taps, size_t n, size_t tile)
{
    slide(audio, tile, centre + n + (tile - 1) * SIMD_LANES, centre - n);
    GPU_UNROLL
    for (size_t v = 0; v < tile; v++) {
        const simd_f32 both = audio->rising[v] + audio->falling[v];
        sum[v] = simd_mul_add(both, simd_splat(half_taps[n]), sum[v]);
    }
}

/// `tile` vectors of a symmetric filter's output, the first of them centred on `centre`. Their sums
/// stay in registers while the taps pass.
GPU_INLINE void convolve_wide(float *out, const float *centre, const float *half_taps, size_t count,
                              size_t tile)
{
    simd_f32 sum[WIDE_TILE], spare[WIDE_TILE] = {0};
    const bool taking_turns = tile < WIDE_TILE; // Few sums would each wait for the last result
    GPU_UNROLL
    for (size_t v = 0; v < tile; v++) {
        sum[v] = simd_load(centre + v * SIMD_LANES) * half_taps[0];
    }
    for (size_t phase = 1; phase <= SIMD_LANES && phase < count; phase++) {
        sliding_audio audio;
        GPU_UNROLL
        for (size_t v = 1; v < tile; v++) {
            audio.rising[v] = simd_load(centre + phase + (v - 1) * SIMD_LANES);
            audio.falling[v - 1] = simd_load(centre - phase + v * SIMD_LANES);
        }
#pragma GCC unroll 2
        for (size_t n = phase; n < count; n += SIMD_LANES) {
            add_tap(sum, &audio, centre, half_taps, n, tile);
            GPU_UNROLL
            for (size_t v = 0; v < tile && taking_turns; v++) {
                const simd_f32 newest = sum[v];
                sum[v] = spare[v];
                spare[v] = newest;
            }
        }
    }
    GPU_UNROLL
    for (size_t v = 0; v < tile; v++) {
        simd_store(out + v * SIMD_LANES, taking_turns ? sum[v] + spare[v] : sum[v]);
    }
}

/// Adds `taps` taps, a vector apart from tap `n` on, to all of the output; `taps` must be a
/// constant. They stay in registers while the sums pass.
GPU_INLINE void sweep(float *restrict out, size_t samples, const float *centre,
                      const float *half_taps, size_t n, size_t taps)
{
    sliding_audio audio;
    GPU_UNROLL
    for (size_t t = 1; t < taps; t++) {
        audio.rising[t] = simd_load(centre + n + (t - 1) * SIMD_LANES);
        audio.falling[t - 1] = simd_load(centre - n - t * SIMD_LANES);
    }
    for (size_t first = 0; first < samples; first += SWEPT_TAPS * SIMD_LANES) {
        GPU_UNROLL // After so many slides, each vector is back in its register
            for (size_t v = 0; v < SWEPT_TAPS; v++)
        {
            const size_t i = first + v * SIMD_LANES;
            slide(&audio, taps, centre + i + n + (taps - 1) * SIMD_LANES, centre + i - n);
            simd_f32 sum = simd_load(out + i);
            GPU_UNROLL
            for (size_t t = 0; t < taps; t++) {
                const simd_f32 both = audio.rising[t] + audio.falling[t];
                sum = simd_mul_add(both, simd_splat(half_taps[n + t * SIMD_LANES]), sum);
            }
            simd_store(out + i, sum);
        }
    }
}

/// With 16 registers, a tile is too small to hide the latency of a multiply-add.
static inline void convolve_by_sweeps(float *restrict out, size_t samples, const float *centre,
                                      const float *half_taps, size_t count)
{
    for (size_t i = 0; i < samples; i += SIMD_LANES) {
        simd_store(out + i, simd_load(centre + i) * half_taps[0]);
    }
    for (size_t phase = 1; phase <= SIMD_LANES; phase++) {
        size_t n = phase;
        for (; n + (SWEPT_TAPS - 1) * SIMD_LANES < count; n += SWEPT_TAPS * SIMD_LANES) {
            sweep(out, samples, centre, half_taps, n, SWEPT_TAPS);
        }
        if (n + 2 * SIMD_LANES < count) {
            sweep(out, samples, centre, half_taps, n, 3);
        } else if (n + SIMD_LANES < count) {
            sweep(out, samples, centre, half_taps, n, 2);
        } else if (n < count) {
            sweep(out, samples, centre, half_taps, n, 1);
        }
    }
}

/// The whole filter, with a zero in front to fill the last vector.
static inline void mirror(float *restrict taps, const float *restrict half_taps, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        taps[count - 1 - n] = half_taps[n + 1];
    }
    taps[0] = 0;
    memcpy(taps + count, half_taps, count * sizeof(float));
}

/// `samples` is a power of two, and `audio` starts `count` samples before the first.
static inline void convolve(float *out, size_t samples, const float *audio, const float *half_taps,
                            size_t count)
{
    if (WIDE_TILE < LEAST_SWEPT && samples >= LEAST_SWEPT * SIMD_LANES) {
        convolve_by_sweeps(out, samples, audio + count, half_taps, count);
    } else if (samples >= WIDE_TILE * SIMD_LANES) {
        for (size_t i = 0; i < samples; i += WIDE_TILE * SIMD_LANES) {
            convolve_wide(out + i, audio + count + i, half_taps, count, WIDE_TILE);
        }
    } else if (samples == 4 * SIMD_LANES) {
        convolve_wide(out, audio + count, half_taps, count, 4);
    } else if (samples == 2 * SIMD_LANES) {
        convolve_wide(out, audio + count, half_taps, count, 2);
    } else { // Too few samples to fill vectors, so the lanes hold taps
        _Alignas(SIMD_BYTES) float taps[2 * BANK_MAX_HALF_TAPS];
        mirror(taps, half_taps, count);
        for (size_t i = 0; i + MATRIX_TILE <= samples; i += MATRIX_TILE) {
            dot_products(out + i, taps, 2 * count, audio + i, 1, MATRIX_TILE);
        }
        if (samples == MATRIX_TILE / 2) {
            dot_products(out, taps, 2 * count, audio, 1, MATRIX_TILE / 2);
        }
        for (size_t i = 0; i < samples % (MATRIX_TILE / 2); i++) {
            dot_products(out + i, taps, 2 * count, audio + i, 1, 1);
        }
    }
}

#endif
