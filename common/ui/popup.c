#include "common/ui/popup.h"

#include "common/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    TOOLTIP_WIDTH = 280,
    ENTRY_WIDTH = 170,
    ENTRY_HEIGHT = 76
};

static const ui_font TITLE = {UI_NORMAL_TEXT, UI_TEXT, UI_LEFT, true};
static const ui_font BODY = {UI_NORMAL_TEXT, UI_TEXT, UI_LEFT};
static const ui_font REMARK = {UI_SMALL_TEXT, UI_DIM_TEXT, UI_LEFT};

void ui_popup_open(ui_window *ui, ui_popup popup)
{
    ui_popup_close(ui);
    ui->popup = popup;
    ui_damage(ui, popup.widget.rect);
}

void ui_popup_close(ui_window *ui)
{
    ui_damage(ui, ui->popup.widget.rect);
    free(ui->popup.menu);
    ui->popup = (ui_popup){0};
}

ui_rect ui_popup_draw_card(const ui_widget *widget, cairo_t *cr)
{
    ui_fill_framed(cr, widget->rect, UI_RAISED, ui_blend(UI_LINE, UI_DIM_TEXT, 0.3));
    return ui_inset(widget->rect, UI_POPUP_PADDING, UI_POPUP_PADDING);
}

/// Under the pointer if there is room, else over it, and always inside the window.
static ui_rect near_pointer(const ui_window *ui, double width, double height)
{
    const ui_point pointer = ui->gesture.at;
    const ui_rect room = ui_inset(ui->bounds, 2, 2);
    const double below = pointer.y + 20, above = pointer.y - 14 - height;
    const double y = below + height <= ui_bottom(room) ? below : above;
    return (ui_rect){CLAMP(pointer.x - width / 2, room.x, ui_right(room) - width),
                     CLAMP(y, room.y, ui_bottom(room) - height), width, height};
}

/// Returns the height of what it writes.
static double write_tooltip(const ui_window *ui, const ui_widget *widget, cairo_t *cr, ui_rect box)
{
    const double top = box.y;
    const port_info *port = widget->control == UI_NO_CONTROL ? NULL : ui_info(ui, widget);
    ui_cut_top(&box, ui_paragraph(cr, box, TITLE, port ? port->name : widget->label));
    if (port && port->comment) {
        ui_cut_top(&box, ui_paragraph(cr, box, BODY, port->comment));
    }
    if (widget->dimmed) {
        ui_cut_top(&box, ui_paragraph(cr, box, BODY, "It has no effect at these settings"));
    }
    if (widget->type->help) {
        ui_cut_top(&box, port ? 4 : 0);
        ui_cut_top(&box, ui_paragraph(cr, box, port ? REMARK : BODY, widget->type->help));
    }
    return box.y - top;
}

static double tooltip_height(const ui_window *ui, const ui_widget *widget)
{
    cairo_surface_t *nowhere = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 0, 0);
    cairo_t *cr = cairo_create(nowhere);
    cairo_scale(cr, ui->zoom, ui->zoom);
    const double height = write_tooltip(ui, widget, cr, (ui_rect){.width = TOOLTIP_WIDTH});
    cairo_destroy(cr);
    cairo_surface_destroy(nowhere);
    return height;
}

static void draw_tooltip(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    write_tooltip(ui, ui->popup.owner, cr, ui_popup_draw_card(widget, cr));
}

void ui_tooltip_open(ui_window *ui, const ui_widget *owner)
{
    static const ui_widget_type tooltip = {draw_tooltip};
    const ui_rect rect = near_pointer(ui, TOOLTIP_WIDTH + 2 * UI_POPUP_PADDING,
                                      tooltip_height(ui, owner) + 2 * UI_POPUP_PADDING);
    ui_popup_open(ui, (ui_popup){UI_TOOLTIP, {&tooltip, rect}, owner});
}

static void draw_entry(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_rect box = ui_popup_draw_card(widget, cr);
    const ui_popup *popup = &ui->popup;
    const port_info *port = ui_info(ui, popup->owner);
    ui_text(cr, ui_cut_top(&box, 14), TITLE, "%s", port->name);
    const ui_rect remark = ui_cut_bottom(&box, 14);
    if (popup->refused) {
        ui_text(cr, remark, (ui_font){UI_SMALL_TEXT, UI_RED, UI_LEFT},
                "That is not a plain number");
    } else {
        ui_text(cr, remark, REMARK, "%s to %s", ui_value_text(port, port->minimum).text,
                ui_value_text(port, port->maximum).text);
    }
    ui_fill_framed(cr, ui_inset(box, 0, 4), UI_WELL, ui->view->accent);
    const ui_rect line = ui_inset(box, 7, 9);
    if (!popup->typed[0]) {
        ui_text(cr, ui_inset(line, 4, 0), (ui_font){UI_NORMAL_TEXT, UI_DIM_TEXT, UI_LEFT}, "%s",
                ui_value_text(port, ui->values[popup->owner->control]).text);
    }
    const double width = ui_text(cr, line, BODY, "%s", popup->typed);
    ui_fill_box(cr, (ui_rect){line.x + width + 1, line.y, 1, line.height}, UI_TEXT);
}

void ui_entry_open(ui_window *ui, const ui_widget *owner)
{
    static const ui_widget_type entry = {draw_entry};
    const ui_rect rect = near_pointer(ui, ENTRY_WIDTH, ENTRY_HEIGHT);
    ui_popup_open(ui, (ui_popup){UI_ENTRY, {&entry, rect}, owner});
}

void ui_entry_finish(ui_window *ui)
{
    float value = 0;
    if (ui_parse_value(ui_info(ui, ui->popup.owner), ui->popup.typed, &value)) {
        ui_set(ui, ui->popup.owner->control, value);
        ui_end_gesture(ui);
    }
    ui_popup_close(ui);
}

void ui_entry_type(ui_window *ui, char key)
{
    ui_popup *popup = &ui->popup;
    const size_t length = strlen(popup->typed);
    float value = 0;
    ui_damage(ui, popup->widget.rect);
    popup->refused = key == '\r' && length > 0 &&
                     !ui_parse_value(ui_info(ui, popup->owner), popup->typed, &value);
    if (key == '\r' && !popup->refused) {
        ui_entry_finish(ui);
    } else if (key == '\b' && length > 0) {
        popup->typed[length - 1] = '\0';
    } else if (key >= ' ' && key <= '~' && length + 1 < sizeof popup->typed) {
        popup->typed[length] = key;
    }
}
