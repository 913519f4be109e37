// The presets that a user names: the factory's, and those saved from a host. Thread-safe.
#ifndef WARPFX_TOOLS_RENDER_PRESET_H
#define WARPFX_TOOLS_RENDER_PRESET_H

#include "common/plugin/plugin.h"

typedef struct {
    float controls[PLUGIN_MAX_CONTROLS]; ///< Indexed like the control table
    char *state_text;                    ///< For free(); NULL if it has no state
    uint32_t state_version;
} preset_values;

/// Overwrites the values that the preset sets. `name` is its label, its URI, its bundle's folder or
/// its file in there. A failure is reported.
bool preset_load(const plugin_class *plugin, const char *name, preset_values *values);

/// Prints the plugin's family, and a line for each preset.
void preset_print_all(const plugin_class *plugin);

#endif
