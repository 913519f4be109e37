// The help of `warpfx render`.
#ifndef WARPFX_TOOLS_RENDER_HELP_H
#define WARPFX_TOOLS_RENDER_HELP_H

#include "common/plugin/plugin.h"

/// The options, and the plugins.
void help_print_usage(void);

/// A plugin's controls and outputs.
void help_print_controls(const plugin_class *plugin);

#endif
