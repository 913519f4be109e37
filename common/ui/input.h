// The mouse, the keyboard and the passing of time, with the habits that all controls share.
#ifndef WARPFX_COMMON_UI_INPUT_H
#define WARPFX_COMMON_UI_INPUT_H

#include "common/ui/window.h"

/// Keys besides the printable ones, with their ASCII codes.
enum {
    UI_KEY_REDO = 'Y' & 0x1f,
    UI_KEY_UNDO = 'Z' & 0x1f,
    UI_KEY_ESCAPE = 0x1b
};

/// Ends gestures, opens tooltips and repeats the request to the plugin when their time has come.
void ui_input_tick(ui_window *ui, int64_t now_ms);

void ui_input_move(ui_window *ui, ui_pointer pointer);
void ui_input_leave(ui_window *ui);

/// The main button. `event_ms` is on any clock, and tells a double-click.
void ui_input_press(ui_window *ui, ui_pointer pointer, int64_t event_ms);
void ui_input_release(ui_window *ui, ui_pointer pointer);

/// The other button, which opens a number for typing.
void ui_input_press_other(ui_window *ui, ui_pointer pointer);

/// `direction` is 1 for up and -1 for down.
void ui_input_wheel(ui_window *ui, ui_pointer pointer, int direction);

/// An ASCII character, with '\r' and '\b' for Return and Backspace.
void ui_input_key(ui_window *ui, char key);

/// The button or the key that solos the band under the pointer.
void ui_input_solo(ui_window *ui, bool held);

/// The centre of the band that they would solo now, or 0.
float ui_input_band_hz(const ui_window *ui);

#endif
