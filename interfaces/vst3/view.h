// IPlugView: the plugin's window inside the host's.
#ifndef WARPFX_INTERFACES_VST3_VIEW_H
#define WARPFX_INTERFACES_VST3_VIEW_H

#include "interfaces/vst3/plugin.h"

/// The view holds a reference to the plugin. NULL if memory is short.
struct v3_plugin_view **vst3_view_new(vst3_plugin *plugin);

#endif
