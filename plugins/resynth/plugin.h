// Resynth: pitch, harmony, formant, unison and freeze, on an oscillator bank.
#ifndef WARPFX_PLUGINS_RESYNTH_PLUGIN_H
#define WARPFX_PLUGINS_RESYNTH_PLUGIN_H

#include "common/plugin/plugin.h"

extern const plugin_class resynth_mono, resynth_stereo;

#endif
