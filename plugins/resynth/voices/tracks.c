// Each note continues the track that is nearest in pitch, and the loudest note chooses first.
#include "plugins/resynth/voices/tracks.h"

#include "common/dsp/units.h"
#include "common/util.h"

static const float REACH_SEMITONES = 1.5F; // A note that leaps further in a hop is another
static const float LEAD_POWER = 0.3F;      // Of the whole frame's; noise has no such note

// In a consonant, a hum or a lone harmonic stands out. It is far weaker than the lead lately was.
static const float SUCCESSOR_POWER = 0.1F, LEAD_SECONDS = 0.1F;

void resynth_tracks_reset(resynth_tracks *self)
{
    memset(self->hops_left, 0, sizeof self->hops_left);
    self->lead = RESYNTH_NO_TRACK;
    self->lead_power = 0;
}

/// `life_hops` is what a track has left once it has taken a note in this hop.
static uint8_t nearest_track(const resynth_tracks *self, float pitch, uint32_t life_hops)
{
    uint8_t nearest = RESYNTH_NO_TRACK;
    float least = REACH_SEMITONES;
    for (uint32_t i = 0; i < RESYNTH_MAX_TRACKS; i++) {
        const uint32_t left = self->hops_left[i];
        if (left == 0 || left == life_hops) {
            continue;
        }
        const float distance = fabsf(self->at[i].pitch - pitch);
        nearest = distance < least ? (uint8_t)i : nearest;
        least = MIN(distance, least);
    }
    return nearest;
}

/// It takes the place of the track that would end first.
static uint8_t start_track(resynth_tracks *self, float pitch, const resynth_intonation_rules *rules)
{
    uint8_t stalest = self->lead == 0;
    for (uint32_t i = 0; i < RESYNTH_MAX_TRACKS; i++) {
        if (i != self->lead && self->hops_left[i] < self->hops_left[stalest]) {
            stalest = (uint8_t)i;
        }
    }
    resynth_intonation_reset(&self->at[stalest], pitch, rules);
    return stalest;
}

void resynth_tracks_step(resynth_tracks *self, const resynth_context *context)
{
    const resynth_notes *notes = &context->frame->notes;
    const resynth_settings *settings = context->settings;
    const resynth_intonation_rules rules = {resynth_hop_seconds(context->sizes), settings->scale,
                                            settings->retune_seconds};
    const uint32_t life_hops = (uint32_t)(RESYNTH_TRACK_SECONDS / rules.hop_seconds) + 1;
    for (uint32_t i = 0; i < RESYNTH_MAX_TRACKS; i++) {
        self->hops_left[i] -= self->hops_left[i] > 0;
    }
    if (self->lead != RESYNTH_NO_TRACK && self->hops_left[self->lead] == 0) {
        self->lead = RESYNTH_NO_TRACK;
        self->lead_power = 0;
    }

    const uint32_t count = settings->tunes ? notes->count : MIN(notes->count, 1);
    for (uint32_t turn = 0; turn < count; turn++) {
        const uint32_t i = (notes->loudest + turn) % notes->count;
        const float pitch = 12 * exact_log2(notes->at[i].fundamental / settings->note_0_frequency);
        const uint8_t nearest = nearest_track(self, pitch, life_hops);
        const uint8_t track =
            nearest == RESYNTH_NO_TRACK ? start_track(self, pitch, &rules) : nearest;
        resynth_intonation_step(&self->at[track], pitch, &rules);
        self->hops_left[track] = life_hops;
        self->of_note[i] = track;
    }
    const float loudest_power = count ? notes->at[notes->loudest].power : 0;
    self->lead_power *= resynth_hop_decay(context->sizes, LEAD_SECONDS);
    if (loudest_power > LEAD_POWER * context->frame->spectrum.peaks.total_power &&
        loudest_power > SUCCESSOR_POWER * self->lead_power) {
        self->lead = self->of_note[notes->loudest];
        self->lead_power = MAX(self->lead_power, loudest_power);
    }

    // Its vibrato and its age go on through a gap.
    if (self->lead != RESYNTH_NO_TRACK && self->hops_left[self->lead] < life_hops) {
        resynth_intonation_step(&self->at[self->lead], self->at[self->lead].pitch, &rules);
    }
}
