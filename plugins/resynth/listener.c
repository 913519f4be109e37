#include "plugins/resynth/listener.h"

bool resynth_listener_init(resynth_listener *self)
{
    self->period = SIMD_SELECT(resynth_period_cpu);
    return resynth_tone_finder_init(&self->tone_finder);
}

void resynth_listener_release(resynth_listener *self)
{
    resynth_tone_finder_release(&self->tone_finder);
}

void resynth_listener_reset(resynth_listener *self, const resynth_sizes *sizes)
{
    resynth_tone_finder_reset(&self->tone_finder, sizes);
    self->solo = &resynth_silence()->solo;
    self->span = 1;
    self->noisiness = (resynth_noisiness){0};
}

static void choose_span(resynth_listener *self, resynth_hop *hop, const resynth_sizes *sizes)
{
    const resynth_peaks *peaks = &hop->frame.spectrum.peaks;
    if (hop->pairing == RESYNTH_FIRST_OF_PAIR) {
        self->noisiness = resynth_find_noisiness(peaks, &self->noisiness, sizes);
        hop->span = hop->is_blurred || resynth_is_steady(peaks, &self->noisiness, sizes) ? 2 : 1;
    } else if (hop->pairing == RESYNTH_SECOND_OF_PAIR) {
        hop->span = self->span == 2 ? 0 : 1;
    } else {
        self->noisiness = (resynth_noisiness){0};
        hop->span = 1;
    }
    hop->frame.elapsed_hops = self->span == 0 ? 2 : 1;
    self->span = hop->span;
}

/// It forgets a frame that no voice needs, so that watching changes no sound.
static void look_for_solo(resynth_listener *self, resynth_hop *hop, const resynth_sizes *sizes)
{
    const resynth_settings *settings = &hop->settings;
    resynth_frame *frame = &hop->frame;
    if (!settings->moves_formants || settings->frequency_shift != 0 || settings->stretch != 0 ||
        frame->spectrum.peaks.count > settings->partials || frame->spectrum.peaks.count == 0) {
        resynth_solo_clear(&frame->solo);
    } else {
        const resynth_period period = self->period->find(&hop->input, sizes);
        resynth_find_solo(&frame->solo, &frame->spectrum, period, self->solo, sizes);
    }
    self->solo = hop->needs_frame ? &frame->solo : &resynth_silence()->solo;
}

static void look_for_tones(resynth_listener *self, resynth_hop *hop, const resynth_sizes *sizes)
{
    hop->tones.count = 0;
    if (!hop->needs_frame || resynth_input_is_silent(&hop->input, sizes)) {
        resynth_tone_finder_forget(&self->tone_finder);
        return;
    }
    const resynth_tones *tones = &self->tone_finder.tones;
    resynth_tone_finder_step(&self->tone_finder, &hop->input, sizes);
    if (hop->span > 0 && hop->frame.solo.voicing == RESYNTH_NOT_SOLO) {
        hop->tones.count = tones->count;
        memcpy(hop->tones.at, tones->at, tones->count * sizeof *tones->at);
    }
}

void resynth_listener_step(resynth_listener *self, resynth_hop *hop, const resynth_sizes *sizes)
{
    choose_span(self, hop, sizes);
    look_for_solo(self, hop, sizes);
    look_for_tones(self, hop, sizes);
}
