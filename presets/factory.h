// The factory presets. The build embeds each FAMILY.txt of this folder:
//
//     # A remark.
//     [octave_down: Octave Down] One line on what it is for.
//     pitch=-12 formant=on window=Fine
//
// The ID before the colon ends the preset's URI, so it never changes, though the name may.
// Values are written as for `warpfx render --set`. Every other control is at its default.
#ifndef WARPFX_PRESETS_FACTORY_H
#define WARPFX_PRESETS_FACTORY_H

#include "common/plugin/port_text.h"

enum {
    PRESETS_MAX_COUNT = 64
};

typedef struct {
    short_text id, name;
    char comment[256];
    float values[PLUGIN_MAX_CONTROLS]; ///< Indexed like the control table
} preset;

typedef struct {
    preset at[PRESETS_MAX_COUNT];
    unsigned count;
} preset_list;

/// A plugin without a file has no presets. False, with the cause and the line on stderr, if the
/// file is wrong; the build has then failed.
bool presets_read(preset_list *presets, const plugin_class *plugin);

/// The same for any text in that format.
bool presets_parse(preset_list *presets, const plugin_class *plugin, const char *text);

/// The preset with this name or ID, or NULL. Letter case and punctuation don't count.
const preset *presets_find(const preset_list *presets, const char *name);

#endif
