//   input -> spectrum -> notes, selection -+-> voices -+-> steady peaks -------------> layer 0
//                                          |           +-> transients, short window -> layer 1
//                                          +-> hold -> notes, selection -> voices ---> layer 2
//
// The job sums each layer's oscillators in all unison voices, and multiplies the sum by that
// layer's window.
#include "plugins/resynth/path.h"

#include "common/util.h"
#include "plugins/resynth/transform/quadrature.h"

#include <assert.h>
#include <stdlib.h>

enum {
    STEADY_LAYER,
    TRANSIENT_LAYER,
    HELD_LAYER,

    FULL_VOICES = 4 // A job holds every live bin, held sine and transient of so many
};

static const float OSCILLATORS_A_SECOND = 7e7F; // About a third of a core

static bool branch_init(resynth_branch *self, uint32_t bins, bool is_held)
{
    resynth_voice_set_init(&self->voices);
    self->frame = &self->frames[0];
    self->previous = &self->frames[1];
    self->frame->spectrum.is_held = self->previous->spectrum.is_held = is_held;
    return resynth_spectrum_init(&self->frames[0].spectrum, bins) &&
           resynth_spectrum_init(&self->frames[1].spectrum, bins);
}

static void branch_release(resynth_branch *self)
{
    resynth_spectrum_release(&self->frames[0].spectrum);
    resynth_spectrum_release(&self->frames[1].spectrum);
}

static void branch_reset(resynth_branch *self)
{
    resynth_frame_clear(self->frame);
    resynth_voice_set_reset(&self->voices);
    resynth_tuner_reset(&self->voices.tuner);
}

/// The frame becomes the previous one. Returns the spectrum of the next, to be filled in.
static resynth_spectrum *next_spectrum(resynth_branch *self)
{
    resynth_frame *oldest = self->previous;
    self->previous = self->frame;
    self->frame = oldest;
    return &oldest->spectrum;
}

bool resynth_path_init(resynth_path *self, const resynth_sizes *longest)
{
    self->emit = SIMD_SELECT(resynth_emit_cpu);
    self->steady_room = resynth_path_max_oscillators(longest) -
                        RESYNTH_VOICE_COUNT * (longest->bins / RESYNTH_MAX_DECIMATION);
    self->fade = alloc_zeroed(2 * longest->hop_frames, sizeof(float));
    self->unwindowed = alloc_zeroed(2 * longest->hop_frames, sizeof(float));
    return self->fade && self->unwindowed && resynth_input_init(&self->input, longest) &&
           resynth_analyser_init(&self->analyser, longest) &&
           resynth_transients_init(&self->transients, longest) &&
           branch_init(&self->live, longest->bins, false) &&
           branch_init(&self->held, longest->bins, true);
}

void resynth_path_release(resynth_path *self)
{
    resynth_input_release(&self->input);
    resynth_analyser_release(&self->analyser);
    resynth_transients_release(&self->transients);
    branch_release(&self->live);
    branch_release(&self->held);
    free(self->fade);
    free(self->unwindowed);
}

uint32_t resynth_path_max_oscillators(const resynth_sizes *longest)
{
    const uint32_t bins = longest->bins;
    return FULL_VOICES * (bins + MIN(bins, RESYNTH_MAX_PEAKS) + bins / RESYNTH_MAX_DECIMATION);
}

/// What each branch that sounds may put in the job: what there is room for beside the transients,
/// and what one core can play in all unison voices.
static uint32_t oscillators_for_a_branch(const resynth_path *self)
{
    const float copies =
        (float)MAX(self->unison.voices, self->unison.progress < 1 ? self->unison.fading_voices : 1);
    const float affordable = OSCILLATORS_A_SECOND * resynth_hop_seconds(&self->sizes) / copies;
    const uint32_t branches = (uint32_t)(self->hold.share > 0) + (self->hold.share < 1);
    return MIN(self->steady_room, (uint32_t)affordable) / branches;
}

void resynth_path_reset(resynth_path *self)
{
    const resynth_sizes *sizes = &self->sizes;
    resynth_input_reset(&self->input, sizes);
    resynth_analyser_reset(&self->analyser, sizes);
    resynth_transients_reset(&self->transients, sizes);
    resynth_hold_reset(&self->hold);
    resynth_unison_reset(&self->unison, &self->settings);
    branch_reset(&self->live);
    branch_reset(&self->held);
    self->resting_seconds = RESYNTH_REST_SECONDS;
    self->needs_frames = false;

    const uint32_t hop = sizes->hop_frames;
    for (uint32_t i = 0; i < 2 * hop; i++) {
        const float time = ((float)i - (float)hop) / (float)sizes->window_frames;
        self->fade[i] = i ? 0.5F - 0.5F * resynth_cos(i * resynth_bin_step(2 * hop)) : 0;
        self->unwindowed[i] = self->fade[i] / resynth_window_at(time);
    }
}

/// Also counts the time since the lead voice last moved a partial.
static bool lead_changes_nothing(resynth_path *self)
{
    const resynth_settings *settings = &self->settings;
    const float longer = self->resting_seconds + resynth_hop_seconds(&self->sizes);
    self->resting_seconds = settings->keeps_frequencies ? MIN(longer, RESYNTH_REST_SECONDS) : 0;
    return self->resting_seconds == RESYNTH_REST_SECONDS && settings->keeps_levels &&
           self->unison.voices == 1 && self->unison.progress == 1;
}

static bool voices_need_frames(const resynth_path *self)
{
    bool needed = !self->lead_is_input || self->settings.tunes ||
                  resynth_hold_is_active(&self->hold, &self->settings);
    for (uint32_t i = 1; i < RESYNTH_VOICE_COUNT; i++) {
        needed = needed || resynth_voice_is_on(&self->settings.voices[i]);
    }
    return needed;
}

static resynth_context context_of(const resynth_path *self, const resynth_branch *branch)
{
    return (resynth_context){branch->frame, &self->settings, &self->sizes};
}

/// Adds the notes and the selection to a branch's new spectrum.
static void finish_frame(const resynth_path *self, resynth_branch *branch)
{
    resynth_frame *frame = branch->frame;
    const resynth_frame *previous = branch->previous;
    assert(resynth_spectrum_is_valid(&frame->spectrum, &previous->spectrum, &self->sizes));
    resynth_find_notes(&frame->notes, &frame->spectrum, &previous->notes, &self->sizes);
    resynth_select_peaks(&frame->selection, &frame->spectrum.peaks, &previous->selection,
                         self->settings.partials);
}

static void analyse(resynth_path *self, bool is_watched)
{
    if (!self->needs_frames) {
        resynth_frame_clear(self->live.frame); // The sound must not depend on who has watched
    }
    self->needs_frames = voices_need_frames(self);
    if (self->needs_frames || is_watched) {
        resynth_spectrum *spectrum = next_spectrum(&self->live);
        resynth_analyse(&self->analyser, spectrum, &self->input, &self->live.previous->spectrum,
                        &self->sizes);
        finish_frame(self, &self->live);
    }
}

static void transform_live(resynth_path *self)
{
    const resynth_context live = context_of(self, &self->live);
    resynth_tuner_listen(&self->live.voices.tuner, &live);
    if (self->needs_frames && self->hold.share < 1) {
        resynth_voice_set_step(&self->live.voices, &live, self->lead_is_input,
                               oscillators_for_a_branch(self));
        resynth_transients_find(&self->transients, live.frame, &self->sizes);
    } else {
        resynth_voice_set_reset(&self->live.voices);
    }
}

static void transform_held(resynth_path *self)
{
    if (self->hold.share == 0) {
        branch_reset(&self->held);
        return;
    }
    finish_frame(self, &self->held);
    const resynth_context held = context_of(self, &self->held);
    resynth_tuner_listen(&self->held.voices.tuner, &held);
    resynth_voice_set_step(&self->held.voices, &held, false, oscillators_for_a_branch(self));
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT && self->hold.share < 1; i++) {
        resynth_shift *shift = &self->held.voices.at[i].shift;
        if (shift->is_sounding) {
            resynth_keep_quadrature(shift, &held, &self->live.voices.at[i].shift,
                                    &self->live.frame->spectrum);
        }
    }
}

/// Appends the layer's oscillators to those of the layer before, and writes its window.
static void fill_layer(resynth_path *self, resynth_builder *builder, uint32_t layer, float gain)
{
    const bool is_held = layer == HELD_LAYER;
    const resynth_branch *branch = is_held ? &self->held : &self->live;
    const resynth_context context = context_of(self, branch);
    for (uint32_t i = 0; i < RESYNTH_VOICE_COUNT && gain > 0; i++) {
        const resynth_voice_settings *settings = &self->settings.voices[i];
        const resynth_shift *shift = &branch->voices.at[i].shift;
        assert(!shift->is_sounding || shift->count == context.frame->spectrum.peaks.count);
        if (shift->is_sounding && layer == TRANSIENT_LAYER) {
            self->emit->transients(&builder->oscillators, &self->transients, shift, settings);
        } else if (shift->is_sounding) {
            self->emit->peaks(&builder->oscillators, &context, shift, settings);
        }
    }
    float *window = resynth_builder_end_layer(builder, layer);
    if (!window) {
        return;
    }
    const float *shape = is_held ? self->fade : self->unwindowed;
    for (size_t i = 0; i < 2 * (size_t)self->sizes.hop_frames; i++) {
        window[i] = gain * shape[i];
    }
    if (layer == TRANSIENT_LAYER) {
        self->transients.loops->shape_window(&self->transients, &self->sizes, window);
    }
}

float resynth_path_step(resynth_path *self, resynth_builder *builder, bool is_watched)
{
    const resynth_sizes *sizes = &self->sizes;
    const resynth_settings *settings = &self->settings;
    resynth_input_step(&self->input, sizes);
    resynth_unison_step(&self->unison, settings, sizes, builder->job);
    resynth_hold_listen(&self->hold, self->input.power, sizes);
    self->lead_is_input = lead_changes_nothing(self);

    analyse(self, is_watched);
    if (self->needs_frames) {
        const resynth_context live = context_of(self, &self->live);
        resynth_hold_step(&self->hold, next_spectrum(&self->held), &live);
    }
    transform_live(self);
    transform_held(self);

    const float live_gain = settings->mix * sqrtf(1 - self->hold.share);
    fill_layer(self, builder, STEADY_LAYER, live_gain);
    fill_layer(self, builder, TRANSIENT_LAYER, live_gain);
    fill_layer(self, builder, HELD_LAYER, settings->mix * sqrtf(self->hold.share));
    return self->lead_is_input ? live_gain * settings->voices[0].left : 0;
}
