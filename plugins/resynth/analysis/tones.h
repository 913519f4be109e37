// Steady partials that lie too close together for the window. A longer window, which reaches
// further into the past, finds their frequencies in each channel.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_TONES_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_TONES_H

#include "plugins/resynth/analysis/analyser.h"

enum {
    RESYNTH_MAX_TONES = 96,
    RESYNTH_TONE_BINS = 8,       ///< They hold a sine's main lobe
    RESYNTH_TONE_NEIGHBOURS = 2, ///< Below a tone, whose lobes may overlap its own
    RESYNTH_TONE_POINTS = 2048   ///< The long window is decimated to so many
};

typedef struct {
    stereo_bin channels;           ///< 1 in those that it may sound in, and otherwise 0
    float lobe[RESYNTH_TONE_BINS]; ///< What an amplitude of 1 puts in the bins from `first` on
    float overlaps[1 + RESYNTH_TONE_NEIGHBOURS]; ///< Of that with itself, and with the tones below
    float bin;                                   ///< Its frequency, in the usual window's bins
    float power, residual;                       ///< In the long window
    int32_t first;
} resynth_tone;

typedef struct {
    resynth_tone at[RESYNTH_MAX_TONES]; ///< From low to high
    uint32_t count;
} resynth_tones;

typedef struct {
    resynth_tones tones;
    uint32_t waiting_hops; ///< Until they are looked for again

    resynth_sizes sizes; ///< Of the points
    _Alignas(64) float points[RESYNTH_TONE_POINTS];
    resynth_analyser analyser;
    resynth_spectrum spectrum;
} resynth_tone_finder;

/// False if memory is short; release it all the same.
bool resynth_tone_finder_init(resynth_tone_finder *self);
void resynth_tone_finder_release(resynth_tone_finder *self);

void resynth_tone_finder_reset(resynth_tone_finder *self, const resynth_sizes *sizes);

/// The next step looks afresh.
static inline void resynth_tone_finder_forget(resynth_tone_finder *self)
{
    self->waiting_hops = 0;
}

/// Moves on by a hop, and leaves the `tones`.
void resynth_tone_finder_step(resynth_tone_finder *self, const resynth_input *input,
                              const resynth_sizes *sizes);

#endif
