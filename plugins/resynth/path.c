//   analyse   window of input -> spectrum of peaks, less its infrasound
//   listen    can the frame sound for two hops? Is it a solo voice? If not, the long window finds
//             crowded tones
//   separate  those tones become peaks of their own
//   follow    each peak's predecessor, the notes, the noisiness and the selection: the frame
//   sound     each voice's shift of the frame, or its remapping of a solo; the same for the held
//             frame of freeze and blur
//   emit      steady peaks -> layer 0, transients -> layer 1, held sines -> layer 2
//
// A hop with a span of 0 has no frame and no job; see pairing.h. The stages that keep state are the
// ordered ones, and the slowest of those sets the pace offline.
#include "plugins/resynth/path.h"

#include "common/util.h"
#include "plugins/resynth/analysis/separation.h"

#include <assert.h>
#include <stdlib.h>

enum {
    FULL_VOICES = 4,         // A job holds every live bin, held sine and transient of so many,
    MOST_OSCILLATORS = 52000 // or nearly, at the highest rates; they take 80 bytes each
};

static void find_spectrum(const resynth_path *self, resynth_hop *hop, gpu_thread thread)
{
    resynth_analyse(&self->workspaces[thread.number].analyser, &hop->frame.spectrum, &hop->input,
                    hop->band, &self->sizes);
}

/// The second hop of a pair waits until listen() has said whether it needs a frame.
static void analyse(void *path, gpu_thread thread, gpu_step *step)
{
    const resynth_path *self = path;
    resynth_hop *hop = self->placed[step->place];
    if (hop->gets_frame && hop->pairing != RESYNTH_SECOND_OF_PAIR) {
        find_spectrum(self, hop, thread);
    } else {
        resynth_frame_clear(&hop->frame);
    }
}

static void listen(void *path, gpu_thread thread, gpu_step *step)
{
    (void)thread;
    resynth_path *self = path;
    resynth_listener_step(&self->listener, self->placed[step->place], &self->sizes);
}

static void separate(void *path, gpu_thread thread, gpu_step *step)
{
    const resynth_path *self = path;
    resynth_hop *hop = self->placed[step->place];
    resynth_spectrum *spectrum = &hop->frame.spectrum;
    if (hop->gets_frame && hop->pairing == RESYNTH_SECOND_OF_PAIR && hop->span > 0) {
        find_spectrum(self, hop, thread);
    }
    if (spectrum->peaks.count > 0) {
        resynth_separate(spectrum, &hop->tones, &self->sizes);
        assert(spectrum->peaks.tones_end <= spectrum->peaks.count);
        self->workspaces[thread.number].analyser.leakage->unmix(spectrum, &self->sizes);
    }
}

/// It forgets a frame that no voice needs, so that watching changes no sound.
static void follow(void *path, gpu_thread thread, gpu_step *step)
{
    (void)thread;
    resynth_path *self = path;
    resynth_hop *hop = self->placed[step->place];
    if (hop->span == 0) {
        return;
    }
    if (hop->gets_frame) {
        const resynth_sizes since = resynth_sizes_since(&hop->frame, &self->sizes);
        resynth_track_partials(&hop->frame.spectrum.peaks, &self->previous->spectrum, &since);
        resynth_frame_finish(&hop->frame, self->previous, &hop->settings, &since);
    }
    self->previous = hop->needs_frame ? &hop->frame : resynth_silence();
}

static void sound(void *path, gpu_thread thread, gpu_step *step)
{
    (void)thread;
    resynth_path *self = path;
    resynth_hop *hop = self->placed[step->place];
    resynth_branches_step(&self->branches, hop, &self->sizes);
    if (self->copies && hop->span > 0) {
        resynth_voice_copies *copies = &self->copies[step->place];
        hop->live_voices = resynth_voice_set_copy(copies->live, &self->branches.live.voices);
        hop->held_voices = resynth_voice_set_copy(copies->held, &self->branches.held.voices);
    }
}

static void emit(void *path, gpu_thread thread, gpu_step *step)
{
    const resynth_path *self = path;
    const resynth_hop *hop = self->placed[step->place];
    if (hop->span == 0) {
        step->size = (gpu_job_size){0};
        return;
    }
    resynth_builder builder = resynth_builder_for(
        thread.context, step->input, hop->span * self->sizes.hop_frames, self->sizes.channels);
    resynth_layers_fill(&self->workspaces[thread.number].layers, &builder, hop, &self->sizes);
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

resynth_hop *resynth_path_next_hop(resynth_path *self, uint32_t place)
{
    self->newest = self->newest < self->places ? self->newest + 1 : 0;
    self->placed[place] = &self->hops[self->newest];
    return self->placed[place];
}

uint32_t resynth_path_max_oscillators(const resynth_sizes *longest)
{
    const uint32_t bins = longest->bins;
    const uint32_t voice = bins + MIN(bins, RESYNTH_MAX_PEAKS) + bins / RESYNTH_MAX_DECIMATION;
    return MIN(FULL_VOICES * voice + RESYNTH_VOICE_COUNT * RESYNTH_TONE_OSCILLATORS,
               MOST_OSCILLATORS);
}

bool resynth_path_init(resynth_path *self, const resynth_sizes *longest, const gpu_queue *queue)
{
    const uint32_t places = gpu_queue_places(queue), threads = gpu_queue_threads(queue);
    self->max_oscillators = resynth_path_max_oscillators(longest);
    self->hops = alloc_zeroed(places + 1, sizeof *self->hops);
    self->placed = alloc_zeroed(places, sizeof(resynth_hop *));
    self->workspaces = alloc_zeroed(threads, sizeof *self->workspaces);
    if (!self->hops || !self->placed || !self->workspaces) {
        return false;
    }
    self->places = places;
    self->threads = threads;
    self->copies = threads > 1 ? alloc_sparse(places * sizeof *self->copies) : NULL;
    bool ok = (threads == 1 || self->copies) && resynth_listener_init(&self->listener) &&
              resynth_branches_init(&self->branches, longest, places, self->max_oscillators);
    for (uint32_t i = 0; ok && i <= places; i++) {
        ok = resynth_spectrum_init(&self->hops[i].frame.spectrum, longest->bins);
    }
    for (uint32_t i = 0; ok && i < threads; i++) {
        ok = resynth_analyser_init(&self->workspaces[i].analyser, longest) &&
             resynth_layers_init(&self->workspaces[i].layers, longest);
    }
    return ok;
}

void resynth_path_release(resynth_path *self)
{
    for (uint32_t i = 0; i < self->threads; i++) {
        resynth_analyser_release(&self->workspaces[i].analyser);
        resynth_layers_release(&self->workspaces[i].layers);
    }
    for (uint32_t i = 0; self->hops && i <= self->places; i++) {
        resynth_spectrum_release(&self->hops[i].frame.spectrum);
    }
    resynth_branches_release(&self->branches);
    resynth_listener_release(&self->listener);
    free_sparse(self->copies, self->places * sizeof *self->copies);
    free(self->workspaces);
    free(self->placed);
    free(self->hops);
}

void resynth_path_reset(resynth_path *self, const resynth_settings *settings)
{
    for (uint32_t i = 0; i < self->threads; i++) {
        resynth_analyser_reset(&self->workspaces[i].analyser, &self->sizes);
        resynth_layers_reset(&self->workspaces[i].layers, &self->sizes);
    }
    resynth_listener_reset(&self->listener, &self->sizes);
    self->previous = resynth_silence();
    self->hops[self->newest].settings = *settings;
    resynth_branches_reset(&self->branches, &self->hops[self->newest]);
}
