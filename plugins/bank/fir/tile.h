// A tile of the general job, for kernels: one matrix of filters at a span of outputs. Its taps and
// audio pass through the group's memory in chunks; with a stride, each phase is a filter of its own
// on every stride-th sample. The span is made in passes. Where one chunk holds it all, nothing is
// loaded after the first results have left, since a load would wait until they reach the host.
#ifndef WARPFX_PLUGINS_BANK_FIR_TILE_H
#define WARPFX_PLUGINS_BANK_FIR_TILE_H

#include "plugins/bank/fir/format.h"

enum {
    FIR_ROW_QUADS = BANK_COLUMNS / 4,
    FIR_MOST_ROUNDS = FIR_LONG_PASS / FIR_THREADS,
    FIR_CHUNK_TAPS = 384,
    FIR_CHUNK_SAMPLES = FIR_LONG_PASS + FIR_CHUNK_TAPS
};

typedef struct {
    bank_quad taps[FIR_CHUNK_TAPS * FIR_ROW_QUADS];
    float audio[FIR_CHUNK_SAMPLES];
} fir_chunk;

typedef struct {
    const GPU_GLOBAL void *constants;
    const GPU_GLOBAL float *audio;
    GPU_GLOBAL float *output;
} fir_buffers;

typedef struct {
    const GPU_GLOBAL bank_quad *matrix;
    const GPU_GLOBAL float *audio;
    GPU_GLOBAL float *output;
    uint32_t filters, taps, stride, outputs;
    uint32_t output_stride; ///< From one filter's outputs to the next
} fir_tile;

/// A thread's share of a pass: `quads` of a row, at `rounds` outputs that lie FIR_THREADS apart.
/// Those two are constants, so that the sums stay in registers.
typedef struct {
    uint32_t quads, rounds;
    uint32_t first_quad, first_output;
} fir_share;

typedef struct {
    float at[BANK_COLUMNS][FIR_MOST_ROUNDS];
} fir_sums;

GPU_INLINE fir_tile fir_find_tile(const fir_buffers buffers, uint32_t number)
{
    const GPU_GLOBAL fir_plan *plan = (const GPU_GLOBAL fir_plan *)buffers.constants;
    const GPU_GLOBAL fir_section *section = (const GPU_GLOBAL fir_section *)(plan + 1);
    uint32_t first_tile = 0;
    for (; number >= section->end_tile; section++) {
        first_tile = section->end_tile;
    }
    const uint32_t matrices = (section->filters - 1) / BANK_COLUMNS + 1;
    const uint32_t filter = (number - first_tile) % matrices * BANK_COLUMNS;
    const uint32_t output = (number - first_tile) / matrices * plan->span;
    const fir_tile tile = {(const GPU_GLOBAL bank_quad *)plan +
                               (section->taps_at + filter * section->taps) / 4,
                           buffers.audio + section->audio_at + output * section->stride,
                           buffers.output + section->output_at + filter * section->outputs + output,
                           section->filters - filter,
                           section->taps,
                           section->stride,
                           min(section->outputs - output, plan->span),
                           section->outputs};
    return tile;
}

GPU_INLINE void fir_load_chunk(GPU_LOCAL fir_chunk *chunk, const fir_tile tile, uint32_t first_tap,
                               uint32_t rows)
{
    float samples[FIR_CHUNK_SAMPLES / FIR_THREADS];
    GPU_UNROLL
    for (uint32_t i = 0; i < FIR_CHUNK_SAMPLES / FIR_THREADS; i++) { // First, as it has far to come
        const uint32_t n = i * FIR_THREADS + gpu_thread();
        samples[i] = n < tile.outputs + rows - 1 ? tile.audio[first_tap + n * tile.stride] : 0;
    }
    gpu_barrier();
    GPU_UNROLL
    for (uint32_t i = 0; i < FIR_CHUNK_TAPS * FIR_ROW_QUADS / FIR_THREADS; i++) {
        const uint32_t quad = i * FIR_THREADS + gpu_thread();
        const uint32_t tap = first_tap + min(quad / FIR_ROW_QUADS, rows - 1) * tile.stride;
        chunk->taps[quad] = tile.matrix[tap * FIR_ROW_QUADS + quad % FIR_ROW_QUADS];
    }
    GPU_UNROLL
    for (uint32_t i = 0; i < FIR_CHUNK_SAMPLES / FIR_THREADS; i++) {
        chunk->audio[i * FIR_THREADS + gpu_thread()] = samples[i];
    }
    gpu_barrier();
}

GPU_INLINE void fir_add_row(fir_sums *sums, const fir_share own, const GPU_LOCAL fir_chunk *chunk,
                            uint32_t row)
{
    GPU_UNROLL
    for (uint32_t q = 0; q < own.quads; q++) {
        const bank_quad quad = chunk->taps[row * FIR_ROW_QUADS + own.first_quad + q];
        GPU_UNROLL
        for (uint32_t i = 0; i < 4 * own.rounds; i++) {
            const float sample = chunk->audio[own.first_output + i / 4 * FIR_THREADS + row];
            float *sum = &sums->at[4 * q + i % 4][i / 4];
            *sum = mul_add(quad.at[i % 4], sample, *sum);
        }
    }
}

GPU_INLINE void fir_store(const fir_sums *sums, const fir_share own, const fir_tile tile)
{
    GPU_UNROLL
    for (uint32_t column = 0; column < 4 * own.quads; column++) {
        GPU_UNROLL
        for (uint32_t round = 0; round < own.rounds; round++) {
            const uint32_t filter = 4 * own.first_quad + column;
            const uint32_t n = own.first_output + round * FIR_THREADS;
            if (filter < tile.filters && n < tile.outputs) {
                tile.output[filter * tile.output_stride + n] = sums->at[column][round];
            }
        }
    }
}

/// `pass` is FIR_SHORT_PASS or FIR_LONG_PASS, as a constant.
GPU_INLINE void fir_run_tile(GPU_LOCAL fir_chunk *chunk, const fir_tile tile, uint32_t pass)
{
    const uint32_t lanes = pass < FIR_THREADS ? pass : FIR_THREADS;
    const uint32_t quads = FIR_ROW_QUADS * lanes / FIR_THREADS;
    const bool one_chunk = (bool)(tile.stride == 1 && tile.taps <= FIR_CHUNK_TAPS);
    for (uint32_t first = 0; first < FIR_LONG_PASS && first < tile.outputs; first += pass) {
        const fir_share own = {quads, pass / lanes, gpu_thread() / lanes * quads,
                               first + gpu_thread() % lanes};
        fir_sums sums = {{{0}}};
        for (uint32_t phase = 0; phase < min(tile.stride, tile.taps); phase++) {
            for (uint32_t tap = phase; tap < tile.taps; tap += FIR_CHUNK_TAPS * tile.stride) {
                const uint32_t rows =
                    min((tile.taps - tap - 1) / tile.stride + 1, (uint32_t)FIR_CHUNK_TAPS);
                if (first == 0 || !one_chunk) {
                    fir_load_chunk(chunk, tile, tap, rows);
                }
#pragma unroll 10
                for (uint32_t row = 0; row < rows; row++) {
                    fir_add_row(&sums, own, chunk, row);
                }
            }
        }
        fir_store(&sums, own, tile);
    }
}

#endif
