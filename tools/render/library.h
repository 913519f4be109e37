// The plugins and their presets, as an LV2 host finds them through lilv.
// Only this program's own bundle is read, until a preset is not found there.
#ifndef WARPFX_TOOLS_RENDER_LIBRARY_H
#define WARPFX_TOOLS_RENDER_LIBRARY_H

#include "common/plugin/plugin.h"

#include <lilv/lilv.h>

typedef struct {
    LilvWorld *own;
    LilvWorld *everything; ///< All of LV2_PATH; NULL until it is needed
} plugin_library;

/// Finds the bundle that was built or installed with this program, or reports that it is missing.
bool library_open(plugin_library *library);

void library_close(plugin_library *library);

/// Every bundle that a host would see.
LilvWorld *library_everything(plugin_library *library);

/// A new world that holds the bundle in this folder alone, or NULL if there is no such bundle.
LilvWorld *library_load_folder(const char *folder);

/// The plugin's URI, for lilv_node_free().
LilvNode *library_plugin_uri(LilvWorld *world, const plugin_class *plugin);

/// NULL, with the reason reported, if the plugin can't be made.
LilvInstance *library_instantiate(plugin_library *library, const plugin_class *plugin, double rate);

#endif
