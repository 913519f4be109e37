// A window on an X server, over a connection of its own.
#ifndef WARPFX_COMMON_UI_X11_H
#define WARPFX_COMMON_UI_X11_H

#include "common/ui/window.h"

#define UI_LEAST_ZOOM 0.75 ///< Text is still legible there
#define UI_MOST_ZOOM 4.0

typedef struct ui_x11 ui_x11;

/// What Xft.dpi asks for, as far as the screen has room.
double ui_x11_desktop_zoom(const ui_view *view);

/// Shows `ui` inside the X window `parent`, or on its own if that is 0. A `zoom` of 0 is the
/// desktop's. NULL, with a line on stderr, if there is no display.
ui_x11 *ui_x11_open(ui_window *ui, unsigned long parent, double zoom);
void ui_x11_close(ui_x11 *self);

unsigned long ui_x11_id(const ui_x11 *self);

/// For a host that resizes only the parent. The picture follows at the next update.
void ui_x11_resize(ui_x11 *self, int width, int height);

/// Takes the waiting events, and shows what has changed. Call it 30 to 60 times a second. False
/// once the X window is gone, or the user has closed it.
bool ui_x11_update(ui_x11 *self);

#endif
