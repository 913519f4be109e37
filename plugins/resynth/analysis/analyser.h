// Sinusoidal analysis: from the latest window of input to a spectrum of peaks. The analyser is only
// a workspace, and remembers nothing.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_ANALYSER_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_ANALYSER_H

#include "common/dsp/fft.h"
#include "plugins/resynth/analysis/input.h"
#include "plugins/resynth/analysis/leakage.h"
#include "plugins/resynth/analysis/window.h"

enum {
    RESYNTH_WINDOW_REACH = 4 ///< Each windowed bin is made from this many plain bins on either side
};

/// Which bins are worth a look. All are multiples of 16.
typedef struct {
    uint32_t heard;      ///< No voice sounds higher ones
    uint32_t distinct;   ///< Higher ones would sound so high that faint ones can't be heard
    uint32_t ultrasonic; ///< So many below `heard` would sound above hearing
} resynth_band;

typedef struct resynth_analyser resynth_analyser;

typedef struct {
    /// Makes the windowed bins and their powers.
    void (*filter)(resynth_analyser *self, resynth_spectrum *spectrum, const resynth_sizes *sizes);

    /// Cuts the powers into peaks, and measures each.
    void (*fit)(resynth_analyser *self, resynth_spectrum *spectrum, const resynth_sizes *sizes);
} resynth_analyser_loops;

SIMD_DECLARE(resynth_analyser_loops, resynth_analyser_cpu);

struct resynth_analyser {
    float power[RESYNTH_MAX_BINS + SIMD_MAX_LANES];
    float peak_bins[RESYNTH_MAX_BINS + 2 * SIMD_MAX_LANES]; ///< For each bin, after a margin
    uint16_t extrema[RESYNTH_MAX_BINS + SIMD_MAX_LANES];

    fft_planes plain[2]; ///< Each channel's unwindowed bins
    fft_plan transform;
    const resynth_analyser_loops *loops;
    const resynth_leakage_loops *leakage;
};

/// False if memory is short; release it all the same.
bool resynth_analyser_init(resynth_analyser *self, const resynth_sizes *longest);
void resynth_analyser_release(resynth_analyser *self);

void resynth_analyser_reset(resynth_analyser *self, const resynth_sizes *sizes);

/// Only the bins and the peaks of a window of each channel, with nothing mended.
void resynth_fit_peaks(resynth_analyser *self, resynth_spectrum *spectrum,
                       const float *const *samples, resynth_band band, const resynth_sizes *sizes);

/// All that one window can tell; no predecessors and no tones.
void resynth_analyse(resynth_analyser *self, resynth_spectrum *spectrum, const resynth_input *input,
                     resynth_band band, const resynth_sizes *sizes);

/// Partial tracking: a peak continues the one that held its frequency a hop ago.
void resynth_track_partials(resynth_peaks *peaks, const resynth_spectrum *previous,
                            const resynth_sizes *sizes);

#endif
