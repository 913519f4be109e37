// All that is known of one window of sound. Each stage of the analysis writes one member, and all
// later stages only read it. "Frame" means this, as in a short-time Fourier transform; names that
// end in `_frames` count sample frames.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_FRAME_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_FRAME_H

#include "plugins/resynth/analysis/noisiness.h"
#include "plugins/resynth/analysis/notes.h"
#include "plugins/resynth/analysis/selection.h"
#include "plugins/resynth/analysis/solo.h"
#include "plugins/resynth/settings.h"

typedef struct {
    resynth_spectrum spectrum;
    resynth_selection selection;
    resynth_notes notes;
    resynth_noisiness noisiness;
    resynth_solo solo;     ///< Looked for only while formants are moved
    uint32_t elapsed_hops; ///< Since the previous frame: 1 or 2
} resynth_frame;

/// What comes before the first frame. It has no bins.
const resynth_frame *resynth_silence(void);

/// The sizes for all that moves on from the previous frame: their hop is the time since then.
static inline resynth_sizes resynth_sizes_since(const resynth_frame *frame,
                                                const resynth_sizes *sizes)
{
    resynth_sizes since = *sizes;
    since.hop_frames *= frame->elapsed_hops;
    return since;
}

/// Adds the notes, the noisiness and the selection to a new spectrum.
void resynth_frame_finish(resynth_frame *self, const resynth_frame *previous,
                          const resynth_settings *settings, const resynth_sizes *sizes);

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
