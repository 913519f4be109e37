// The oscillator job on the CPU, as a non-uniform Fourier transform. Each oscillator adds five
// points of a quartic B-spline to a fine frequency grid, and one inverse FFT sounds them all. The
// spline multiplies the signal by sinc^5, which the window undoes. So an oscillator costs the same
// however long the frame is.
#include "plugins/resynth/job.h"

#include "common/simd/vector.h"
#include "common/util.h"

enum {
    BATCH = 16, // Oscillators that are prepared together; the same with every instruction set
    SPLINE_REACH = RESYNTH_SPLINE_TAPS / 2
};

typedef struct {
    float amplitude[4][BATCH];
    uint32_t phase[BATCH], step[BATCH], detune_phase[BATCH], detune_step[BATCH];
} oscillator_batch;

/// The batch in one voice. Loads limit the speed of spreading it, so it is packed in quads.
typedef struct {
    float amplitude[BATCH][4];
    float taps[BATCH][4], last_tap[BATCH];
    uint32_t cell[BATCH]; ///< That of the first tap
} spline_batch;

/// Neighbouring oscillators add to the same cells and would wait for each other's stores, so a
/// batch takes every `stride`th one.
static void gather(oscillator_batch *batch, const resynth_oscillator *oscillators, uint32_t count,
                   uint32_t stride)
{
    static const resynth_oscillator silent = {0};
    for (uint32_t i = 0; i < BATCH; i++) {
        const resynth_oscillator *from = i * stride < count ? &oscillators[i * stride] : &silent;
        for (uint32_t part = 0; part < 4; part++) {
            batch->amplitude[part][i] = from->amplitude[part];
        }
        batch->phase[i] = from->phase;
        batch->step[i] = from->step;
        batch->detune_phase[i] = from->detune_phase;
        batch->detune_step[i] = from->detune_step;
    }
}

/// Turns each oscillator to its phase in this voice, and finds its cell and its taps.
static void place(spline_batch *restrict splines, const oscillator_batch *restrict batch,
                  resynth_job_voice voice, int cell_bits)
{
    for (uint32_t i = 0; i < BATCH; i++) {
        const uint32_t phase =
            resynth_detuned(batch->phase[i] + voice.phase, batch->detune_phase[i], voice.detune);
        const uint32_t step = resynth_detuned(batch->step[i], batch->detune_step[i], voice.detune);
        const float cos = resynth_cos(phase), sin = resynth_sin(phase);
        for (uint32_t part = 0; part < 4; part += 2) {
            const float gain = part ? voice.right : voice.left;
            const float re = batch->amplitude[part][i], im = batch->amplitude[part + 1][i];
            splines->amplitude[i][part] = gain * mul_add(re, cos, -im * sin);
            splines->amplitude[i][part + 1] = gain * mul_add(re, sin, im * cos);
        }
        splines->cell[i] = (step + (0x80000000U >> cell_bits)) >> (32 - cell_bits);

        const float x = (float)(int32_t)(step << cell_bits) * 0x1p-32F, square = x * x;
        const float below = (0.5F - x) * (0.5F - x), above = (0.5F + x) * (0.5F + x);
        const float even = mul_add(square, mul_add(square, -1.0F / 6, 0.25F), 19.0F / 96);
        const float odd = x * mul_add(square, -1.0F / 6, 11.0F / 24);
        splines->taps[i][0] = below * below * (1.0F / 24);
        splines->taps[i][1] = even - odd;
        splines->taps[i][2] = mul_add(square, mul_add(square, 0.25F, -0.625F), 115.0F / 192);
        splines->taps[i][3] = even + odd;
        splines->last_tap[i] = above * above * (1.0F / 24);
    }
}

static void spread(quad *restrict grid, const spline_batch *restrict splines)
{
    // As a loop, this makes GCC 12 miss the stores to the grid and drop the call of fill_grid.
    GPU_UNROLL
    for (uint32_t i = 0; i < BATCH; i++) {
        quad amplitude, *cells = grid + splines->cell[i];
        memcpy(&amplitude, splines->amplitude[i], sizeof amplitude);
        for (uint32_t tap = 0; tap < 4; tap += SIMD_LANES / 4) {
            float *to = (float *)(cells + tap);
            simd_store(to, simd_load(to) + simd_quad_multiples(amplitude, &splines->taps[i][tap]));
        }
        cells[4] += amplitude * splines->last_tap[i];
    }
}

static void fill_grid(quad *grid, int cell_bits, const resynth_job *job, resynth_job_layer layer)
{
    const resynth_oscillator *oscillators =
        (const void *)((const char *)job + resynth_oscillators_offset(job->shape.hop_frames));
    const uint32_t stride = (layer.end - layer.first + BATCH - 1) / BATCH;
    for (uint32_t first = layer.first; first < layer.first + stride; first++) {
        oscillator_batch batch;
        gather(&batch, oscillators + first, layer.end - first, stride);
        for (uint32_t v = 0; v < job->shape.voice_count; v++) {
            spline_batch splines;
            place(&splines, &batch, job->voices[v], cell_bits);
            spread(grid, &splines);
        }
    }
}

/// Leaves the spectrum of 2 * (left + i * right), and an empty grid.
static void fold_grid(float *spectrum, quad *grid, uint32_t cells)
{
    quad *circle = grid + SPLINE_REACH;
    for (uint32_t i = 0; i < SPLINE_REACH; i++) {
        circle[i] += circle[cells + i];
        grid[cells + i] += grid[i];
    }
    for (uint32_t k = 0; k <= cells / 2; k++) {
        const uint32_t mirror = -k & (cells - 1);
        const quad other = quad_pack_channels(circle[mirror]);
        quad_store_halves(spectrum + 2 * k, spectrum + 2 * mirror,
                          quad_pack_channels(circle[k]) +
                              __builtin_shufflevector(other, other, 2, 3, 0, 1));
    }
    memset(grid, 0, (cells + RESYNTH_SPLINE_TAPS) * sizeof *grid);
}

/// Adds the frames from time `start` on, for one hop.
static void add_windowed(float *restrict frame, const float *restrict signal,
                         const float *restrict window, int32_t start, int32_t hop_frames)
{
    const float radians = (float)M_PI / (float)(RESYNTH_GRID_CELLS_PER_HOP * hop_frames);
    for (ptrdiff_t i = 0; i < hop_frames; i++) {
        const float x = radians * (float)(start + (int32_t)i), square = x * x;
        // Half of (x / sin x)^5
        const float series = mul_add(square, 367.0F / 6048, 3.0F / 16);
        const float gain = mul_add(square, mul_add(square, series, 5.0F / 12), 0.5F) * window[i];
        frame[2 * i] += gain * signal[2 * i];
        frame[2 * i + 1] += gain * signal[2 * i + 1];
    }
}

static void run(const resynth_synth *synth, const resynth_job *job, float *frame)
{
    const uint32_t hop = job->shape.hop_frames, cells = RESYNTH_GRID_CELLS_PER_HOP * hop;
    memset(frame, 0, sizeof(float[2][2]) * hop);
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
        if (job->shape.layers[layer].first == job->shape.layers[layer].end) {
            continue;
        }
        fill_grid(synth->grid, __builtin_ctz(cells), job, job->shape.layers[layer]);
        fold_grid(synth->spectrum, synth->grid, cells);
        fft_run(synth->plans[__builtin_ctz(hop)], synth->spectrum, synth->signal);

        const float *window = (const void *)((const char *)job + resynth_window_offset(hop, layer));
        add_windowed(frame, synth->signal + 2 * (cells - hop), window, -(int32_t)hop, (int32_t)hop);
        add_windowed(frame + 2 * hop, synth->signal, window + hop, 0, (int32_t)hop);
    }
}

const resynth_job_loops SIMD_NAME(resynth_job_cpu) = {run};
