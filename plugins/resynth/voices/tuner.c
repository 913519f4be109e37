#include "plugins/resynth/voices/tuner.h"

#include "common/dsp/fast_log.h"
#include "common/dsp/units.h"
#include "common/util.h"
#include "plugins/resynth/voices/scale.h"

static const float FRESH_SLOPE = 0.25F; // A peak that rises faster is a new sound,
static const float FRESH_SWELL = 1.02F; // as is a held one whose power grows more in a hop
static const float UNHEARD_PITCH = 60;  // Until there has been a lead
static const float FURTHEST_PULL = 48;  // In semitones, by a key

static const resynth_membership NO_MEMBER = {.multiple = 1, .track = RESYNTH_NO_TRACK};

void resynth_tuner_reset(resynth_tuner *self)
{
    resynth_tracks_reset(&self->tracks);
    self->has_members = false;
    self->lead_pitch = UNHEARD_PITCH;
    self->lead_vibrato = self->lead_shift = self->glide = 0;
    self->key = RESYNTH_NO_KEY;
}

/// In a chord, a peak may seem to change its note from frame to frame. A steady peak keeps its
/// place for as long as it has had it, while the track lasts.
static void find_members(resynth_tuner *self, const resynth_context *context)
{
    const resynth_spectrum *spectrum = &context->frame->spectrum;
    const resynth_notes *notes = &context->frame->notes;
    const resynth_peaks *peaks = &spectrum->peaks;
    const uint32_t most_hops =
        (uint32_t)(RESYNTH_TRACK_SECONDS / resynth_hop_seconds(context->sizes));
    const resynth_membership *previous = self->members[self->side];
    const uint32_t previous_count = self->has_members ? self->member_count : 0;
    self->member_count = peaks->count;
    self->side = !self->side;
    resynth_membership *members = self->members[self->side];
    for (uint32_t i = 0; i < peaks->count; i++) {
        const resynth_membership *before =
            previous_count > 0 ? &previous[peaks->predecessor[i]] : &NO_MEMBER;
        const float multiple = resynth_peak_multiple(spectrum, notes, i);
        const bool agrees = resynth_multiples_agree(multiple, before->multiple);
        const bool is_fresh = spectrum->is_held ? peaks->power[i] > FRESH_SWELL * before->power
                                                : peaks->slope[i] >= FRESH_SLOPE;
        const uint16_t hold_hops = is_fresh ? 0 : before->hold_hops;
        if (!agrees && hold_hops > 0) {
            members[i] = (resynth_membership){before->multiple, peaks->power[i],
                                              (uint16_t)(hold_hops - 1), before->track};
            continue;
        }
        members[i] = (resynth_membership){
            multiple, peaks->power[i], agrees ? (uint16_t)MIN(hold_hops + 1U, most_hops) : 0,
            notes->count ? self->tracks.of_note[notes->note_of_peak[i]] : self->tracks.lead};
    }
    const float infrasound = RESYNTH_INFRASOUND_HZ / context->sizes->rate;
    for (size_t i = 0; i < peaks->count && peaks->frequency[i] < infrasound; i++) {
        members[i] = NO_MEMBER;
    }
}

static float pull_of(const resynth_tuner *self, uint8_t key, const resynth_settings *settings)
{
    const float pull = (float)key + settings->bend - self->lead_pitch + self->lead_vibrato;
    return CLAMP(pull, -FURTHEST_PULL, FURTHEST_PULL);
}

/// The semitones that take a track to its target, or the whole sound to the tuning key.
static float correction_of(const resynth_tuner *self, const resynth_intonation *track,
                           const resynth_settings *settings)
{
    if (self->key != RESYNTH_NO_KEY) {
        return self->glide + pull_of(self, self->key, settings);
    }
    return self->glide + (track ? settings->snap * track->correction : 0);
}

static void follow_lead(resynth_tuner *self, const resynth_context *context)
{
    const resynth_settings *settings = context->settings;
    const resynth_intonation *lead = resynth_tracks_lead(&self->tracks);
    const float seconds = lead ? settings->retune_seconds : 0;
    if (lead) {
        self->lead_pitch = lead->pitch;
        self->lead_vibrato = resynth_kept_vibrato(seconds) * lead->vibrato;
    }
    if (self->key != settings->tuning_key) {
        self->key = settings->tuning_key;
        self->glide += self->lead_shift - correction_of(self, lead, settings);
    }
    self->glide *= seconds / (seconds + resynth_hop_seconds(context->sizes));
    self->lead_shift = correction_of(self, lead, settings);
}

void resynth_tuner_listen(resynth_tuner *self, const resynth_context *context)
{
    const bool tunes = context->settings->tunes;
    if (tunes && !self->has_members) {
        resynth_tuner_reset(self); // Until now it has heard only what displays asked for
    }
    resynth_tracks_step(&self->tracks, context);
    follow_lead(self, context);
    if (tunes) {
        find_members(self, context);
    }
    self->has_members = tunes;
}

float resynth_tuner_shift(const resynth_tuner *self, const resynth_intonation *track,
                          const resynth_settings *settings, uint32_t voice)
{
    const resynth_voice_settings *own = &settings->voices[voice];
    if (own->key != RESYNTH_NO_KEY) {
        return pull_of(self, own->key, settings);
    }
    const float correction = correction_of(self, track, settings);
    if (voice == 0) {
        return settings->tune_lead * correction;
    }
    if (self->key == RESYNTH_NO_KEY && !track) {
        return correction + own->interval;
    }
    const int32_t target = self->key == RESYNTH_NO_KEY ? track->target : self->key;
    const int32_t in_scale = resynth_scale_harmony(settings->scale, target, own->interval);
    return correction + lerp(own->interval, (float)(in_scale - target), settings->snap);
}

static void aim_members(const resynth_tuner *self, resynth_targets *targets,
                        const resynth_context *context, uint32_t voice)
{
    const resynth_settings *settings = context->settings;
    const resynth_voice_settings *own = &settings->voices[voice];
    const resynth_membership *members = self->members[self->side];
    float ratios[RESYNTH_MAX_TRACKS + 1] = {0}; // Worked out as they are needed
    for (size_t i = 0, count = context->frame->spectrum.peaks.count; i < count; i++) {
        const uint8_t track = members[i].track;
        if (ratios[track] == 0) {
            const float shift = resynth_tuner_shift(
                self, track == RESYNTH_NO_TRACK ? NULL : &self->tracks.at[track], settings, voice);
            ratios[track] = own->ratio * exact_exp2((shift - own->interval) / 12);
        }
        targets->ratio[i] = ratios[track];
        if (settings->stretch != 0) {
            targets->ratio[i] *=
                fast_exp2(settings->stretch * fast_log2(MAX(members[i].multiple, 1)));
        }
    }
}

float resynth_tuner_aim(const resynth_tuner *self, resynth_targets *targets,
                        const resynth_context *context, uint32_t voice)
{
    const resynth_settings *settings = context->settings;
    const resynth_spectrum *spectrum = &context->frame->spectrum;
    const resynth_voice_settings *own = &settings->voices[voice];
    if (settings->tunes) {
        aim_members(self, targets, context, voice);
    } else {
        for (size_t i = 0, count = spectrum->peaks.count; i < count; i++) {
            targets->ratio[i] = own->ratio;
        }
    }
    const uint8_t key = own->key == RESYNTH_NO_KEY ? self->key : own->key;
    const float obeys = voice == 0 ? settings->tune_lead : 1;
    const float amount = obeys * (key == RESYNTH_NO_KEY ? settings->snap : 1);
    targets->kept_chirp = lerp(1, resynth_kept_vibrato(settings->retune_seconds), amount);
    targets->rests = voice == 0 && settings->keeps_frequencies && !spectrum->is_held;

    const float pull = key == RESYNTH_NO_KEY ? 0 : obeys * pull_of(self, key, settings);
    return own->formant_ratio * exact_exp2((1 - settings->keeps_formants) * pull / 12);
}
