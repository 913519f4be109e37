// A menu of a folder's files, for loading the plugin's state. Hosts can't be asked for a file in
// every interface, so the window has its own.
#ifndef WARPFX_COMMON_UI_FILES_H
#define WARPFX_COMMON_UI_FILES_H

#include "common/ui/window.h"

/// Opens at the folder where a window of this process was last, or else at the user's home.
void ui_files_open(ui_window *ui, const ui_widget *owner);

#endif
