// Resynth: pitch, harmony, formant, unison and freeze, on an oscillator bank.
#ifndef WARPFX_PLUGINS_RESYNTH_PLUGIN_H
#define WARPFX_PLUGINS_RESYNTH_PLUGIN_H

#include "common/plugin/plugin.h"

extern const plugin_class resynth_mono, resynth_stereo;

/// Multiplies every frequency that the oscillators play, after all controls have acted. A caller
/// who resamples that away has changed the tempo. Takes the engine of either plugin.
void resynth_scale_output(void *engine, float ratio);

#endif
