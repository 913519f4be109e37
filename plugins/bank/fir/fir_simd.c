#include "common/util.h"
#include "plugins/bank/fir/fir.h"
#include "plugins/bank/matrix.h"

enum {
    BATCH = 64 // Outputs that are gathered, and then stored filter by filter in whole cache lines
};

static void run_matrix(const fir_section *section, const float *matrix, size_t filters,
                       const float *audio, float *output)
{
    for (size_t first = 0; first < section->outputs; first += BATCH) {
        const size_t count = MIN(section->outputs - first, BATCH);
        _Alignas(SIMD_BYTES) float sums[BATCH][BANK_COLUMNS];
        for (size_t n = 0; n < count; n += MATRIX_TILE) {
            const float *windows[MATRIX_TILE];
            for (size_t i = 0; i < MATRIX_TILE; i++) {
                windows[i] = audio + (first + MIN(n + i, count - 1)) * section->stride;
            }
            matrix_multiply(sums + n, matrix, section->taps, windows, MATRIX_TILE);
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
    for (size_t first = 0; first < section->filters; first += BANK_COLUMNS) {
        run_matrix(section, constants + section->taps_at + first * section->taps,
                   MIN(section->filters - first, BANK_COLUMNS), audio + section->audio_at,
                   output + section->output_at + first * section->outputs);
    }
}

const fir_loops SIMD_NAME(fir) = {run};
