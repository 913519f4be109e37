// Shares the keyboard with the host, by grabs, which leave the focus where the host put it. The
// window has all keys while a value is typed or a menu is open, its few shortcuts while the pointer
// is over it, and none at any other time.
#ifndef WARPFX_COMMON_UI_X11_KEYS_H
#define WARPFX_COMMON_UI_X11_KEYS_H

#include "common/ui/window.h"

#include <X11/Xlib.h>

typedef enum {
    UI_NO_SHORTCUTS,
    UI_UNDO_SHORTCUTS,
    UI_ALL_SHORTCUTS ///< Also solo
} ui_shortcuts;

typedef struct {
    Display *display;
    Window window, top_level; ///< The shortcuts are grabbed on the second
    ui_shortcuts shortcuts;
    bool has_keyboard;
} ui_x11_keys;

void ui_x11_keys_init(ui_x11_keys *self, Display *display, Window window);

/// Takes and gives back keys, as the window now needs them.
void ui_x11_keys_share(ui_x11_keys *self, const ui_window *ui);

/// A key has been pressed or released.
void ui_x11_keys_take(ui_window *ui, XKeyEvent *event);

#endif
