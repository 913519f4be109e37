// Onset detection: which sudden peaks belong to a real onset, and when it comes.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_ONSETS_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_ONSETS_H

#include "plugins/resynth/analysis/input.h"
#include "plugins/resynth/analysis/spectrum.h"

/// Takes the flags from peaks that are sudden only by chance, and sets `onset_frames`.
void resynth_find_onset(resynth_spectrum *spectrum, const resynth_input *input,
                        const resynth_sizes *sizes);

#endif
