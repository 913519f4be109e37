#include "plugins/resynth/analysis/frame.h"

#include <assert.h>

const resynth_frame *resynth_silence(void)
{
    static resynth_frame silence; // As a constant, it would take room in the file
    return &silence;
}

void resynth_frame_finish(resynth_frame *self, const resynth_frame *previous,
                          const resynth_settings *settings, const resynth_sizes *sizes)
{
    assert(resynth_spectrum_is_valid(&self->spectrum, &previous->spectrum, sizes));
    const bool needs_chords = settings->tunes || settings->moves_formants || settings->freeze ||
                              settings->blur_seconds > 0;
    resynth_find_notes(&self->notes, &self->spectrum, &previous->notes, needs_chords, sizes);
    self->noisiness = resynth_find_noisiness(&self->spectrum.peaks, &previous->noisiness, sizes);
    resynth_select_peaks(&self->selection, &self->spectrum.peaks, &previous->selection,
                         settings->partials);
}
