// Each bin becomes an oscillator, with the phase, step and gain of its peak or band.
//
// The job's oscillators are steady, but a chirping peak must chirp faster or slower when it moves:
// its sum is multiplied by exp(i pi chirp t^2). Near the centre of the frame that is 1 + b t^2, and
// t^2 is a second difference across the peak's bins.
#include "plugins/resynth/synthesis/emit.h"

#include "common/simd/shuffle.h"
#include "common/util.h"
#include "plugins/resynth/analysis/window.h"

// The window smooths a vibrato. Its phase then lags by this many turns for each bin of chirp in a
// window, which is about half the variance of the window's square.
static const float SMOOTHED_TURNS = 0.007F;

// Where two frames overlap, t^4 is about t^2 times this many squared hops.
static const float OVERLAP_SQUARED_HOPS = 0.29F;

static const float MOST_BEND_RADIANS = 1; // At one hop; the approximation fails beyond

enum {
    BATCH = 128,
    VECTOR_BINS = SIMD_LANES / 4,
    VECTOR_ACCUMULATORS = SIMD_LANES / 2,
    PIECE_BINS = SIMD_LANES > 4 ? 8 : 2 // With most peaks in one piece, the loop seldom mispredicts
};

/// Groups of neighbouring bins that move together.
typedef struct {
    int32_t first[BATCH], count[BATCH];
    resynth_accumulator accumulator[BATCH], detune[BATCH]; ///< Of the first bin
    float gain[BATCH], bend_re[BATCH], bend_im[BATCH];
} groups;

/// What stays the same for all of a voice's groups.
typedef struct {
    resynth_oscillators to;
    simd_f32 gains, times_i;
    simd_i32 bin_of_lane;
    simd_u32 steps,
        piece_steps; ///< From a piece's first phase accumulator to each, and to the next piece
    uint32_t bin_step;
} writer;

SIMD_INLINE writer writer_for(const resynth_oscillators *to, const resynth_voice_settings *voice,
                              uint32_t window_frames)
{
    writer self = {*to, .bin_step = resynth_bin_step(window_frames)};
    SIMD_UNROLL
    for (uint32_t i = 0; i < SIMD_LANES; i++) {
        self.gains[i] = i % 4 < 2 ? voice->left : voice->right;
        self.bin_of_lane[i] = (int32_t)i / 4;
        self.times_i[i] = i % 2 ? 1 : -1;
        self.steps[i] = i % 2 * (i / 2) * self.bin_step;
        self.piece_steps[i] = i % 2 * VECTOR_ACCUMULATORS * self.bin_step;
    }
    return self;
}

SIMD_INLINE void store_accumulators(resynth_accumulator *to, resynth_accumulator accumulator,
                                    simd_u32 steps)
{
    int64_t pair = 0;
    memcpy(&pair, &accumulator, sizeof pair);
    const simd_u32 accumulators = (simd_u32)((simd_i64){0} + pair) + steps;
    memcpy(to, &accumulators, sizeof accumulators);
}

/// In the bend, what one bin loses its neighbour gains, so the sum at the centre stays exact.
SIMD_INLINE void write_group(writer *self, const stereo_bin *bins, const groups *from, size_t g)
{
    const simd_f32 gains = self->gains * from->gain[g], zero = {0};
    const simd_f32 bend_re = simd_splat(from->bend_re[g]),
                   bend_im = self->times_i * from->bend_im[g];
    const int32_t count = from->count[g];
    simd_i32 bin = self->bin_of_lane;
    simd_u32 steps = self->steps;
    for (size_t k = 0; k < (size_t)count; k += PIECE_BINS) {
        const size_t at = self->to.count + k;
        for (size_t i = 0; i < PIECE_BINS; i += VECTOR_ACCUMULATORS, steps += self->piece_steps) {
            store_accumulators(self->to.accumulators + at + i, from->accumulator[g], steps);
            if (self->to.detunes) {
                store_accumulators(self->to.detunes + at + i, from->detune[g], (simd_u32){0});
            }
        }
        for (size_t i = 0; i < PIECE_BINS; i += VECTOR_BINS, bin += (int)VECTOR_BINS) {
            const float *here = (const float *)(bins + from->first[g] + k + i);
            const simd_f32 x = simd_load(here);
            const simd_f32 flow = simd_select(bin > 0, x - simd_load(here - 4), zero) +
                                  simd_select(bin + 1 < count, x - simd_load(here + 4), zero);
            const simd_f32 bent =
                simd_mul_add(simd_swap_pairs(flow), bend_im, simd_mul_add(flow, bend_re, x));
            simd_store((float *)(self->to.amplitudes + at + i), gains * bent);
        }
    }
    self->to.count += (uint32_t)count;
}

/// Leaves out those without gain.
SIMD_INLINE void write_groups(writer *self, const stereo_bin *bins, const groups *from,
                              size_t count)
{
    for (size_t first = 0; first < count; first += SIMD_LANES) {
        const simd_i32 sounds = simd_load(from->gain + first) != 0;
        for (uint32_t left = simd_first_mask_bits(sounds, count - first); left; left &= left - 1) {
            write_group(self, bins, from, first + (size_t)__builtin_ctz(left));
        }
    }
}

/// Adds a chirp rate to a group that has its phase.
SIMD_INLINE void bend(groups *restrict to, size_t g, float chirp, resynth_sizes sizes)
{
    const float frames = (float)sizes.window_frames, hop = (float)sizes.hop_frames;
    const float hops_per_radian = frames / (2 * (float)M_PI * hop);
    const float unlimited = (float)M_PI * hop * hop * chirp;
    const float radians = CLAMP(unlimited, -MOST_BEND_RADIANS, MOST_BEND_RADIANS);
    to->accumulator[g].phase -= resynth_fixed(SMOOTHED_TURNS * frames * frames * chirp);
    to->bend_im[g] = radians * (hops_per_radian * hops_per_radian);
    to->bend_re[g] = -0.5F * OVERLAP_SQUARED_HOPS * radians * to->bend_im[g];
}

static void group_peaks(groups *restrict to, const resynth_peaks *peaks, const resynth_shift *shift,
                        size_t first, size_t count, resynth_sizes sizes)
{
    const uint32_t bin_step = resynth_bin_step(sizes.window_frames);
    for (size_t g = 0, i = first; g < round_up(count, SIMD_LANES); g++, i++) {
        const float gain = shift->gain[i];
        to->first[g] = peaks->first[i];
        to->count[g] = peaks->end[i] - peaks->first[i];
        to->accumulator[g].phase = peaks->phase[i] + shift->phase[i];
        to->accumulator[g].step =
            (uint32_t)peaks->first[i] * bin_step + peaks->step[i] + shift->step[i];
        to->detune[g].phase = shift->detune_phase[i];
        to->detune[g].step = shift->detune_step[i];
        to->gain[g] = peaks->flags[i] & (RESYNTH_TRANSIENT | RESYNTH_TONE) ? 0 : gain;
        bend(to, g, shift->chirp[i], sizes);
    }
}

/// A tone is a plain sine, and the job divides by the window. So it gets the window's bins.
static void write_tones(writer *out, const resynth_spectrum *spectrum, const resynth_shift *shift)
{
    static const float lobe[RESYNTH_WINDOW_BINS] = {RESYNTH_WINDOW_2 / 2, RESYNTH_WINDOW_1 / 2,
                                                    RESYNTH_WINDOW_0, RESYNTH_WINDOW_1 / 2,
                                                    RESYNTH_WINDOW_2 / 2};
    const resynth_peaks *peaks = &spectrum->peaks;
    for (size_t i = 0; i < peaks->tones_end; i++) {
        if (!(peaks->flags[i] & RESYNTH_TONE) || shift->gain[i] == 0) {
            continue;
        }
        const stereo_bin amplitude =
            spectrum->bins[peaks->first[i]] * shift->gain[i] *
            (stereo_bin){out->gains[0], out->gains[1], out->gains[2], out->gains[3]};
        uint32_t step = (uint32_t)(peaks->first[i] - RESYNTH_WINDOW_BINS / 2) * out->bin_step +
                        peaks->step[i] + shift->step[i];
        for (size_t k = 0; k < RESYNTH_WINDOW_BINS; k++, step += out->bin_step) {
            const size_t at = out->to.count++;
            out->to.amplitudes[at] = lobe[k] * amplitude;
            out->to.accumulators[at] = (resynth_accumulator){shift->phase[i], step};
            if (out->to.detunes) {
                out->to.detunes[at] =
                    (resynth_accumulator){shift->detune_phase[i], shift->detune_step[i]};
            }
        }
    }
}

static void emit_peaks(resynth_oscillators *to, const resynth_context *context,
                       const resynth_shift *shift, const resynth_voice_settings *settings)
{
    const resynth_peaks *peaks = &context->frame->spectrum.peaks;
    writer out = writer_for(to, settings, context->sizes->window_frames);
    for (size_t first = 0; first < peaks->count; first += BATCH) {
        const size_t count = MIN(peaks->count - first, BATCH);
        _Alignas(SIMD_BYTES) groups batch;
        group_peaks(&batch, peaks, shift, first, count, *context->sizes);
        write_groups(&out, context->frame->spectrum.bins, &batch, count);
    }
    write_tones(&out, &context->frame->spectrum, shift);
    to->count = out.to.count;
}

static void emit_transients(resynth_oscillators *to, const resynth_transients *transients,
                            const resynth_shift *shift, const resynth_voice_settings *settings)
{
    writer out = writer_for(to, settings, transients->transform.frames);
    groups batch = {0};
    for (size_t first = 0; first < transients->count; first += BATCH) {
        const size_t count = MIN(transients->count - first, BATCH);
        for (size_t g = 0; g < count; g++) {
            const resynth_transient transient = transients->list[first + g];
            const size_t i = transient.parent;
            batch.first[g] = transient.first;
            batch.count[g] = transient.end - transient.first;
            batch.accumulator[g] = (resynth_accumulator){
                shift->phase[i], transient.first * out.bin_step + shift->step[i]};
            batch.detune[g] = (resynth_accumulator){shift->detune_phase[i], shift->detune_step[i]};
            batch.gain[g] = shift->gain[i];
        }
        write_groups(&out, transients->bins, &batch, count);
    }
    to->count = out.to.count;
}

static void emit_moves(resynth_oscillators *to, const resynth_context *context,
                       const resynth_remap *remap, const resynth_voice_settings *settings)
{
    writer out = writer_for(to, settings, context->sizes->window_frames);
    groups batch = {0};
    for (size_t first = 0; first < remap->count; first += BATCH) {
        const size_t count = MIN(remap->count - first, BATCH);
        for (size_t g = 0; g < count; g++) {
            const resynth_move *move = &remap->moves[first + g];
            batch.first[g] = move->first;
            batch.count[g] = move->end - move->first;
            batch.accumulator[g] = (resynth_accumulator){
                move->phase, (uint32_t)move->first * out.bin_step + move->step};
            batch.detune[g] = (resynth_accumulator){move->detune_phase, move->detune_step};
            batch.gain[g] = move->gain;
            bend(&batch, g, move->chirp, *context->sizes);
        }
        write_groups(&out, context->frame->spectrum.bins, &batch, count);
    }
    to->count = out.to.count;
}

const resynth_emit_loops SIMD_NAME(resynth_emit_cpu) = {emit_peaks, emit_transients, emit_moves};
