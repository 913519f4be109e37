// Decides when the held sines follow the input, how closely, and how much of the sound they make.
#include "plugins/resynth/transform/hold.h"

#include "common/util.h"

static const float BLUR_TIME_CONSTANTS = 6 * (float)M_LN10; // A power falls by 60 dB in so many
static const float SILENT_POWER = 1e-6F;                    // -60 dBFS; a freeze waits for more
static const float OVERRULING_POWER = 16;  // 12 dB; what froze in silence yields to such a sound
static const float ATTACK_SECONDS = 0.15F; // In which a creak or a breath gives way to the note
static const float RUMBLE_HZ = 100;        // What lies lower counts less in that

void resynth_hold_reset(resynth_hold *self)
{
    self->share = self->power = self->captured_power = 0;
    self->sounding_frames = 0;
    self->capture_frames = 0;
    self->is_frozen = self->froze_in_silence = false;
}

void resynth_hold_listen(resynth_hold *self, float power, const resynth_sizes *sizes)
{
    const bool sounds = power > SILENT_POWER;
    self->sounding_frames =
        sounds ? MIN(self->sounding_frames + sizes->hop_frames, sizes->window_frames)
               : self->sounding_frames - MIN(self->sounding_frames, sizes->hop_frames);
}

/// The power of the peaks that are like sines, without rumble.
static float tonal_power(const resynth_peaks *peaks, float rate)
{
    float sum = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        const float weight = MIN(peaks->frequency[i] * rate / RUMBLE_HZ, 1);
        const float looseness = peaks->residual[i] / RESYNTH_CLEAN_RESIDUAL;
        sum += peaks->power[i] * weight * weight * (weight * weight) / (1 + looseness * looseness);
    }
    return sum;
}

/// Returns whether the freeze takes in this frame. One that waited for a sound takes the most tonal
/// frame of its attack.
static bool step_freeze(resynth_hold *self, const resynth_spectrum *input, bool is_on,
                        const resynth_sizes *sizes)
{
    const bool was_frozen = self->is_frozen;
    self->is_frozen = is_on && (was_frozen || self->sounding_frames == sizes->window_frames);
    self->froze_in_silence = is_on && (self->froze_in_silence || !self->is_frozen);
    self->capture_frames -= MIN(self->capture_frames, sizes->hop_frames);
    const float power = self->froze_in_silence ? tonal_power(&input->peaks, sizes->rate) : 0;
    if (!was_frozen || power > OVERRULING_POWER * self->captured_power) {
        self->capture_frames = (uint32_t)(ATTACK_SECONDS * sizes->rate);
    } else if (self->capture_frames > 0 && power > 2 * self->captured_power) { // It still sets in
        self->capture_frames = MAX(self->capture_frames, sizes->window_frames);
    }
    const bool is_clearer = self->capture_frames > 0 && power > self->captured_power;
    const bool captures = self->is_frozen && (!was_frozen || is_clearer);
    self->captured_power = captures ? power : self->captured_power;
    return captures;
}

void resynth_hold_step(resynth_hold *self, resynth_spectrum *held, const resynth_context *live)
{
    const resynth_frame *input = live->frame;
    const resynth_settings *settings = live->settings;
    const resynth_sizes *sizes = live->sizes;
    resynth_spectrum_clear(held);
    const float hop_seconds = resynth_hop_seconds(sizes);
    const bool blurs = settings->blur_seconds > 0;
    const bool captures = step_freeze(self, &input->spectrum, settings->freeze, sizes);
    if (self->share == 0 && !self->is_frozen && !blurs) {
        return;
    }

    const bool starts = self->share == 0;
    if (starts) {
        resynth_sines_reset(&self->sines, sizes->bins);
    }
    if (self->power > 0 || input->spectrum.peaks.count > 0) {
        if (starts || (captures && (!blurs || self->froze_in_silence))) {
            resynth_sines_follow(&self->sines, input, 1, sizes);
        } else if (!self->is_frozen && blurs) {
            const float kept =
                resynth_hop_decay(sizes, settings->blur_seconds / BLUR_TIME_CONSTANTS);
            resynth_sines_follow(&self->sines, input, 1 - kept, sizes);
        }
        resynth_sines_step(&self->sines, held, sizes);
        self->power = held->peaks.total_power;
    }

    const float target =
        self->is_frozen ? 1 : MIN(settings->blur_seconds / RESYNTH_FULL_BLUR_SECONDS, 1);
    const float step = hop_seconds / RESYNTH_HOLD_FADE_SECONDS;
    self->share = CLAMP(target, self->share - step, self->share + step);
}
