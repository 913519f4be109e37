// One octave of keys for the `key` control, with a dot on each note of the scale.
#ifndef WARPFX_PLUGINS_RESYNTH_UI_KEYBOARD_H
#define WARPFX_PLUGINS_RESYNTH_UI_KEYBOARD_H

#include "common/ui/window.h"

extern const ui_widget_type resynth_keyboard;

#endif
