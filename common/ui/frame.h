// The header and the footer, which show the controls that every plugin has.
#ifndef WARPFX_COMMON_UI_FRAME_H
#define WARPFX_COMMON_UI_FRAME_H

#include "common/ui/window.h"

typedef struct {
    char text[DISPLAY_NOTE_BYTES + 64];
    bool is_warning; ///< The GPU that was asked for is not in use
} ui_status;

/// Adds their widgets, and returns the area between them.
ui_rect ui_add_frame(ui_window *ui);

/// Where the work runs, and why, in words.
ui_status ui_describe_backend(const ui_window *ui);

#endif
