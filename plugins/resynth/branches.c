#include "plugins/resynth/branches.h"

#include "common/util.h"
#include "plugins/resynth/synthesis/emit.h"
#include "plugins/resynth/transform/quadrature.h"

#include <stdlib.h>

static const float OSCILLATORS_A_SECOND = 7e7F; // About a third of a core

bool resynth_branches_init(resynth_branches *self, const resynth_sizes *longest, uint32_t places,
                           uint32_t max_oscillators)
{
    const uint32_t transients = longest->bins / RESYNTH_MAX_DECIMATION;
    self->room = max_oscillators - RESYNTH_VOICE_COUNT * (transients + RESYNTH_TONE_OSCILLATORS);
    resynth_voice_set_init(&self->live.voices);
    resynth_voice_set_init(&self->held.voices);
    self->held_frames = alloc_zeroed(places, sizeof *self->held_frames);
    self->held_count = self->held_frames ? places : 0;
    bool ok = self->held_frames;
    for (uint32_t i = 0; ok && i < places; i++) {
        self->held_frames[i].spectrum.is_held = true;
        ok = resynth_spectrum_init(&self->held_frames[i].spectrum, longest->bins);
    }
    return ok;
}

void resynth_branches_release(resynth_branches *self)
{
    for (uint32_t i = 0; i < self->held_count; i++) {
        resynth_spectrum_release(&self->held_frames[i].spectrum);
    }
    free(self->held_frames);
}

static void branch_reset(resynth_branch *self)
{
    self->frame = resynth_silence();
    resynth_voice_set_reset(&self->voices);
    resynth_tuner_reset(&self->voices.tuner);
}

void resynth_branches_reset(resynth_branches *self, const resynth_hop *hop)
{
    resynth_hold_reset(&self->hold);
    branch_reset(&self->live);
    branch_reset(&self->held);
    self->hop = hop;
}

/// What each branch that sounds may put in the job: what there is room for, and what one core can
/// play in all unison voices.
static uint32_t oscillators_for_a_branch(const resynth_branches *self, const resynth_sizes *sizes)
{
    const resynth_unison *unison = &self->hop->unison;
    const float copies =
        (float)MAX(unison->voices, unison->progress < 1 ? unison->fading_voices : 1);
    const float affordable = OSCILLATORS_A_SECOND * resynth_hop_seconds(sizes) / copies;
    const uint32_t branches = (uint32_t)(self->hold.share > 0) + (self->hold.share < 1);
    return MIN(self->room, (uint32_t)affordable) / branches;
}

static void step_live(resynth_branches *self, const resynth_context *live, uint32_t oscillators)
{
    self->live.frame = live->frame;
    resynth_tuner_listen(&self->live.voices.tuner, live);
    if (self->hop->needs_frame && self->hold.share < 1) {
        resynth_voice_set_step(&self->live.voices, live, self->hop->lead_is_input, oscillators);
    } else {
        resynth_voice_set_reset(&self->live.voices);
    }
}

/// The frame has its spectrum from the hold.
static void step_held(resynth_branches *self, resynth_frame *frame, const resynth_context *live,
                      uint32_t oscillators)
{
    if (self->hold.share == 0) {
        branch_reset(&self->held);
        return;
    }
    const resynth_context held = {frame, live->settings, live->sizes};
    frame->elapsed_hops = live->frame->elapsed_hops;
    resynth_frame_finish(frame, self->held.frame, held.settings, held.sizes);
    self->held.frame = frame;
    resynth_tuner_listen(&self->held.voices.tuner, &held);
    resynth_voice_set_step(&self->held.voices, &held, false, oscillators);
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT && self->hold.share < 1; i++) {
        resynth_shift *shift = &self->held.voices.at[i].shift;
        if (shift->is_sounding) {
            resynth_keep_quadrature(shift, &held, &self->live.voices.at[i].shift,
                                    &live->frame->spectrum);
        }
    }
}

static void take_frame(resynth_branches *self, resynth_hop *hop, const resynth_sizes *sizes)
{
    const resynth_sizes since = resynth_sizes_since(&hop->frame, sizes);
    const resynth_context live = {&hop->frame, &hop->settings, &since};
    self->newest_held = (self->newest_held + 1) % self->held_count;
    resynth_frame *held = &self->held_frames[self->newest_held];
    hop->held_frame = held;
    self->hop = hop;
    if (hop->needs_frame) {
        resynth_hold_step(&self->hold, &held->spectrum, &live);
    }
    const uint32_t oscillators = oscillators_for_a_branch(self, sizes);
    step_live(self, &live, oscillators);
    step_held(self, held, &live, oscillators);
}

static resynth_bypass bypass_for(const resynth_branches *self, const resynth_hop *hop)
{
    const resynth_settings *settings = &hop->settings;
    const float lead_gain = settings->mix * sqrtf(1 - self->hold.share) * settings->voices[0].left;
    resynth_bypass bypass = {hop->lead_is_input ? lead_gain : 0, lead_gain};
    if (hop->needs_frame && !settings->mutes_infrasound) {
        bypass.infrasound = self->live.frame->spectrum.infrasound[hop->span == 0];
    }
    return bypass;
}

void resynth_branches_step(resynth_branches *self, resynth_hop *hop, const resynth_sizes *sizes)
{
    resynth_hold_listen(&self->hold, hop->input.power, sizes);
    if (hop->span > 0) {
        take_frame(self, hop, sizes);
    }
    hop->held_share = self->hold.share;
    hop->live_voices = self->live.voices.at;
    hop->held_voices = self->held.voices.at;
    hop->bypass = bypass_for(self, hop);
    hop->notes = resynth_read_notes(self);
}
