// The header and the footer, which every window has.
#ifndef WARPFX_COMMON_UI_FRAME_H
#define WARPFX_COMMON_UI_FRAME_H

#include "common/ui/window.h"

/// Adds both, and returns the area between them.
ui_rect ui_add_frame(ui_window *ui);

/// One quiet line at the bottom of `area`, and over it the drawer if that is open. The drawer has
/// each input that no page has.
void ui_add_footer(ui_window *ui, ui_rect *area);

typedef struct {
    char line[DISPLAY_NOTE_BYTES + 64];    ///< For the footer
    char details[DISPLAY_NOTE_BYTES + 64]; ///< For the drawer
    char latency[64];                      ///< Empty until the plugin has run
    bool is_warning;                       ///< The GPU that was asked for is not in use
} ui_status;

/// Where the work runs, and why, in words.
ui_status ui_describe_engine(const ui_window *ui);

#endif
