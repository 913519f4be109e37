// The general job on the CPU. A matrix costs the same however few of its columns hold a filter, so
// a few filters run one by one.
#include "common/util.h"
#include "plugins/bank/fir/job.h"
#include "plugins/bank/job/matrix.h"

enum {
    TILE = 8,   // Sums enough to hide the latency of a multiply-add
    BATCH = 64, // Outputs that are gathered, and then stored filter by filter in whole cache lines
    CHUNK_TAPS = 1024, // Of a lone filter at a time, which keeps them in the nearest cache

    // A lone filter takes a load for each multiply, and then has to sum its lanes.
    LONE_COST = 2,
    LONE_EXTRA_TAPS = 4 * SIMD_LANES
};

/// sums[i] = the sum over t of taps[t] * audio[i * stride + t]. `count` is in whole vectors, and
/// `tile`, the number of sums, must be a constant.
SIMD_INLINE void dot_products(float *sums, const float *taps, size_t count, const float *audio,
                              size_t stride, size_t tile)
{
    simd_f32 sum[TILE] = {0};
    for (size_t t = 0; t < count; t += SIMD_LANES) {
        SIMD_UNROLL
        for (size_t i = 0; i < tile; i++) {
            sum[i] = simd_mul_add(simd_load(audio + i * stride + t), simd_load(taps + t), sum[i]);
        }
    }
    SIMD_UNROLL
    for (size_t i = 0; i < tile; i++) {
        sums[i] = simd_sum(sum[i]);
    }
}

/// Adds the outputs of up to CHUNK_TAPS taps, which are in whole vectors.
static void add_chunk(const fir_section *section, const float *taps, size_t count,
                      const float *audio, float *output)
{
    const size_t stride = section->stride, outputs = section->outputs;
    float sums[TILE];
    size_t n = 0;
    for (; n + TILE <= outputs; n += TILE) {
        dot_products(sums, taps, count, audio + n * stride, stride, TILE);
        for (size_t i = 0; i < TILE; i++) {
            output[n + i] += sums[i];
        }
    }
    for (; n < outputs; n++) {
        dot_products(sums, taps, count, audio + n * stride, stride, 1);
        output[n] += sums[0];
    }
}

static void run_column(const fir_section *section, const float *column, const float *audio,
                       float *output)
{
    memset(output, 0, section->outputs * sizeof(float));
    for (size_t first = 0; first < section->taps; first += CHUNK_TAPS) {
        const size_t count = MIN(section->taps - first, CHUNK_TAPS);
        const size_t padded = round_up(count, SIMD_LANES);
        _Alignas(SIMD_BYTES) float taps[CHUNK_TAPS];
        for (size_t t = 0; t < padded; t++) {
            taps[t] = t < count ? column[(first + t) * BANK_COLUMNS] : 0;
        }
        add_chunk(section, taps, padded, audio + first, output);
    }
}

static void run_matrix(const fir_section *section, const float *matrix, size_t filters,
                       const float *audio, float *output)
{
    for (size_t first = 0; first < section->outputs; first += BATCH) {
        const size_t count = MIN(section->outputs - first, BATCH);
        _Alignas(SIMD_BYTES) float sums[BATCH][BANK_COLUMNS];
        for (size_t n = 0; n < count; n += TILE) {
            const float *windows[TILE];
            for (size_t i = 0; i < TILE; i++) {
                windows[i] = audio + (first + MIN(n + i, count - 1)) * section->stride;
            }
            matrix_multiply(sums + n, matrix, section->taps, windows, TILE);
        }
        for (size_t filter = 0; filter < filters; filter++) {
            for (size_t n = 0; n < count; n++) {
                output[filter * section->outputs + first + n] = sums[n][filter];
            }
        }
    }
}

static void run(const fir_section *section, const float *constants, const float *audio,
                float *output)
{
    audio += section->audio_at;
    for (size_t first = 0; first < section->filters; first += BANK_COLUMNS) {
        const size_t filters = MIN(section->filters - first, BANK_COLUMNS);
        const float *matrix = constants + section->taps_at + first * section->taps;
        float *outputs = output + section->output_at + first * section->outputs;
        if (filters * LONE_COST * (section->taps + LONE_EXTRA_TAPS) >
            BANK_COLUMNS * section->taps) {
            run_matrix(section, matrix, filters, audio, outputs);
            continue;
        }
        for (size_t i = 0; i < filters; i++) {
            run_column(section, matrix + i, audio, outputs + i * section->outputs);
        }
    }
}

const fir_loops SIMD_NAME(fir) = {run};
