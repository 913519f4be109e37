// The plugins of the Filter Bank family.
#ifndef WARPFX_PLUGINS_BANK_PLUGIN_H
#define WARPFX_PLUGINS_BANK_PLUGIN_H

#include "common/plugin/plugin.h"

extern const plugin_class bank_mono, bank_stereo, vocoder_stereo, split_mono, split_stereo;

#endif
