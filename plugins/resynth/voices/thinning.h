// Thins a spectrum that is to sound in too many voices. Of peaks that lie close together only the
// strongest stays, with the power of all, so the sound keeps its colour and its level.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_THINNING_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_THINNING_H

#include "plugins/resynth/context.h"

/// Fills in a gain for each peak, such that those with any have at most `most_bins` bins. Returns
/// false, and fills in nothing, if all of them fit.
bool resynth_thin(float *gains, const resynth_context *context, uint32_t most_bins);

#endif
