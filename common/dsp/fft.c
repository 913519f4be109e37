#include "common/dsp/fft.h"

#include "common/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool fft_planes_init(fft_planes *self, uint32_t frames)
{
    const size_t count = frames / 2 + 2 * FFT_BIN_MARGIN;
    float *memory = alloc_zeroed(2 * count, sizeof(float));
    if (memory) {
        *self = (fft_planes){memory + FFT_BIN_MARGIN, memory + FFT_BIN_MARGIN + count};
    }
    return memory;
}

void fft_planes_release(fft_planes *self)
{
    free(self->re ? self->re - FFT_BIN_MARGIN : NULL);
}

bool fft_init(fft_plan *self, uint32_t max_frames)
{
    const uint32_t rows = MAX(max_frames / 2 / FFT_COLUMNS, SIMD_MAX_LANES);
    self->loops = SIMD_SELECT(fft);
    self->max_frames = max_frames;
    self->cosines = alloc_zeroed(max_frames, sizeof(float));
    self->work = alloc_zeroed(max_frames + 4 * FFT_COLUMNS, sizeof(float));
    self->row_order = alloc_zeroed(rows, sizeof(uint16_t));
    // Any library's doubles round to the same floats.
    for (uint32_t i = 0; self->cosines && i < max_frames / 4; i++) {
        const float x = (float)cos(2 * M_PI * i / max_frames);
        self->cosines[i] = self->cosines[-i & (max_frames - 1)] = x;
        self->cosines[max_frames / 2 - i] = self->cosines[max_frames / 2 + i] = -x;
    }
    return self->cosines && self->work && self->row_order &&
           fft_planes_init(&self->down, max_frames / FFT_COLUMNS) &&
           fft_planes_init(&self->bins, max_frames) &&
           fft_planes_init(&self->across, 2 * rows * FFT_COLUMNS) &&
           fft_planes_init(&self->halves, max_frames / 2);
}

void fft_release(fft_plan *self)
{
    free(self->cosines);
    free(self->work);
    free(self->row_order);
    fft_planes_release(&self->bins);
    fft_planes_release(&self->down);
    fft_planes_release(&self->across);
    fft_planes_release(&self->halves);
}

/// exp(-2 pi i step / max_frames)
static void set_factor(const fft_plan *self, fft_planes to, size_t at, uint32_t step)
{
    to.re[at] = self->cosines[step & (self->max_frames - 1)];
    to.im[at] = self->cosines[(step + self->max_frames / 4) & (self->max_frames - 1)];
}

void fft_resize(fft_plan *self, uint32_t frames)
{
    if (self->frames == frames) {
        return;
    }
    self->frames = frames;
    const uint32_t rows = frames / 2 / FFT_COLUMNS, step = self->max_frames / frames;
    memset(self->row_order, 0, SIMD_MAX_LANES * sizeof *self->row_order); // For lanes without a row
    for (uint32_t row = 0; row < rows; row++) {
        self->row_order[row] = (uint16_t)((self->row_order[row / 2] + row % 2 * rows) / 2);
        set_factor(self, self->down, row, row * (self->max_frames / rows));
        for (uint32_t column = 0; column < FFT_COLUMNS; column++) {
            set_factor(self, self->across, fft_across_at(row, column), 2 * row * column * step);
        }
    }
    for (uint32_t k = 0; k < frames / 4; k++) {
        set_factor(self, self->halves, k, k * step + self->max_frames / 4);
    }
}
