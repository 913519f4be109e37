// A popup with rows to choose from. It scrolls if the window is too low for all of them.
#ifndef WARPFX_COMMON_UI_MENU_H
#define WARPFX_COMMON_UI_MENU_H

#include "common/ui/popup.h"

#include <limits.h>

enum {
    UI_MENU_ROW_HEIGHT = 21
};

typedef struct {
    char name[NAME_MAX + 2];
    const char *remark; ///< Stands beside the name; or NULL
} ui_menu_row;

/// Called once the menu has closed, so it may open another.
typedef void ui_menu_choose(ui_window *ui, const ui_widget *owner, const ui_menu *menu,
                            uint32_t row);

struct ui_menu {
    ui_menu_choose *choose;
    char title[PATH_MAX]; ///< Empty for none
    bool takes_all_room;  ///< So that one which leads to another stays in its place
    int marked, pointed;  ///< Rows, or -1
    uint32_t first_shown, shown_count, row_count;
    ui_menu_row rows[];
};

/// With empty rows, for the caller to fill. NULL if memory is short.
ui_menu *ui_menu_new(uint32_t row_count, ui_menu_choose *choose);

/// Shows it under `button`, or else over it. The popup then owns `menu`.
void ui_menu_open(ui_window *ui, const ui_widget *owner, ui_menu *menu, ui_rect button,
                  double width);

/// The place of a row that is shown.
ui_rect ui_menu_row_rect(const ui_window *ui, uint32_t row);

// Input for the open menu.

void ui_menu_point(ui_window *ui, ui_point point);
void ui_menu_click(ui_window *ui, ui_point point);
void ui_menu_scroll(ui_window *ui, int rows);

/// Scrolls to the next row that starts with this letter.
void ui_menu_seek(ui_window *ui, char letter);

#endif
