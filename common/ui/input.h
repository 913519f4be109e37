// The mouse, the keyboard and the passing of time, with the habits that all controls share.
#ifndef WARPFX_COMMON_UI_INPUT_H
#define WARPFX_COMMON_UI_INPUT_H

#include "common/ui/window.h"

/// Ends gestures and opens tooltips when their time has come.
void ui_input_tick(ui_window *ui, int64_t now_ms);

void ui_input_move(ui_window *ui, ui_pointer pointer);
void ui_input_leave(ui_window *ui);

/// Highlights the widget there. A drag that passes from widget to widget calls it.
void ui_input_hover(ui_window *ui, ui_point point);

/// The main button. `event_ms` is on any clock, and tells a double-click.
void ui_input_press(ui_window *ui, ui_pointer pointer, int64_t event_ms);
void ui_input_release(ui_window *ui, ui_pointer pointer);

/// The other button, which opens a number for typing.
void ui_input_press_other(ui_window *ui, ui_pointer pointer);

/// `direction` is 1 for up and -1 for down.
void ui_input_wheel(ui_window *ui, ui_pointer pointer, int direction);

/// An ASCII character, with '\r', '\b' and '\x1b' for Return, Backspace and Escape.
void ui_input_key(ui_window *ui, char key);

#endif
