// The LV2 presets that users have saved from a host, through lilv. One saved for the mono variant
// serves the stereo one too, and the other way round. For one thread at a time.
#ifndef WARPFX_TOOLS_RENDER_SAVED_PRESETS_H
#define WARPFX_TOOLS_RENDER_SAVED_PRESETS_H

#include "tools/render/preset.h"

#include <lilv/lilv.h>

/// In order of precedence.
typedef enum {
    PRESET_FACTORY,
    PRESET_SAVED,
    PRESET_SAVED_FOR_OTHER_VARIANT,
    PRESET_ORIGIN_COUNT
} preset_origin;

typedef struct {
    char *uri, *label, *comment;
    preset_origin origin;
} preset_entry;

typedef struct {
    preset_entry *at;
    size_t count;
} preset_entries;

/// Takes over the entry's texts.
void preset_entries_add(preset_entries *entries, preset_entry entry);
void preset_entries_release(preset_entries *entries);

/// A new world of the presets on LV2_PATH.
LilvWorld *saved_presets_search(void);

/// A new world of the bundle that `path` names, or names a Turtle file in. NULL if there is none.
LilvWorld *saved_presets_at(const char *path);

void saved_presets_list(preset_entries *entries, LilvWorld *world, const plugin_class *plugin);

/// Overwrites the values that the preset sets, or reports that it is damaged.
bool saved_presets_read(LilvWorld *world, const plugin_class *plugin, const preset_entry *entry,
                        preset_values *values);

#endif
