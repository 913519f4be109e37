// Which peaks sound: the strongest, up to the `partials` control, and none that is silent.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_SELECTION_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_SELECTION_H

#include "plugins/resynth/analysis/spectrum.h"

typedef struct {
    _Alignas(64) int32_t is_kept[RESYNTH_PEAK_ROOM]; ///< 1 or 0
    bool is_limited;                                 ///< There are too many peaks to keep
} resynth_selection;

void resynth_select_peaks(resynth_selection *self, const resynth_peaks *peaks,
                          const resynth_selection *previous, uint32_t most);

#endif
