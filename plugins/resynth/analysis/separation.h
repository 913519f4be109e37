// Replaces the peaks that hold crowded tones by one peak for each tone.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_SEPARATION_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_SEPARATION_H

#include "plugins/resynth/analysis/tones.h"

/// A peak stays as it is unless the tones explain it. The sum of all bins stays too.
void resynth_separate(resynth_spectrum *spectrum, const resynth_tones *tones,
                      const resynth_sizes *sizes);

#endif
