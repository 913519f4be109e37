// One octave of keys that shows the scale. A click on a key makes a custom scale with that note
// added or taken out.
#ifndef WARPFX_PLUGINS_RESYNTH_UI_KEYBOARD_H
#define WARPFX_PLUGINS_RESYNTH_UI_KEYBOARD_H

#include "common/ui/window.h"

enum {
    NOTES_IN_OCTAVE = 12
};

/// Notes count as in MIDI, from a C.
static inline bool resynth_is_black_key(int note)
{
    return 0x54A >> note % NOTES_IN_OCTAVE & 1;
}

void resynth_keyboard_add(ui_window *ui, ui_rect rect);

#endif
