// A peak-shifting phase vocoder: Laroche and Dolson, "New phase-vocoder techniques for
// pitch-shifting, harmonizing and other exotic effects" (WASPAA, 1999).
//
// A peak moves by the difference between its new frequency and its old one, and the phase of that
// difference is summed from frame to frame. Peaks that are about to start get the phase that is
// zero at their common onset, so that they start with the waveform that they had.
#include "plugins/resynth/transform/shift.h"

#include "common/simd/vector.h"
#include "common/util.h"
#include "plugins/resynth/transform/phase_lock.h"
#include <assert.h>

static const float CEILING_EDGE = 0.02F;   // Partials fade out over this part of the ceiling
static const float FLOOR_EDGE_HZ = 10;     // and on their way to negative frequencies
static const float DIFFUSION_BINS = 10;    // How far a peak of noise may stray, an octave up,
static const float NOISE_PROMINENCE = 3;   // A peak with twice this over both neighbours is a tone
static const float MOST_DIFFUSION = 0.05F; // and as a part of its frequency

/// Where the phases of the frame before have come by half a hop.
typedef struct {
    uint32_t phase[RESYNTH_PEAK_ROOM], detune_phase[RESYNTH_PEAK_ROOM];
} midway_phases;

static void go_midway(midway_phases *restrict midway, const resynth_shift *restrict self,
                      uint32_t half_hop)
{
    midway->phase[0] = midway->detune_phase[0] = 0;
    for (size_t i = 0; self->is_sounding && i < self->count; i++) {
        midway->phase[i] = self->phase[i] + half_hop * self->step[i];
        midway->detune_phase[i] = self->detune_phase[i] + half_hop * self->detune_step[i];
    }
}

/// Gives each peak its frequency, and fades out those that leave the audible range.
static void move(resynth_shift *restrict self, const resynth_targets *restrict targets,
                 const resynth_frame *restrict frame, const resynth_context *context)
{
    const resynth_peaks *peaks = &frame->spectrum.peaks;
    const resynth_settings settings = *context->settings;
    const float ceiling_slope = 1 / (CEILING_EDGE * settings.ceiling);
    const float floor_slope =
        settings.frequency_shift < 0 ? context->sizes->rate / FLOOR_EDGE_HZ : 0;
    const float at_floor = settings.frequency_shift < 0 ? 0.0F : 1.0F;
    for (size_t i = 0; i < peaks->count; i++) {
        const float ratio = targets->ratio[i];
        const float frequency = ratio * peaks->frequency[i] + settings.frequency_shift;
        const float below_ceiling = (settings.ceiling - frequency) * ceiling_slope;
        const float room = MIN(below_ceiling, at_floor + frequency * floor_slope);
        self->frequency[i] = frequency;
        self->step[i] = resynth_fixed((ratio - 1) * peaks->frequency[i] + settings.frequency_shift);
        self->detune_step[i] = resynth_detune_step(frequency, &settings);
        self->chirp[i] = (ratio * targets->kept_chirp - 1) * peaks->chirp[i];
        self->gain[i] = frame->selection.is_kept[i] ? CLAMP(room, 0.0F, 1.0F) : 0.0F;
    }
}

/// Peaks of noise keep their width as they move apart, and would whistle. A random walk of their
/// phases widens them again. The last bits of a peak's power serve as the dice.
static void diffuse(resynth_shift *restrict self, const resynth_targets *restrict targets,
                    const resynth_context *context)
{
    const resynth_peaks *restrict peaks = &context->frame->spectrum.peaks;
    const float reach =
        context->frame->noisiness.amount * DIFFUSION_BINS / (float)context->sizes->window_frames;
    for (size_t i = 1; i + 1 < peaks->count; i++) {
        const float gap = MAX(targets->ratio[i] - 1, (1 - targets->ratio[i]) / 4);
        const float around = peaks->power[i - 1] + peaks->power[i + 1] + RESYNTH_SILENT_POWER;
        const float looseness = MIN(2 - peaks->power[i] / (NOISE_PROMINENCE * around), 1);
        const float most =
            MIN(reach * sqrtf(gap) * MAX(looseness, 0), MOST_DIFFUSION * peaks->frequency[i]);
        const float chance = 2 * resynth_turns(resynth_scramble(float_bits(peaks->power[i])));
        self->step[i] += peaks->flags[i] ? 0 : resynth_fixed(most * chance);
    }
}

/// Sums each phase over the hop, with the mean of the steps at its two ends.
static void advance(resynth_shift *restrict self, const resynth_peaks *restrict peaks,
                    const midway_phases *restrict midway, uint32_t half_hop)
{
    const uint32_t onset_frames = (uint32_t)peaks->onset_frames;
    const uint16_t kept = self->was_sounding ? UINT16_MAX : 0;
    for (size_t i = 0; i < peaks->count; i++) {
        self->phase[i] = midway->phase[peaks->predecessor[i] & kept];
        self->detune_phase[i] = midway->detune_phase[peaks->predecessor[i] & kept];
    }
    for (size_t i = 0, count = peaks->count; i < count; i++) {
        const uint32_t summed = self->phase[i] + half_hop * self->step[i];
        self->phase[i] =
            peaks->flags[i] & RESYNTH_STARTING ? -self->step[i] * onset_frames : summed;
        self->detune_phase[i] += half_hop * self->detune_step[i];
    }
}

/// What is left in such a peak must stay in phase with the infrasound that the engine passes.
static void leave_infrasound(resynth_shift *self, const resynth_peaks *peaks, float rate)
{
    for (size_t i = 0; i < peaks->count && peaks->frequency[i] < RESYNTH_INFRASOUND_HZ / rate;
         i++) {
        self->phase[i] = self->step[i] = self->detune_phase[i] = self->detune_step[i] = 0;
        self->frequency[i] = peaks->frequency[i];
        self->chirp[i] = 0;
    }
}

/// Draws the phases to zero, where the input itself can take over.
static void come_to_rest(resynth_shift *self, const resynth_sizes *sizes)
{
    const float most = 0.5F * resynth_hop_seconds(sizes) / RESYNTH_REST_SECONDS;
    for (size_t i = 0; i < self->count; i++) {
        const float turns = resynth_turns(self->phase[i]);
        self->phase[i] = resynth_fixed(turns - CLAMP(turns, -most, most));
    }
}

static void step(resynth_shift *self, const resynth_targets *targets,
                 const resynth_context *context)
{
    const resynth_settings *settings = context->settings;
    const resynth_peaks *peaks = &context->frame->spectrum.peaks;
    assert(peaks->count > 0);
    const uint32_t half_hop = context->sizes->hop_frames / 2;
    midway_phases midway;
    go_midway(&midway, self, half_hop);
    self->was_sounding = self->is_sounding;
    self->is_sounding = true;
    self->count = peaks->count;

    move(self, targets, context->frame, context);
    if (context->frame->noisiness.amount > 0) {
        diffuse(self, targets, context);
    }
    advance(self, peaks, &midway, half_hop);
    if (!targets->rests && !context->frame->spectrum.is_held) {
        SIMD_NAME(resynth_phase_lock).neighbours(self, context);
    }
    leave_infrasound(self, peaks, context->sizes->rate);
    if (targets->rests) {
        come_to_rest(self, context->sizes);
    } else if (settings->frequency_shift == 0 && settings->stretch == 0) {
        SIMD_NAME(resynth_phase_lock).harmonics(self, context);
    }
}

const resynth_shift_loops SIMD_NAME(resynth_shift_cpu) = {step};
