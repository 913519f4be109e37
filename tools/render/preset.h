// Factory presets, and those that the user has saved from a host. A preset saved for the mono
// variant serves the stereo one too, and the other way round.
#ifndef WARPFX_TOOLS_RENDER_PRESET_H
#define WARPFX_TOOLS_RENDER_PRESET_H

#include "tools/render/library.h"

/// Overwrites `values`, indexed like the control table, with those that the preset sets. `name` is
/// its label, its URI or its bundle's folder. A failure is reported with the valid names.
bool preset_load(plugin_library *library, const plugin_class *plugin, const char *name,
                 float *values);

/// Prints a line for each preset.
void preset_print_all(plugin_library *library, const plugin_class *plugin);

#endif
