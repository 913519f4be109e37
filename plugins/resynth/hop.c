#include "plugins/resynth/hop.h"

#include "common/util.h"
#include "plugins/resynth/transform/hold.h"
#include "plugins/resynth/transform/shift.h"

static const float GLANCE_SECONDS = 0.045F; // The `note` output needs a frame this often,
static const float GLANCE_HZ = 5000;        // and only up to here
static const float DISTINCT_HZ = 12000;     // Hearing fades above it,
static const float ULTRASONIC_HZ = 20000;   // and ends here
static const float MARGIN_BINS = 32;        // For the whole of the last peak

void resynth_intake_reset(resynth_intake *self, const resynth_settings *settings,
                          const resynth_sizes *sizes)
{
    resynth_history_reset(&self->history, sizes);
    resynth_unison_reset(&self->unison, settings);
    self->resting_seconds = RESYNTH_REST_SECONDS;
    self->held_seconds = self->blurred_seconds = 0;
    self->first_of_pair = NULL;
    self->unseen_hops = 0;
}

/// Also counts the time since the lead voice last moved a partial.
static bool lead_changes_nothing(resynth_intake *self, const resynth_settings *settings,
                                 float hop_seconds)
{
    const float longer = MIN(self->resting_seconds + hop_seconds, RESYNTH_REST_SECONDS);
    self->resting_seconds = settings->keeps_frequencies ? longer : 0;
    return self->resting_seconds == RESYNTH_REST_SECONDS && settings->keeps_levels &&
           self->unison.voices == 1 && self->unison.progress == 1;
}

static bool hold_may_sound(resynth_intake *self, const resynth_settings *settings,
                           float hop_seconds)
{
    self->held_seconds = settings->freeze || settings->blur_seconds > 0
                             ? RESYNTH_HOLD_FADE_SECONDS + 2 * hop_seconds
                             : MAX(self->held_seconds - hop_seconds, 0);
    return self->held_seconds > 0;
}

static bool blur_hides_input(resynth_intake *self, const resynth_settings *settings,
                             float hop_seconds)
{
    const float longer = MIN(self->blurred_seconds + hop_seconds, 2 * RESYNTH_HOLD_FADE_SECONDS);
    self->blurred_seconds = settings->blur_seconds >= RESYNTH_FULL_BLUR_SECONDS ? longer : 0;
    return self->blurred_seconds == 2 * RESYNTH_HOLD_FADE_SECONDS;
}

/// Tuning and formants follow a singer from hop to hop, and a lead that comes to rest may hand over
/// to the input in any hop. Unison may be on a device, where a job twice as long would be late.
/// A change of tempo would lose some of its envelope, and gain little time.
static bool may_pair(const resynth_hop *hop, const resynth_smoother *smoother,
                     const resynth_sizes *sizes)
{
    const resynth_settings *settings = &hop->settings;
    const bool comes_to_rest = settings->keeps_frequencies && !hop->lead_is_input;
    return hop->needs_frame && smoother->output_ratio == 0 && !settings->tunes &&
           !settings->moves_formants && !comes_to_rest && hop->unison.voices == 1 &&
           hop->unison.progress == 1 && 2 * sizes->hop_frames <= RESYNTH_MAX_HOP &&
           !resynth_input_is_silent(&hop->input, sizes) && resynth_smoother_rests(smoother);
}

static uint32_t bins_under(float frequency, const resynth_sizes *sizes)
{
    const float bins =
        MIN(frequency * (float)sizes->window_frames + MARGIN_BINS, (float)sizes->bins);
    return (uint32_t)bins / 16 * 16;
}

/// A plain shift has no use for what it would mute.
static resynth_band band_for(const resynth_settings *settings, bool holds, float output_ratio,
                             const resynth_sizes *sizes)
{
    float ratio = INFINITY;
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT; i++) {
        const resynth_voice_settings *voice = &settings->voices[i];
        ratio = resynth_voice_is_on(voice) ? MIN(ratio, voice->ratio) : ratio;
    }
    if (isinf(ratio) || holds || settings->tunes || settings->moves_formants ||
        settings->frequency_shift != 0 || !settings->keeps_levels) {
        return (resynth_band){sizes->bins, sizes->bins};
    }
    const float per_hz =
        MAX(output_ratio, 1) / sizes->rate / ratio; // Resampling may lower it again
    const uint32_t heard = bins_under(settings->ceiling / ratio, sizes);
    return (resynth_band){heard, bins_under(DISTINCT_HZ * per_hz, sizes),
                          heard - MIN(heard, bins_under(ULTRASONIC_HZ * per_hz, sizes))};
}

void resynth_intake_step(resynth_intake *self, resynth_hop *hop, const resynth_smoother *smoother,
                         resynth_job *job, const resynth_sizes *sizes)
{
    const resynth_hop *first = self->first_of_pair;
    hop->settings = first ? first->settings : resynth_settings_now(smoother, sizes);
    const resynth_settings *settings = &hop->settings;
    const float hop_seconds = resynth_hop_seconds(sizes);
    hop->input = resynth_history_step(&self->history, sizes);
    resynth_unison_step(&self->unison, settings, sizes, job);
    hop->unison = self->unison;
    hop->lead_is_input = lead_changes_nothing(self, settings, hop_seconds);

    const bool holds = hold_may_sound(self, settings, hop_seconds);
    hop->band = band_for(settings, holds, smoother->output_ratio, sizes);
    const bool has_chorus = settings->chorus.voices > 1 && settings->chorus.humanise > 0;
    bool needed = holds || !hop->lead_is_input || settings->tunes ||
                  has_chorus; // Its copies must leave out the infrasound
    for (uint32_t i = 1; i < RESYNTH_VOICE_COUNT; i++) {
        needed = needed || resynth_voice_is_on(&settings->voices[i]);
    }
    self->unseen_hops = (self->unseen_hops + 1) % (uint32_t)(GLANCE_SECONDS / hop_seconds);
    hop->needs_frame = needed;
    hop->gets_frame = needed || self->is_watched || self->unseen_hops == 0;
    hop->is_blurred = blur_hides_input(self, settings, hop_seconds);
    if (!needed && !self->is_watched) {
        const uint32_t bins = bins_under(GLANCE_HZ / sizes->rate, sizes);
        hop->band = (resynth_band){bins, bins};
    }

    const bool starts_pair = !first && may_pair(hop, smoother, sizes);
    hop->pairing = first         ? RESYNTH_SECOND_OF_PAIR
                   : starts_pair ? RESYNTH_FIRST_OF_PAIR
                                 : RESYNTH_UNPAIRED;
    self->first_of_pair = starts_pair ? hop : NULL;
}
