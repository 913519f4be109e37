// Symmetric filters in direct form, for *_simd.c files. The two samples that share a tap are added
// before they are multiplied.
#ifndef WARPFX_PLUGINS_BANK_JOB_CONVOLVE_H
#define WARPFX_PLUGINS_BANK_JOB_CONVOLVE_H

#include "common/simd/vector.h"
#include "common/util.h"
#include "plugins/bank/job/job.h"

enum {
    CONVOLVE_TILE = 4, ///< Sums that fit in 16 registers
    CONVOLVE_RUN = 32, ///< A step's samples at the lowest tier, but for Full
    CONVOLVE_VECTORS = MIN(CONVOLVE_RUN / SIMD_LANES, CONVOLVE_TILE)
};

/// A run of samples through one filter, or along the spline through three.
typedef struct {
    const float *later;   ///< The first sample, and those after it
    const float *earlier; ///< The first sample too, within a copy that runs backward
    const float *half_taps[BANK_TICK_KNOTS]; ///< Padded with zeros; the first tap is halved
    const float *shares; ///< BANK_SPLINE_SHARE() at each sample, and at the run's end
    size_t count, samples;
    float *out;
} convolution;

/// Copies a filter's audio, which starts at its first sample, to where convolve() reads it.
static inline convolution begin_convolution(bank_cpu *cpu, const bank_filter *filter,
                                            const float *audio, size_t samples, float *out)
{
    const size_t length = samples + filter->half_taps;
    float *restrict later = cpu->both_ways[0], *restrict earlier = cpu->both_ways[1];
    memcpy(later, audio, length * sizeof(float));
    for (size_t i = 0; i < length; i++) {
        earlier[i] = *(audio + samples - 1 - i);
    }
    return (convolution){later, earlier + samples - 1, .count = filter->half_taps,
                         .samples = samples, .out = out};
}

GPU_INLINE float blend_sums(const simd_f32 *sums, const convolution *run, size_t at, size_t filters)
{
    if (filters == 1) {
        return simd_sum(sums[0]);
    }
    const simd_f32 rest = simd_mul_add(sums[2] - sums[1], simd_splat(run->shares[at]), sums[1]);
    return simd_sum(
        simd_mul_add(sums[0] - sums[1], simd_splat(run->shares[run->samples - at]), rest));
}

/// A tile has `rows` of samples that lie a vector apart, with `width` neighbours in each. Each row
/// meets the audio that the next one met a vector of taps before, so the compiler keeps that in
/// registers. The last three arguments must be constants.
GPU_INLINE void convolve_tiles(const convolution *run, size_t filters, size_t rows, size_t width)
{
    for (size_t done = 0; done < run->samples / rows; done += width) {
        const size_t first = done / SIMD_LANES * SIMD_LANES * rows + done % SIMD_LANES;
        const float *later = run->later + first, *earlier = run->earlier - first;
        simd_f32 sums[CONVOLVE_TILE][BANK_TICK_KNOTS] = {0};
        for (size_t tap = 0; tap < run->count; tap += SIMD_LANES) {
            simd_f32 taps[BANK_TICK_KNOTS];
            GPU_UNROLL
            for (size_t k = 0; k < filters; k++) {
                taps[k] = simd_load_once(run->half_taps[k] + tap);
            }
            GPU_UNROLL
            for (size_t i = 0; i < rows * width; i++) {
                const size_t at = i / width * SIMD_LANES + i % width;
                const simd_f32 both = simd_load(later + tap + at) + simd_load(earlier + tap - at);
                GPU_UNROLL
                for (size_t k = 0; k < filters; k++) {
                    sums[i][k] = simd_mul_add(both, taps[k], sums[i][k]);
                }
            }
        }
        GPU_UNROLL
        for (size_t i = 0; i < rows * width; i++) {
            const size_t at = first + i / width * SIMD_LANES + i % width;
            run->out[at] = blend_sums(sums[i], run, at, filters);
        }
    }
}

/// The lanes hold taps, and the samples are a power of two. `filters` is 1 or BANK_TICK_KNOTS, as a
/// constant.
GPU_INLINE void convolve(const convolution *run, size_t filters)
{
    // Three filters leave no room for the audio in 16 registers.
    const bool has_registers = filters == 1 || SIMD_BYTES == 64;
    if (has_registers && run->samples >= CONVOLVE_TILE * SIMD_LANES) {
        convolve_tiles(run, filters, CONVOLVE_TILE, 1);
    } else if (has_registers && run->samples == 2 * SIMD_LANES) {
        convolve_tiles(run, filters, 2, CONVOLVE_TILE / 2);
    } else if (run->samples >= CONVOLVE_TILE) {
        convolve_tiles(run, filters, 1, CONVOLVE_TILE);
    } else {
        convolve_tiles(run, filters, 1, 1);
    }
}

/// Adds `count` taps, a constant, that lie a vector apart and so meet the same vectors of audio.
/// Their own sum needn't wait for the others.
SIMD_INLINE void add_taps(simd_f32 *sums, const float *audio, const float *half_taps, size_t first,
                          size_t count)
{
    simd_f32 own[CONVOLVE_VECTORS];
    SIMD_UNROLL
    for (size_t i = 0; i < count; i++) {
        const size_t at = first + i * SIMD_LANES;
        const simd_f32 tap = simd_splat(half_taps[at]);
        SIMD_UNROLL
        for (size_t v = 0; v < CONVOLVE_VECTORS; v++) {
            const float *centre = audio + v * SIMD_LANES;
            const simd_f32 both = simd_load(centre + at) + simd_load(centre - at);
            own[v] = i > 0 ? simd_mul_add(both, tap, own[v]) : both * tap;
        }
    }
    SIMD_UNROLL
    for (size_t v = 0; v < CONVOLVE_VECTORS; v++) {
        sums[v] += own[v];
    }
}

/// CONVOLVE_RUN samples through one filter, whose first tap is halved. The lanes hold samples.
SIMD_INLINE void convolve_run(float *out, const float *audio, const float *half_taps, size_t count)
{
    const size_t group = SIMD_BYTES < 64 ? 6 : 2; // The fastest, as measured
    for (size_t done = 0; done < CONVOLVE_RUN; done += CONVOLVE_VECTORS * SIMD_LANES) {
        simd_f32 sums[CONVOLVE_VECTORS] = {0};
        for (size_t phase = 0; phase < SIMD_LANES; phase++) {
            size_t tap = phase;
            for (; tap + (group - 1) * SIMD_LANES < count; tap += group * SIMD_LANES) {
                add_taps(sums, audio + done, half_taps, tap, group);
            }
            for (; tap < count; tap += SIMD_LANES) {
                add_taps(sums, audio + done, half_taps, tap, 1);
            }
        }
        memcpy(out + done, sums, sizeof sums);
    }
}

#endif
