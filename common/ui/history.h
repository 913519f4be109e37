// Undo and redo by gesture, and the two sides A and B. Each side has its own undo steps. Both
// cover the plugin's state and the controls that presets set, and so leave the bypass and the back
// end alone.
#ifndef WARPFX_COMMON_UI_HISTORY_H
#define WARPFX_COMMON_UI_HISTORY_H

#include "common/ui/window.h"

bool ui_is_sound_control(const ui_window *ui, uint32_t control);

bool ui_can_undo(const ui_window *ui);
bool ui_can_redo(const ui_window *ui);

/// The preset of the latest undo step that loaded one, counted from 1; or 0.
uint32_t ui_last_preset(const ui_window *ui);

/// These set only the controls that the gesture changed.
void ui_undo(ui_window *ui);
void ui_redo(ui_window *ui);

/// A side that has never been heard starts as a copy of the other.
void ui_switch_side(ui_window *ui, uint32_t side);

/// Copies the side that is heard to the other, where that can be undone.
void ui_copy_side(ui_window *ui);

/// Sets each control that presets set and that differs from `values`, as part of the gesture.
void ui_set_all(ui_window *ui, const float *values);

#endif
