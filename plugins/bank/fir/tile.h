// A tile of the general job, for kernels. A thread keeps the sums of 12 filters at `rounds` outputs
// in registers. Taps and audio pass through the group's memory in chunks; with a stride, each
// phase is a filter of its own on every stride-th sample.
#ifndef WARPFX_PLUGINS_BANK_FIR_TILE_H
#define WARPFX_PLUGINS_BANK_FIR_TILE_H

#include "plugins/bank/fir/job.h"

enum {
    FIR_LANES = FIR_SHORT_TILE,
    FIR_MOST_ROUNDS = FIR_LONG_TILE / FIR_LANES,
    FIR_ROW_QUADS = FIR_SECTION_FILTERS / 4,
    FIR_OWN_QUADS = FIR_ROW_QUADS / (FIR_THREADS / FIR_LANES),
    FIR_CHUNK_TAPS = 160 ///< As many as fit in 32 KB
};

/// Four floats that move in one instruction.
typedef struct __attribute__((aligned(16))) {
    float at[4];
} fir_quad;

typedef struct {
    fir_quad taps[FIR_CHUNK_TAPS][FIR_ROW_QUADS];
    float audio[FIR_LONG_TILE + FIR_CHUNK_TAPS];
} fir_chunk;

typedef struct {
    const GPU_GLOBAL void *constants;
    const GPU_GLOBAL float *audio;
    GPU_GLOBAL float *output;
} fir_buffers;

/// Loads `rows` taps from `first_tap` on, and the audio that `outputs` need from `first_output` on.
GPU_INLINE void fir_load_chunk(GPU_LOCAL fir_chunk *chunk, const fir_buffers buffers,
                               const fir_section section, uint32_t first_tap, uint32_t rows,
                               uint32_t first_output, uint32_t outputs)
{
    const uint32_t thread = gpu_thread(), matrix_quads = BANK_COLUMNS / 4;
    const GPU_GLOBAL float *audio =
        buffers.audio + section.audio_at + first_output * section.stride + first_tap;
    float samples[(FIR_LONG_TILE + FIR_CHUNK_TAPS) / FIR_THREADS + 1];
    const uint32_t most_samples = sizeof samples / sizeof(float);
    GPU_UNROLL
    for (uint32_t i = 0; i < most_samples; i++) { // It may come from the host, so ask for it first
        const uint32_t n = i * FIR_THREADS + thread;
        samples[i] = n < outputs + rows - 1 ? audio[n * section.stride] : 0;
    }

    const GPU_GLOBAL fir_quad *taps =
        (const GPU_GLOBAL fir_quad *)buffers.constants + section.taps_at / 4;
    GPU_UNROLL
    for (uint32_t i = 0; i < FIR_CHUNK_TAPS * FIR_ROW_QUADS / FIR_THREADS; i++) {
        const uint32_t row = (i * FIR_THREADS + thread) / FIR_ROW_QUADS;
        const uint32_t quad = (i * FIR_THREADS + thread) % FIR_ROW_QUADS;
        const uint32_t tap = quad / matrix_quads * section.taps + first_tap + row * section.stride;
        if (row < rows && 4 * quad < section.filters) {
            chunk->taps[row][quad] = taps[tap * matrix_quads + quad % matrix_quads];
        }
    }

    GPU_UNROLL
    for (uint32_t i = 0; i < most_samples; i++) {
        if (i * FIR_THREADS + thread < FIR_LONG_TILE + FIR_CHUNK_TAPS) {
            chunk->audio[i * FIR_THREADS + thread] = samples[i];
        }
    }
}

typedef struct {
    float at[4 * FIR_OWN_QUADS][FIR_MOST_ROUNDS];
} fir_sums;

GPU_INLINE void fir_add_row(fir_sums *sums, const GPU_LOCAL fir_quad *taps,
                            const GPU_LOCAL float *audio, uint32_t rounds)
{
    GPU_UNROLL
    for (uint32_t q = 0; q < FIR_OWN_QUADS; q++) {
        const fir_quad quad = taps[q];
        GPU_UNROLL
        for (uint32_t i = 0; i < 4 * FIR_MOST_ROUNDS; i++) {
            const uint32_t filter = 4 * q + i % 4, round = i / 4;
            if (round < rounds) {
                sums->at[filter][round] =
                    mul_add(quad.at[i % 4], audio[round * FIR_LANES], sums->at[filter][round]);
            }
        }
    }
}

GPU_INLINE void fir_run_tile(GPU_LOCAL fir_chunk *chunk, const fir_buffers buffers,
                             const fir_section section, uint32_t first_output, uint32_t rounds)
{
    const uint32_t lane = gpu_thread() % FIR_LANES;
    const uint32_t first_quad = gpu_thread() / FIR_LANES * FIR_OWN_QUADS;
    const uint32_t outputs = min(section.outputs - first_output, rounds * FIR_LANES);
    fir_sums sums = {{{0}}};
    for (uint32_t phase = 0; phase < min(section.stride, section.taps); phase++) {
        for (uint32_t tap = phase; tap < section.taps; tap += FIR_CHUNK_TAPS * section.stride) {
            const uint32_t rows =
                min((section.taps - tap - 1) / section.stride + 1, (uint32_t)FIR_CHUNK_TAPS);
            gpu_barrier();
            fir_load_chunk(chunk, buffers, section, tap, rows, first_output, outputs);
            gpu_barrier();
            const uint32_t own_rows = 4 * first_quad < section.filters ? rows : 0;
#pragma unroll 4
            for (uint32_t row = 0; row < own_rows; row++) {
                fir_add_row(&sums, chunk->taps[row] + first_quad, chunk->audio + row + lane,
                            rounds);
            }
        }
    }

    GPU_GLOBAL float *output = buffers.output + section.output_at + first_output;
    GPU_UNROLL
    for (uint32_t own = 0; own < 4 * FIR_OWN_QUADS; own++) {
        const uint32_t filter = 4 * first_quad + own;
        GPU_UNROLL
        for (uint32_t round = 0; round < FIR_MOST_ROUNDS; round++) {
            const uint32_t n = round * FIR_LANES + lane;
            if (round < rounds && filter < section.filters && n < outputs) {
                output[filter * section.outputs + n] = sums.at[own][round];
            }
        }
    }
}

/// One of `groups` groups does every groups-th tile. `tile_outputs` must be a constant.
GPU_INLINE void fir_run_tiles(GPU_LOCAL fir_chunk *chunk, const fir_buffers buffers, uint32_t group,
                              uint32_t groups, uint32_t tile_outputs)
{
    const GPU_GLOBAL fir_plan *plan = (const GPU_GLOBAL fir_plan *)buffers.constants;
    const GPU_GLOBAL fir_section *section = (const GPU_GLOBAL fir_section *)(plan + 1);
    uint32_t first_tile = 0;
    for (uint32_t tile = group; tile < plan->tiles; tile += groups) {
        for (; tile >= section->end_tile; section++) {
            first_tile = section->end_tile;
        }
        fir_run_tile(chunk, buffers, *section, (tile - first_tile) * tile_outputs,
                     tile_outputs / FIR_LANES);
    }
}

#endif
