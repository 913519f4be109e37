// Tooltips, menus and the field for typing a value. A window shows one at a time.
#ifndef WARPFX_COMMON_UI_POPUP_H
#define WARPFX_COMMON_UI_POPUP_H

#include "common/ui/window.h"

void ui_popup_open(ui_window *ui, ui_popup_kind kind, const ui_widget *widget);

/// Closes it, and changes no control.
void ui_popup_close(ui_window *ui);

/// Closes it, and takes the choice that is pointed at or the number that was typed.
void ui_popup_finish(ui_window *ui);

/// The pointer has moved while a menu is open.
void ui_popup_point(ui_window *ui, ui_point point);

/// A key for the entry. Return takes a number, and leaves anything else to be corrected.
void ui_popup_type(ui_window *ui, char key);

/// Draws the open popup, as if it were a widget.
void ui_popup_draw(ui_window *ui, const ui_widget *place, cairo_t *cr);

#endif
