// The factory presets, read from FAMILY.txt in the presets folder:
//
//     # A remark.
//     [Octave Down] One line on what it is for.
//     pitch=-12 formant=on window=Fine
//
// Values are written as for `warpfx render --set`. Every other control is at its default.
#ifndef WARPFX_TTL_PRESETS_H
#define WARPFX_TTL_PRESETS_H

#include "common/plugin/port_text.h"

enum {
    PRESETS_MAX_COUNT = 64
};

typedef struct {
    short_text name;
    char comment[256];
    float values[PLUGIN_MAX_CONTROLS];
} preset;

typedef struct {
    preset at[PRESETS_MAX_COUNT];
    unsigned count;
} preset_list;

/// A plugin without a file has no presets. Returns false, with the file and line on stderr, if
/// the file is wrong.
bool presets_read(preset_list *presets, const plugin_class *plugin, const char *folder);

#endif
