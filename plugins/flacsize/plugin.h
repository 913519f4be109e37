// The plugins of the FLAC Size family.
#ifndef WARPFX_PLUGINS_FLACSIZE_PLUGIN_H
#define WARPFX_PLUGINS_FLACSIZE_PLUGIN_H

#include "common/plugin/plugin.h"

extern const plugin_class flacsize_mono, flacsize_stereo;

#endif
