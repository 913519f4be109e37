//   input -> spectrum -> notes, selection -+-> voices -+-> steady peaks -------------> layer 0
//                                          |           +-> transients, short window -> layer 1
//                                          +-> hold -> notes, selection -> voices ---> layer 2
//
// The job sums each layer's oscillators in all unison voices, and multiplies the sum by that
// layer's window.
#include "plugins/resynth/path.h"

#include "common/util.h"
#include "plugins/resynth/analysis/separation.h"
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

static void branch_reset(resynth_branch *self, const resynth_frame *silence)
{
    self->frame = silence;
    resynth_voice_set_reset(&self->voices);
    resynth_tuner_reset(&self->voices.tuner);
}

static bool init_frames(resynth_path *self, uint32_t bins)
{
    bool ok = resynth_spectrum_init(&self->silence.spectrum, bins);
    for (size_t i = 0; ok && i < COUNT_OF(self->held_frames); i++) {
        self->held_frames[i].spectrum.is_held = true;
        ok = resynth_spectrum_init(&self->held_frames[i].spectrum, bins);
    }
    for (uint32_t i = 0; ok && i < self->places; i++) {
        ok = resynth_spectrum_init(&self->hops[i].frame.spectrum, bins);
    }
    return ok;
}

bool resynth_path_init(resynth_path *self, const resynth_sizes *longest, const gpu_queue *queue)
{
    self->period = SIMD_SELECT(resynth_period_cpu);
    self->emit = SIMD_SELECT(resynth_emit_cpu);
    self->max_oscillators = resynth_path_max_oscillators(longest);
    self->steady_room =
        self->max_oscillators - RESYNTH_VOICE_COUNT * (longest->bins / RESYNTH_MAX_DECIMATION);
    resynth_voice_set_init(&self->live.voices);
    resynth_voice_set_init(&self->held.voices);
    self->fade = alloc_zeroed(2 * longest->hop_frames, sizeof(float));
    self->unwindowed = alloc_zeroed(2 * longest->hop_frames, sizeof(float));
    self->hops = alloc_zeroed(gpu_queue_places(queue), sizeof *self->hops);
    self->analysers = alloc_zeroed(gpu_queue_threads(queue), sizeof *self->analysers);
    if (!self->fade || !self->unwindowed || !self->hops || !self->analysers) {
        return false;
    }
    self->places = gpu_queue_places(queue);
    self->threads = gpu_queue_threads(queue);
    bool ok = init_frames(self, longest->bins);
    for (uint32_t i = 0; ok && i < self->threads; i++) {
        ok = resynth_analyser_init(&self->analysers[i], longest);
    }
    return ok && resynth_tone_finder_init(&self->tone_finder) &&
           resynth_transients_init(&self->transients, longest);
}

void resynth_path_release(resynth_path *self)
{
    for (uint32_t i = 0; i < self->threads; i++) {
        resynth_analyser_release(&self->analysers[i]);
    }
    for (uint32_t i = 0; i < self->places; i++) {
        resynth_spectrum_release(&self->hops[i].frame.spectrum);
    }
    resynth_spectrum_release(&self->held_frames[0].spectrum);
    resynth_spectrum_release(&self->held_frames[1].spectrum);
    resynth_spectrum_release(&self->silence.spectrum);
    resynth_tone_finder_release(&self->tone_finder);
    resynth_transients_release(&self->transients);
    free(self->analysers);
    free(self->hops);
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
    const resynth_unison *unison = &self->hop->unison;
    const float copies =
        (float)MAX(unison->voices, unison->progress < 1 ? unison->fading_voices : 1);
    const float affordable = OSCILLATORS_A_SECOND * resynth_hop_seconds(&self->sizes) / copies;
    const uint32_t branches = (uint32_t)(self->hold.share > 0) + (self->hold.share < 1);
    return MIN(self->steady_room, (uint32_t)affordable) / branches;
}

void resynth_path_reset(resynth_path *self, const resynth_settings *settings)
{
    const resynth_sizes *sizes = &self->sizes;
    for (uint32_t i = 0; i < self->threads; i++) {
        resynth_analyser_reset(&self->analysers[i], sizes);
    }
    resynth_transients_reset(&self->transients, sizes);
    resynth_tone_finder_reset(&self->tone_finder, sizes);
    resynth_hold_reset(&self->hold);
    branch_reset(&self->live, &self->silence);
    branch_reset(&self->held, &self->silence);
    self->previous = &self->silence;
    self->hops[0].settings = *settings;
    self->hop = &self->hops[0];

    const uint32_t hop = sizes->hop_frames;
    for (uint32_t i = 0; i < 2 * hop; i++) {
        const float time = ((float)i - (float)hop) / (float)sizes->window_frames;
        self->fade[i] = i ? 0.5F - 0.5F * resynth_cos(i * resynth_bin_step(2 * hop)) : 0;
        self->unwindowed[i] = self->fade[i] / resynth_window_at(time);
    }
}

static resynth_context context_of(const resynth_path *self, const resynth_branch *branch)
{
    return (resynth_context){branch->frame, &self->hop->settings, &self->sizes};
}

/// Adds the notes, the noisiness and the selection to a frame's new spectrum.
static void finish_frame(resynth_frame *frame, const resynth_frame *previous,
                         const resynth_settings *settings, const resynth_sizes *sizes)
{
    assert(resynth_spectrum_is_valid(&frame->spectrum, &previous->spectrum, sizes));
    resynth_find_notes(&frame->notes, &frame->spectrum, &previous->notes, sizes);
    frame->noisiness = resynth_find_noisiness(&frame->spectrum.peaks, &previous->noisiness, sizes);
    resynth_select_peaks(&frame->selection, &frame->spectrum.peaks, &previous->selection,
                         settings->partials);
}

static void analyse(void *path, uint32_t thread, gpu_step *step)
{
    resynth_path *self = path;
    resynth_hop *hop = &self->hops[step->place];
    if (hop->gets_frame) {
        resynth_analyse(&self->analysers[thread], &hop->frame.spectrum, &hop->input, &self->sizes);
    } else {
        resynth_frame_clear(&hop->frame);
    }
}

static void look_for_solo(const resynth_path *self, resynth_hop *hop, const resynth_solo *previous)
{
    const resynth_settings *settings = &hop->settings;
    resynth_frame *frame = &hop->frame;
    if (!settings->moves_formants || settings->frequency_shift != 0 || settings->stretch != 0 ||
        frame->spectrum.peaks.count > settings->partials || frame->spectrum.peaks.count == 0) {
        resynth_solo_clear(&frame->solo);
        return;
    }
    const resynth_period period =
        self->period->find(&hop->input, resynth_solo_expects(previous), &self->sizes);
    resynth_find_solo(&frame->solo, &frame->spectrum, period, previous, &self->sizes);
}

static void track(void *path, uint32_t thread, gpu_step *step)
{
    resynth_path *self = path;
    resynth_hop *hop = &self->hops[step->place];
    resynth_analyser *analyser = &self->analysers[thread];
    resynth_spectrum *spectrum = &hop->frame.spectrum;
    const resynth_frame *previous = self->previous;
    self->previous = hop->needs_frame ? &hop->frame : &self->silence; // Watching changes no sound
    if (!hop->gets_frame) {
        return;
    }
    look_for_solo(self, hop, &previous->solo);
    if (previous->spectrum.peaks.count == 0) {
        resynth_tone_finder_forget(&self->tone_finder);
    }
    if (hop->needs_frame && spectrum->peaks.count > 0) {
        resynth_tone_finder_step(&self->tone_finder, &hop->input, &self->sizes);
        if (hop->frame.solo.voicing == RESYNTH_NOT_SOLO) {
            resynth_separate(spectrum, &self->tone_finder.tones, &self->sizes);
        }
    }
    if (spectrum->peaks.count > 0) {
        analyser->leakage->unmix(spectrum, &self->sizes);
    }
    resynth_track_partials(&spectrum->peaks, &previous->spectrum, &self->sizes);
    finish_frame(&hop->frame, previous, &hop->settings, &self->sizes);
}

static void transform_live(resynth_path *self)
{
    const resynth_context live = context_of(self, &self->live);
    resynth_tuner_listen(&self->live.voices.tuner, &live);
    if (self->hop->needs_frame && self->hold.share < 1) {
        resynth_voice_set_step(&self->live.voices, &live, self->hop->lead_is_input,
                               oscillators_for_a_branch(self));
        resynth_transients_find(&self->transients, live.frame, &self->sizes);
    } else {
        resynth_voice_set_reset(&self->live.voices);
    }
}

/// Two frames take turns, since each needs the one before.
static resynth_frame *next_held_frame(resynth_path *self)
{
    return &self->held_frames[self->held.frame == &self->held_frames[0]];
}

static void transform_held(resynth_path *self)
{
    if (self->hold.share == 0) {
        branch_reset(&self->held, &self->silence);
        return;
    }
    resynth_frame *frame = next_held_frame(self);
    finish_frame(frame, self->held.frame, &self->hop->settings, &self->sizes);
    self->held.frame = frame;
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
        const resynth_voice_settings *settings = &context.settings->voices[i];
        const resynth_shift *shift = &branch->voices.at[i].shift;
        assert(!shift->is_sounding || shift->count == context.frame->spectrum.peaks.count);
        const resynth_remap *remap = &branch->voices.at[i].remap;
        if (remap->count > 0) {
            if (layer == STEADY_LAYER) {
                self->emit->moves(&builder->oscillators, &context, remap, settings);
            }
        } else if (shift->is_sounding && layer == TRANSIENT_LAYER) {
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

static void sound(void *path, uint32_t thread, gpu_step *step)
{
    (void)thread;
    resynth_path *self = path;
    resynth_hop *hop = &self->hops[step->place];
    const resynth_settings *settings = &hop->settings;
    self->hop = hop;
    self->live.frame = &hop->frame;
    resynth_hold_listen(&self->hold, hop->input.power, &self->sizes);
    if (hop->needs_frame) {
        const resynth_context live = context_of(self, &self->live);
        resynth_hold_step(&self->hold, &next_held_frame(self)->spectrum, &live);
    }
    transform_live(self);
    transform_held(self);

    const float live_gain = settings->mix * sqrtf(1 - self->hold.share);
    fill_layer(self, &hop->builder, STEADY_LAYER, live_gain);
    fill_layer(self, &hop->builder, TRANSIENT_LAYER, live_gain);
    fill_layer(self, &hop->builder, HELD_LAYER, settings->mix * sqrtf(self->hold.share));
    assert(hop->builder.oscillators.count <= self->max_oscillators);
    step->size = resynth_builder_finish(&hop->builder);
    const float lead_gain = live_gain * settings->voices[0].left;
    hop->bypass = (resynth_bypass){hop->lead_is_input ? lead_gain : 0, lead_gain};
    if (hop->needs_frame && !settings->mutes_infrasound) {
        hop->bypass.infrasound = hop->frame.spectrum.infrasound;
    }
    hop->notes = resynth_read_notes(self);
}

gpu_step_hooks resynth_path_stages(resynth_path *self)
{
    return (gpu_step_hooks){self, {{analyse}, {track, true}, {sound, true}}, .may_lag = true};
}
