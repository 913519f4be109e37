// What floats over the widgets, one at a time: a tooltip, the entry for typing a value, or a menu.
#ifndef WARPFX_COMMON_UI_POPUP_H
#define WARPFX_COMMON_UI_POPUP_H

#include "common/ui/window.h"

enum {
    UI_POPUP_PADDING = 8
};

/// It replaces any that is open.
void ui_popup_open(ui_window *ui, ui_popup popup);

/// Changes no control.
void ui_popup_close(ui_window *ui);

/// Draws a popup's background, and returns the room inside it.
ui_rect ui_popup_draw_card(const ui_widget *widget, cairo_t *cr);

void ui_tooltip_open(ui_window *ui, const ui_widget *owner);

void ui_entry_open(ui_window *ui, const ui_widget *owner);

/// Return takes a number, and leaves anything else to be corrected.
void ui_entry_type(ui_window *ui, char key);

/// Closes the entry, and takes what was typed if it is a number.
void ui_entry_finish(ui_window *ui);

#endif
