#include "common/ui/menu.h"

#include "common/util.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MARGIN = 4, // To the window's edge, and to the button
    TITLE_HEIGHT = 26,
    MARK_WIDTH = 14,
    NAME_WIDTH = 190, // Where a remark follows
    SCROLLBAR_WIDTH = 16,
    MIN_THUMB_HEIGHT = 16
};

ui_menu *ui_menu_new(uint32_t row_count, ui_menu_choose *choose)
{
    ui_menu *menu = calloc(1, sizeof *menu + row_count * sizeof *menu->rows);
    if (menu) {
        menu->choose = choose;
        menu->marked = menu->pointed = -1;
        menu->row_count = row_count;
    }
    return menu;
}

static uint32_t hidden_count(const ui_menu *menu)
{
    return menu->row_count - menu->shown_count;
}

static ui_rect rows_rect(const ui_window *ui)
{
    ui_rect rect = ui_inset(ui->popup.widget.rect, UI_POPUP_PADDING, UI_POPUP_PADDING);
    ui_cut_top(&rect, ui->popup.menu->title[0] ? TITLE_HEIGHT : 0);
    ui_cut_right(&rect, hidden_count(ui->popup.menu) > 0 ? SCROLLBAR_WIDTH : 0);
    return rect;
}

static ui_rect scrollbar_rect(const ui_window *ui)
{
    const ui_rect rows = rows_rect(ui);
    return (ui_rect){ui_right(rows), rows.y, SCROLLBAR_WIDTH, rows.height};
}

ui_rect ui_menu_row_rect(const ui_window *ui, uint32_t row)
{
    ui_rect rows = rows_rect(ui);
    ui_cut_top(&rows, (row - ui->popup.menu->first_shown) * UI_MENU_ROW_HEIGHT);
    return ui_cut_top(&rows, UI_MENU_ROW_HEIGHT);
}

static void draw_row(const ui_window *ui, cairo_t *cr, uint32_t row)
{
    const ui_menu *menu = ui->popup.menu;
    const bool is_marked = (int)row == menu->marked, is_pointed = (int)row == menu->pointed;
    ui_rect rect = ui_menu_row_rect(ui, row);
    if (is_pointed) {
        ui_fill_rounded(cr, ui_inset(rect, -3, 0), 3, UI_LINE);
    }
    const ui_point mark = ui_centre(ui_cut_left(&rect, MARK_WIDTH));
    if (is_marked) {
        ui_fill_disc(cr, (ui_point){mark.x - 2, mark.y}, 3, ui->view->accent);
    }
    if (menu->rows[row].remark) {
        ui_text(cr, ui_cut_right(&rect, rect.width - NAME_WIDTH),
                (ui_font){UI_SMALL_TEXT, is_pointed ? UI_TEXT : UI_DIM_TEXT, UI_LEFT}, "%s",
                menu->rows[row].remark);
        ui_cut_right(&rect, UI_GAP);
    }
    ui_text(cr, rect, (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_LEFT, is_marked}, "%s",
            menu->rows[row].name);
}

static void draw(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const ui_menu *menu = ui->popup.menu;
    ui_rect box = ui_popup_draw_card(widget, cr);
    ui_text(cr, ui_cut_top(&box, TITLE_HEIGHT - 6),
            (ui_font){UI_NORMAL_TEXT, ui->view->accent, UI_LEFT, true}, "%s", menu->title);
    for (uint32_t i = 0; i < menu->shown_count; i++) {
        draw_row(ui, cr, menu->first_shown + i);
    }
    if (hidden_count(menu) > 0) {
        ui_rect bar = scrollbar_rect(ui);
        ui_cut_left(&bar, SCROLLBAR_WIDTH / 2.0);
        ui_fill_rounded(cr, bar, 3, UI_PANEL);
        const double height =
            MAX(bar.height * menu->shown_count / menu->row_count, MIN_THUMB_HEIGHT);
        ui_cut_top(&bar, (bar.height - height) * menu->first_shown / hidden_count(menu));
        ui_fill_rounded(cr, ui_cut_top(&bar, height), 3, UI_DIM_TEXT);
    }
}

void ui_menu_open(ui_window *ui, const ui_widget *owner, ui_menu *menu, ui_rect button,
                  double width)
{
    static const ui_widget_type type = {draw};
    const ui_rect room = ui_inset(ui->bounds, MARGIN, MARGIN);
    const double below = ui_bottom(room) - ui_bottom(button) - MARGIN;
    const double above = button.y - MARGIN - room.y;
    const double chrome = 2 * UI_POPUP_PADDING + (menu->title[0] ? TITLE_HEIGHT : 0);
    const uint32_t most_rows = (uint32_t)((MAX(below, above) - chrome) / UI_MENU_ROW_HEIGHT);
    menu->shown_count = MIN(menu->row_count, most_rows);
    menu->first_shown = (uint32_t)MAX(menu->marked + 1 - (int)menu->shown_count, 0);
    const double height =
        chrome + (menu->takes_all_room ? most_rows : menu->shown_count) * UI_MENU_ROW_HEIGHT;
    width = MIN(width, room.width);
    const ui_rect rect = {MIN(button.x, ui_right(room) - width),
                          height <= below ? ui_bottom(button) + MARGIN : button.y - MARGIN - height,
                          width, height};
    ui_popup_open(ui, (ui_popup){UI_MENU, {&type, rect}, owner, menu});
}

void ui_menu_point(ui_window *ui, ui_point point)
{
    ui_menu *menu = ui->popup.menu;
    int pointed = -1;
    for (uint32_t row = menu->first_shown; row < menu->first_shown + menu->shown_count; row++) {
        pointed = ui_contains(ui_menu_row_rect(ui, row), point) ? (int)row : pointed;
    }
    if (pointed != menu->pointed) {
        menu->pointed = pointed;
        ui_damage(ui, ui->popup.widget.rect);
    }
}

void ui_menu_scroll(ui_window *ui, int rows)
{
    ui_menu *menu = ui->popup.menu;
    menu->first_shown = (uint32_t)CLAMP((int)menu->first_shown + rows, 0, (int)hidden_count(menu));
    ui_menu_point(ui, ui->gesture.at);
    ui_damage(ui, ui->popup.widget.rect);
}

void ui_menu_seek(ui_window *ui, char letter)
{
    const ui_menu *menu = ui->popup.menu;
    for (uint32_t step = 1; step <= menu->row_count; step++) {
        const uint32_t row = (menu->first_shown + step) % menu->row_count;
        if (strncasecmp(menu->rows[row].name, &letter, 1) == 0) {
            ui_menu_scroll(ui, (int)row - (int)menu->first_shown);
            return;
        }
    }
}

void ui_menu_click(ui_window *ui, ui_point point)
{
    ui_menu *menu = ui->popup.menu;
    const ui_rect bar = scrollbar_rect(ui);
    ui_menu_point(ui, point);
    if (menu->pointed >= 0) {
        const ui_widget *owner = ui->popup.owner;
        ui->popup.menu = NULL;
        ui_popup_close(ui);
        menu->choose(ui, owner, menu, (uint32_t)menu->pointed);
        free(menu);
    } else if (ui_contains(bar, point)) {
        const double middle = (point.y - bar.y) / bar.height * menu->row_count;
        ui_menu_scroll(ui, (int)lrint(middle - menu->shown_count / 2.0 - menu->first_shown));
    } else if (!ui_contains(ui->popup.widget.rect, point)) {
        ui_popup_close(ui);
    }
}
