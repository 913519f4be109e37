//   analyse   window of input -> spectrum of peaks, less its infrasound
//   listen    is it a solo voice? If not, the long window finds crowded tones
//   separate  those tones become peaks of their own
//   follow    each peak's predecessor, the notes, the noisiness and the selection: the frame
//   sound     each voice's shift of the frame, or its remapping of a solo; the same for the held
//             frame of freeze and blur
//   emit      steady peaks -> layer 0, transients -> layer 1, held sines -> layer 2
//
// The job sums each layer's oscillators in all unison voices, and multiplies the sum by that
// layer's window. The stages that keep state are the ordered ones, and the slowest of those sets
// the pace offline.
#include "plugins/resynth/path.h"

#include "common/util.h"
#include "plugins/resynth/analysis/separation.h"
#include "plugins/resynth/transform/quadrature.h"

#include <assert.h>
#include <stdlib.h>

enum {
    SOLO_NOTES = 5, // A plain shift only asks for a solo, which is among the lowest so many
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
    for (uint32_t i = 0; ok && i < self->places; i++) {
        self->hops[i].held_frame.spectrum.is_held = true;
        ok = resynth_spectrum_init(&self->hops[i].frame.spectrum, bins) &&
             resynth_spectrum_init(&self->hops[i].held_frame.spectrum, bins);
    }
    return ok;
}

bool resynth_path_init(resynth_path *self, const resynth_sizes *longest, const gpu_queue *queue)
{
    self->period = SIMD_SELECT(resynth_period_cpu);
    self->max_oscillators = resynth_path_max_oscillators(longest);
    self->steady_room =
        self->max_oscillators - RESYNTH_VOICE_COUNT * (longest->bins / RESYNTH_MAX_DECIMATION);
    resynth_voice_set_init(&self->live.voices);
    resynth_voice_set_init(&self->held.voices);
    self->hops = alloc_zeroed(gpu_queue_places(queue), sizeof *self->hops);
    self->workspaces = alloc_zeroed(gpu_queue_threads(queue), sizeof *self->workspaces);
    if (!self->hops || !self->workspaces) {
        return false;
    }
    self->places = gpu_queue_places(queue);
    self->threads = gpu_queue_threads(queue);
    self->copies = self->threads > 1 ? alloc_sparse(self->places * sizeof *self->copies) : NULL;
    bool ok = (self->threads == 1 || self->copies) && init_frames(self, longest->bins);
    for (uint32_t i = 0; ok && i < self->threads; i++) {
        ok = resynth_analyser_init(&self->workspaces[i].analyser, longest) &&
             resynth_layers_init(&self->workspaces[i].layers, longest);
    }
    return ok && resynth_tone_finder_init(&self->tone_finder);
}

void resynth_path_release(resynth_path *self)
{
    for (uint32_t i = 0; i < self->threads; i++) {
        resynth_analyser_release(&self->workspaces[i].analyser);
        resynth_layers_release(&self->workspaces[i].layers);
    }
    for (uint32_t i = 0; i < self->places; i++) {
        resynth_spectrum_release(&self->hops[i].frame.spectrum);
        resynth_spectrum_release(&self->hops[i].held_frame.spectrum);
    }
    resynth_spectrum_release(&self->silence.spectrum);
    resynth_tone_finder_release(&self->tone_finder);
    free_sparse(self->copies, self->places * sizeof *self->copies);
    free(self->workspaces);
    free(self->hops);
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
        resynth_analyser_reset(&self->workspaces[i].analyser, sizes);
        resynth_layers_reset(&self->workspaces[i].layers, sizes);
    }
    resynth_tone_finder_reset(&self->tone_finder, sizes);
    self->heard_solo = &self->silence.solo;
    resynth_hold_reset(&self->hold);
    branch_reset(&self->live, &self->silence);
    branch_reset(&self->held, &self->silence);
    self->previous = &self->silence;
    self->hops[0].settings = *settings;
    self->hop = &self->hops[0];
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
    const bool needs_chords = settings->tunes || settings->moves_formants || settings->freeze ||
                              settings->blur_seconds > 0;
    resynth_find_notes(&frame->notes, &frame->spectrum, &previous->notes,
                       needs_chords ? RESYNTH_MAX_NOTES : SOLO_NOTES, sizes);
    frame->noisiness = resynth_find_noisiness(&frame->spectrum.peaks, &previous->noisiness, sizes);
    resynth_select_peaks(&frame->selection, &frame->spectrum.peaks, &previous->selection,
                         settings->partials);
}

static void analyse(void *path, gpu_thread thread, gpu_step *step)
{
    resynth_path *self = path;
    resynth_hop *hop = &self->hops[step->place];
    if (hop->gets_frame) {
        resynth_analyse(&self->workspaces[thread.number].analyser, &hop->frame.spectrum,
                        &hop->input, hop->band, &self->sizes);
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
    const resynth_period period = self->period->find(&hop->input, &self->sizes);
    resynth_find_solo(&frame->solo, &frame->spectrum, period, previous, &self->sizes);
}

/// This stage and follow() forget a frame that no voice needs, so that watching changes no sound.
static void listen(void *path, gpu_thread thread, gpu_step *step)
{
    (void)thread;
    resynth_path *self = path;
    resynth_hop *hop = &self->hops[step->place];
    if (hop->gets_frame) {
        look_for_solo(self, hop, self->heard_solo);
    }
    self->heard_solo = hop->needs_frame ? &hop->frame.solo : &self->silence.solo;
    hop->tones.count = 0;
    if (!hop->needs_frame || hop->frame.spectrum.peaks.count == 0) {
        resynth_tone_finder_forget(&self->tone_finder);
        return;
    }
    const resynth_tones *tones = &self->tone_finder.tones;
    resynth_tone_finder_step(&self->tone_finder, &hop->input, &self->sizes);
    if (hop->frame.solo.voicing == RESYNTH_NOT_SOLO) {
        hop->tones.count = tones->count;
        memcpy(hop->tones.at, tones->at, tones->count * sizeof *tones->at);
    }
}

static void separate(void *path, gpu_thread thread, gpu_step *step)
{
    const resynth_path *self = path;
    resynth_hop *hop = &self->hops[step->place];
    resynth_spectrum *spectrum = &hop->frame.spectrum;
    if (spectrum->peaks.count > 0) {
        resynth_separate(spectrum, &hop->tones, &self->sizes);
        assert(spectrum->peaks.tones_end <= spectrum->peaks.count);
        self->workspaces[thread.number].analyser.leakage->unmix(spectrum, &self->sizes);
    }
}

static void follow(void *path, gpu_thread thread, gpu_step *step)
{
    (void)thread;
    resynth_path *self = path;
    resynth_hop *hop = &self->hops[step->place];
    if (hop->gets_frame) {
        resynth_track_partials(&hop->frame.spectrum.peaks, &self->previous->spectrum, &self->sizes);
        finish_frame(&hop->frame, self->previous, &hop->settings, &self->sizes);
    }
    self->previous = hop->needs_frame ? &hop->frame : &self->silence;
}

static void transform_live(resynth_path *self)
{
    const resynth_context live = context_of(self, &self->live);
    resynth_tuner_listen(&self->live.voices.tuner, &live);
    if (self->hop->needs_frame && self->hold.share < 1) {
        resynth_voice_set_step(&self->live.voices, &live, self->hop->lead_is_input,
                               oscillators_for_a_branch(self));
    } else {
        resynth_voice_set_reset(&self->live.voices);
    }
}

static void transform_held(resynth_path *self, resynth_frame *frame)
{
    if (self->hold.share == 0) {
        branch_reset(&self->held, &self->silence);
        return;
    }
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

static void sound(void *path, gpu_thread thread, gpu_step *step)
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
        resynth_hold_step(&self->hold, &hop->held_frame.spectrum, &live);
    }
    transform_live(self);
    transform_held(self, &hop->held_frame);
    hop->held_share = self->hold.share;
    hop->live_voices = self->live.voices.at;
    hop->held_voices = self->held.voices.at;
    if (self->copies) {
        hop->live_voices =
            resynth_voice_set_copy(self->copies[step->place].live, &self->live.voices);
        hop->held_voices =
            resynth_voice_set_copy(self->copies[step->place].held, &self->held.voices);
    }

    const float live_gain = settings->mix * sqrtf(1 - self->hold.share);
    const float lead_gain = live_gain * settings->voices[0].left;
    hop->bypass = (resynth_bypass){hop->lead_is_input ? lead_gain : 0, lead_gain};
    if (hop->needs_frame && !settings->mutes_infrasound) {
        hop->bypass.infrasound = hop->frame.spectrum.infrasound;
    }
    hop->notes = resynth_read_notes(self);
}

static void emit(void *path, gpu_thread thread, gpu_step *step)
{
    const resynth_path *self = path;
    resynth_builder builder = resynth_builder_for(thread.context, step->input,
                                                  self->sizes.hop_frames, self->sizes.channels);
    resynth_layers_fill(&self->workspaces[thread.number].layers, &builder, &self->hops[step->place],
                        &self->sizes);
    assert(builder.oscillators.count <= self->max_oscillators);
    step->size = resynth_builder_finish(&builder);
}

gpu_step_hooks resynth_path_stages(resynth_path *self)
{
    return (gpu_step_hooks){
        self,
        {{analyse}, {listen, true}, {separate}, {follow, true}, {sound, true}, {emit}},
        .may_lag = true};
}
