#include "plugins/resynth/hop.h"

#include "common/util.h"
#include "plugins/resynth/transform/hold.h"
#include "plugins/resynth/transform/shift.h"

static const float GLANCE_SECONDS = 0.045F; // The `note` output needs a frame this often

void resynth_intake_reset(resynth_intake *self, const resynth_settings *settings,
                          const resynth_sizes *sizes)
{
    resynth_history_reset(&self->history, sizes);
    resynth_unison_reset(&self->unison, settings);
    self->resting_seconds = RESYNTH_REST_SECONDS;
    self->held_seconds = 0;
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

void resynth_intake_step(resynth_intake *self, resynth_hop *hop, resynth_job *job, bool is_watched,
                         const resynth_sizes *sizes)
{
    const resynth_settings *settings = &hop->settings;
    const float hop_seconds = resynth_hop_seconds(sizes);
    hop->input = resynth_history_step(&self->history, sizes);
    resynth_unison_step(&self->unison, settings, sizes, job);
    hop->unison = self->unison;
    hop->lead_is_input = lead_changes_nothing(self, settings, hop_seconds);

    const bool has_chorus = settings->chorus.voices > 1 && settings->chorus.humanise > 0;
    bool needed = hold_may_sound(self, settings, hop_seconds) || !hop->lead_is_input ||
                  settings->tunes || has_chorus; // Its copies must leave out the infrasound
    for (uint32_t i = 1; i < RESYNTH_VOICE_COUNT; i++) {
        needed = needed || resynth_voice_is_on(&settings->voices[i]);
    }
    self->unseen_hops = (self->unseen_hops + 1) % (uint32_t)(GLANCE_SECONDS / hop_seconds);
    hop->needs_frame = needed;
    hop->gets_frame = needed || is_watched || self->unseen_hops == 0;
}
