// Hosts destroy a window when it is closed. This keeps its A and B, its undo steps and its options
// until the same plugin's window opens again, for as long as the host runs.
#ifndef WARPFX_COMMON_UI_MEMORY_H
#define WARPFX_COMMON_UI_MEMORY_H

#include "common/ui/window.h"

enum {
    UI_REMEMBERED_WINDOWS = 64 ///< Beyond these, the one that was closed first is forgotten
};

/// As the window closes.
void ui_memory_keep(const ui_window *ui);

/// When the first frame tells which plugin this is. What the user has done by then counts more.
void ui_memory_restore(ui_window *ui, uint32_t instance);

#endif
