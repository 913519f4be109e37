// The oscillator job on the CPU, as a non-uniform FFT: Beylkin, "On the fast Fourier transform of
// functions with singularities" (Applied and Computational Harmonic Analysis, 1995).
//
// Each oscillator adds five points of a quartic spline to a fine frequency grid, and one inverse
// FFT sounds them all. The spline tapers the signal, and a gain undoes that. So an oscillator costs
// the same however long the frame is. Spline and gain are a least-squares fit to a sine, over the
// 3/16 of the transform on either side of time 0, weighted by the widest window. Their error is
// -115 dB.
#include "plugins/resynth/synthesis/job.h"

#include "common/simd/shuffle.h"
#include "common/util.h"
#include "plugins/resynth/inverse.h"

enum {
    BATCH = 256, // Oscillators that are prepared together
    SPLINE_REACH = RESYNTH_SPLINE_TAPS / 2,
    VECTOR_CELLS = SIMD_LANES / 4,
    VECTOR_TAPS = RESYNTH_SPLINE_TAPS - 1, // They fill whole vectors; the last is left over
    STRIDE = 2 * SIMD_MAX_LANES // Oscillators so far apart seldom share a cell, even an octave down
};

typedef struct {
    const stereo_bin *amplitudes;
    const resynth_accumulator *accumulators, *detunes;
    uint32_t count;
} oscillator_view;

/// Oscillators in one voice, with frequencies made positive.
typedef struct {
    simd_f32 planes[BATCH / SIMD_LANES][4]; ///< The amplitudes, for all voices
    uint32_t phases[BATCH];
    int32_t steps[BATCH];
    float cos[BATCH], sin[BATCH], sign[BATCH];
    float taps[RESYNTH_SPLINE_TAPS][BATCH];
    uint32_t cells[BATCH]; ///< Those of the first taps
    simd_quad amplitudes[BATCH], vector_taps[BATCH];
} spline_batch;

/// Finds each oscillator's phase accumulator in this voice, and its phase as a complex number. With
/// `place` in one loop, it would run out of registers.
static void detune(spline_batch *restrict batch, const oscillator_view *from,
                   resynth_unison_voice voice)
{
    const resynth_accumulator *accumulators = from->accumulators, *detunes = from->detunes;
    const size_t count = round_up(from->count, SIMD_LANES);
    for (size_t i = 0; i < count; i++) {
        const resynth_accumulator accumulator =
            resynth_accumulator_in_voice(accumulators[i], detunes[i], voice);
        batch->phases[i] = accumulator.phase;
        batch->steps[i] = (int32_t)accumulator.step;
    }
    for (size_t i = 0; i < count; i++) {
        batch->cos[i] = resynth_cos(batch->phases[i]);
        batch->sin[i] = resynth_sin(batch->phases[i]);
    }
}

static float quadratic(float x, float constant, float linear, float square)
{
    return mul_add(x, mul_add(x, square, linear), constant);
}

/// Finds each oscillator's cell and its taps.
static void place(spline_batch *batch, size_t count, int cell_bits)
{
    for (size_t i = 0; i < round_up(count, SIMD_LANES); i++) {
        const int32_t backward = batch->steps[i] >> 31; // All ones, or 0
        const uint32_t step = (uint32_t)(batch->steps[i] ^ backward) - (uint32_t)backward;
        batch->sign[i] = (float)(backward | 1);
        batch->cells[i] = (step + (0x80000000U >> cell_bits)) >> (32 - cell_bits);

        const float x = (float)(int32_t)(step << cell_bits) * 0x1p-32F, square = x * x;
        const float near_even = quadratic(square, 0.215254542F, 0.176111806F, -0.150861566F);
        const float near_odd = x * mul_add(square, -0.166028584F, 0.423990686F);
        const float far_even = quadratic(square, 0.00681003176F, 0.081072974F, 0.0374369288F);
        const float far_odd = x * mul_add(square, 0.0829942069F, 0.0380091148F);
        batch->taps[0][i] = far_even - far_odd;
        batch->taps[1][i] = near_even - near_odd;
        batch->taps[2][i] = quadratic(square, 0.555869302F, -0.514354216F, 0.226807764F);
        batch->taps[3][i] = near_even + near_odd;
        batch->taps[4][i] = far_even + far_odd;
    }
}

/// Makes quads out of planes, in the order that is quickest.
SIMD_INLINE void store_quads(stereo_bin *to, simd_f32 x[4])
{
    simd_transpose_quads(x);
    for (size_t i = 0; i < 4; i++) {
        simd_store((float *)(to + i * VECTOR_CELLS), x[i]);
    }
}

/// Where that puts a lane.
static size_t quad_of(size_t lane)
{
    return lane % 4 * VECTOR_CELLS + lane / 4;
}

/// Turns the amplitudes to their phases, and puts each oscillator's taps side by side.
static void turn(spline_batch *batch, size_t count, resynth_unison_voice voice)
{
    for (size_t i = 0; i < count; i += SIMD_LANES) {
        const simd_f32 c = simd_load(batch->cos + i), s = simd_load(batch->sin + i);
        simd_f32 x[4];
        for (size_t at = 0; at < 4; at += 2) {

            const float gain = at ? voice.right : voice.left;
            const simd_f32 re = batch->planes[i / SIMD_LANES][at],
                           im = batch->planes[i / SIMD_LANES][at + 1];
            x[at] = gain * simd_mul_add(re, c, -im * s);
            x[at + 1] = gain * simd_load(batch->sign + i) * simd_mul_add(re, s, im * c);
        }
        store_quads(batch->amplitudes + i, x);
        for (size_t tap = 0; tap < VECTOR_TAPS; tap++) {
            x[tap] = simd_load(batch->taps[tap] + i);
        }
        store_quads(batch->vector_taps + i, x);
    }
}

/// Neighbouring oscillators add to the same cells and would wait for each other's stores, so they
/// are taken in strides.
static void spread(stereo_bin *grid, const spline_batch *batch, size_t count)
{
    for (size_t first = 0; first < STRIDE; first++) {
        const size_t at = first - first % SIMD_LANES + quad_of(first % SIMD_LANES);
        SIMD_UNROLL
        for (size_t i = 0; i < BATCH; i += STRIDE) {
            if (first + i >= count) {
                break;
            }
            const simd_quad amplitude = batch->amplitudes[at + i],
                            taps = batch->vector_taps[at + i];
            stereo_bin *cells = grid + batch->cells[first + i];
            for (int tap = 0; tap < VECTOR_TAPS; tap += VECTOR_CELLS) {
                float *to = (float *)(cells + tap);
                simd_store(to, simd_load(to) + simd_quad_multiples(amplitude, &taps, tap));
            }
            cells[VECTOR_TAPS] += amplitude * batch->taps[VECTOR_TAPS][first + i];
        }
    }
}

static void fill_grid(stereo_bin *grid, uint32_t cells, const resynth_job *job,
                      resynth_job_layer layer)
{
    const char *input = (const char *)job;
    const resynth_job_offsets offsets = resynth_job_offsets_of(job->shape);
    memset(grid, 0, (cells / 2 + RESYNTH_SPLINE_TAPS) * sizeof *grid);
    for (uint32_t first = layer.first; first < layer.end; first += BATCH) {
        const oscillator_view some = {
            (const stereo_bin *)(input + offsets.amplitudes) + first,
            (const resynth_accumulator *)(input + offsets.accumulators) + first,
            (const resynth_accumulator *)(input + offsets.detunes) + first,
            MIN(layer.end - first, BATCH)};
        spline_batch batch;
        for (size_t i = 0; i < some.count; i += SIMD_LANES) {
            simd_load_planes(batch.planes[i / SIMD_LANES], some.amplitudes + i);
        }
        for (uint32_t v = 0; v < job->shape.voice_count; v++) {
            detune(&batch, &some, job->voices[v]);
            place(&batch, some.count, __builtin_ctz(cells));
            turn(&batch, some.count, job->voices[v]);
            spread(grid, &batch, some.count);
        }
    }
}

/// What has spilled over either end belongs to the mirror image.
static void fold_ends(stereo_bin *bins, size_t half)
{
    for (ptrdiff_t i = 0; i <= SPLINE_REACH; i++) {
        bins[i] += bins[-i] * (stereo_bin){1, -1, 1, -1};
        (bins + half)[-i] += (bins + half)[i] * (stereo_bin){1, -1, 1, -1};
    }
}

/// All three start at time -reach.
static void add_windowed(float *restrict frame, const float *restrict signal,
                         const float *restrict window, int32_t reach, uint32_t cells)
{
    const float step = 4 / (float)cells;
    for (int32_t i = 0; i < 2 * reach; i++) {
        const float x = step * (float)(i - reach), square = x * x;
        const float rise = quadratic(square, 0.598466053F, 0.191811777F, 0.051163418F);
        frame[i] += mul_add(square, 0.5F * rise, 0.5F) * window[i] * signal[i];
    }
}

/// Whether the window leaves out the outer quarter of a hop at both ends.
static bool is_narrow(const float *window, size_t hop_frames)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < hop_frames / 4; i++) {
        bits |= float_bits(window[i]) | float_bits(window[7 * hop_frames / 4 + i]);
    }
    return bits == 0;
}

static void add_layer(resynth_synth *synth, const resynth_job *job, uint32_t layer, float *frame)
{
    const uint32_t hop = job->shape.hop_frames;
    const float *window = (const void *)((const char *)job + resynth_window_offset(hop, layer));
    const uint32_t margin = is_narrow(window, hop) ? hop / 4 : 0, reach = hop - margin;
    const uint32_t cells = RESYNTH_GRID_CELLS_PER_HOP * hop / (margin ? 2 : 1);
    stereo_bin *bins = synth->grid + SPLINE_REACH;
    fill_grid(synth->grid, cells, job, job->shape.layers[layer]);
    fold_ends(bins, cells / 2);
    fft_resize(&synth->transform, cells);
    for (uint32_t c = 0; c < job->shape.channels; c++) {
        resynth_inverse(&synth->transform, synth->signal, (resynth_channel){bins, cells / 2 + 1, c},
                        reach, reach);
        add_windowed(frame + c * 2 * hop + margin, synth->signal, window + margin, (int32_t)reach,
                     cells);
    }
}

static void run(resynth_synth *synth, const resynth_job *job, float *frame)
{
    memset(frame, 0, sizeof(float[2][2]) * job->shape.hop_frames);
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
        if (job->shape.layers[layer].first < job->shape.layers[layer].end) {
            add_layer(synth, job, layer, frame);
        }
    }
}

const resynth_job_loops SIMD_NAME(resynth_job_cpu) = {run};
