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

static const float CEILING_EDGE = 0.02F; // Partials fade out over this part of the ceiling
static const float FLOOR_EDGE_HZ = 10;   // and on their way to negative frequencies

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
        self->detune_step[i] = resynth_fixed(frequency * (settings.detune / RESYNTH_DETUNE_UNITS));
        self->chirp[i] = (ratio * targets->kept_chirp - 1) * peaks->chirp[i];
        self->gain[i] = frame->selection.is_kept[i] ? CLAMP(room, 0.0F, 1.0F) : 0.0F;
    }
}

/// Sums each phase over the hop, with the mean of the steps at its two ends.
static void advance(resynth_shift *restrict self, const resynth_peaks *restrict peaks,
                    uint32_t half_hop)
{
    const uint32_t kept = self->was_sounding ? UINT32_MAX : 0,
                   onset_frames = (uint32_t)peaks->onset_frames;
    for (size_t i = 0; i < peaks->count; i++) {
        self->phase[i] = self->midway_phase[peaks->predecessor[i]];
        self->detune_phase[i] = self->midway_detune_phase[peaks->predecessor[i]];
    }
    for (size_t i = 0, count = peaks->count; i < count; i++) {
        const uint32_t summed = (self->phase[i] & kept) + half_hop * self->step[i];
        self->phase[i] =
            peaks->flags[i] & RESYNTH_STARTING ? -self->step[i] * onset_frames : summed;
        self->detune_phase[i] = (self->detune_phase[i] & kept) + half_hop * self->detune_step[i];
    }
}

/// Where the phases of the frame before have come by half a hop.
static void go_midway(resynth_shift *self, uint32_t half_hop)
{
    for (size_t i = 0; i < self->count; i++) {
        self->midway_phase[i] = self->phase[i] + half_hop * self->step[i];
        self->midway_detune_phase[i] = self->detune_phase[i] + half_hop * self->detune_step[i];
    }
}

/// An offset or a rumble has no pitch, and would only start to wobble.
static void leave_infrasound(resynth_shift *self, const resynth_frame *frame, float rate)
{
    const resynth_peaks *peaks = &frame->spectrum.peaks;
    for (size_t i = 0; i < peaks->count && peaks->frequency[i] < RESYNTH_INFRASOUND_HZ / rate;
         i++) {
        self->phase[i] = self->step[i] = self->detune_phase[i] = self->detune_step[i] = 0;
        self->frequency[i] = peaks->frequency[i];
        self->chirp[i] = 0;
        self->gain[i] = (float)frame->selection.is_kept[i];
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
    go_midway(self, half_hop);
    self->was_sounding = self->is_sounding;
    self->is_sounding = true;
    self->count = peaks->count;

    move(self, targets, context->frame, context);
    advance(self, peaks, half_hop);
    if (!targets->rests && !context->frame->spectrum.is_held) {
        SIMD_NAME(resynth_phase_lock).neighbours(self, context);
    }
    leave_infrasound(self, context->frame, context->sizes->rate);
    if (targets->rests) {
        come_to_rest(self, context->sizes);
    } else if (settings->frequency_shift == 0 && settings->stretch == 0) {
        SIMD_NAME(resynth_phase_lock).harmonics(self, context);
    }
}

const resynth_shift_loops SIMD_NAME(resynth_shift_cpu) = {step};
