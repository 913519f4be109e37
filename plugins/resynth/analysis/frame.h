// All that is known of one window of sound. Each stage of the analysis writes one member, and all
// later stages only read it. "Frame" means this, as in a short-time Fourier transform; names that
// end in `_frames` count sample frames.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_FRAME_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_FRAME_H

#include "plugins/resynth/analysis/noisiness.h"
#include "plugins/resynth/analysis/notes.h"
#include "plugins/resynth/analysis/selection.h"
#include "plugins/resynth/analysis/solo.h"

typedef struct {
    resynth_spectrum spectrum;
    resynth_notes notes;
    resynth_selection selection;
    resynth_noisiness noisiness;
    resynth_solo solo; ///< Looked for only while formants are moved
} resynth_frame;

/// Makes it a frame of silence, on which no later frame depends.
static inline void resynth_frame_clear(resynth_frame *self)
{
    resynth_spectrum_clear(&self->spectrum);
    self->notes.count = self->notes.loudest = 0;
    self->selection.is_limited = false;
    self->noisiness = (resynth_noisiness){0};
    resynth_solo_clear(&self->solo);
}

#endif
