// What the generator writes about one plugin.
#ifndef WARPFX_TTL_WRITERS_H
#define WARPFX_TTL_WRITERS_H

#include "presets/factory.h"

/// LABEL.ttl: the plugin, its port groups and its ports.
void write_description(FILE *out, const plugin_class *plugin);

/// The window that all plugins share, for manifest.ttl, and what LABEL.ttl says of it.
void write_window_manifest(FILE *out);
void write_window(FILE *out, const plugin_class *plugin);

/// The property by which a factory preset leaves a plugin's state alone, for manifest.ttl.
void write_state_manifest(FILE *out);

/// LABEL.presets.ttl: each preset, with a value for every control that presets set.
void write_presets(FILE *out, const plugin_class *plugin, const preset_list *presets);

/// The plugin's part of manifest.ttl, which is all that a host reads when it scans.
void write_manifest_entry(FILE *out, const plugin_class *plugin, const preset_list *presets);

/// The head of the manual's port reference, and the section on the plugin's family.
void write_reference_head(FILE *out);
void write_reference(FILE *out, const plugin_class *plugin, const preset_list *presets);

#endif
