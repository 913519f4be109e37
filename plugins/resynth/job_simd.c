// The oscillator job on the CPU, as a non-uniform Fourier transform. Each oscillator adds five
// points of a quartic B-spline to a fine frequency grid, and one inverse FFT sounds them all. The
// spline multiplies the signal by sinc^5, which the window undoes. So an oscillator costs the same
// however long the frame is.
#include "plugins/resynth/job.h"

#include "common/simd/vector.h"
#include "common/util.h"

enum {
    BATCH = 16, // Oscillators that are prepared together; the same with every instruction set
    SPLINE_REACH = RESYNTH_SPLINE_TAPS / 2,
    VECTOR_CELLS = SIMD_LANES / 4,
    VECTOR_TAPS = RESYNTH_SPLINE_TAPS - 1 // They fill whole vectors; the last is left over
};

typedef struct {
    quad amplitude[BATCH], amplitude_times_i[BATCH];
    uint32_t phase[BATCH], step[BATCH], detune_phase[BATCH], detune_step[BATCH];
} oscillator_batch;

/// The batch in one voice. Loads limit the speed, so the taps of one vector are adjacent.
typedef struct {
    float cos[BATCH], sin[BATCH];
    float taps[VECTOR_TAPS / VECTOR_CELLS][BATCH][VECTOR_CELLS], last_tap[BATCH];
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
        memcpy(&batch->amplitude[i], from->amplitude, sizeof(quad));
        batch->amplitude_times_i[i] = quad_times_i(batch->amplitude[i]);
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
        splines->cos[i] = resynth_cos(phase);
        splines->sin[i] = resynth_sin(phase);
        splines->cell[i] = (step + (0x80000000U >> cell_bits)) >> (32 - cell_bits);

        const float x = (float)(int32_t)(step << cell_bits) * 0x1p-32F, square = x * x;
        const float below = (0.5F - x) * (0.5F - x), above = (0.5F + x) * (0.5F + x);
        const float even = mul_add(square, mul_add(square, -1.0F / 6, 0.25F), 19.0F / 96);
        const float odd = x * mul_add(square, -1.0F / 6, 11.0F / 24);
        const float middle = mul_add(square, mul_add(square, 0.25F, -0.625F), 115.0F / 192);
        const float taps[VECTOR_TAPS] = {below * below * (1.0F / 24), even - odd, middle,
                                         even + odd};
        for (uint32_t tap = 0; tap < VECTOR_TAPS; tap++) {
            splines->taps[tap / VECTOR_CELLS][i][tap % VECTOR_CELLS] = taps[tap];
        }
        splines->last_tap[i] = above * above * (1.0F / 24);
    }
}

static void spread(quad *restrict grid, const oscillator_batch *restrict batch,
                   const spline_batch *restrict splines, quad gain)
{
    // As a loop, this makes GCC 12 miss the stores to the grid and drop the call of fill_grid.
    GPU_UNROLL
    for (uint32_t i = 0; i < BATCH; i++) {
        const quad amplitude = gain * (batch->amplitude[i] * splines->cos[i] +
                                       batch->amplitude_times_i[i] * splines->sin[i]);
        quad *cells = grid + splines->cell[i];
        for (uint32_t tap = 0; tap < VECTOR_TAPS; tap += VECTOR_CELLS) {
            float *to = (float *)(cells + tap);
            simd_store(to, simd_load(to) + simd_quad_multiples(
                                               amplitude, splines->taps[tap / VECTOR_CELLS][i]));
        }
        cells[VECTOR_TAPS] += amplitude * splines->last_tap[i];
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
            const resynth_job_voice voice = job->voices[v];
            spline_batch splines;
            place(&splines, &batch, voice, cell_bits);
            spread(grid, &batch, &splines,
                   (quad){voice.left, voice.left, voice.right, voice.right});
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
