// Rows of titled panels, with a widget for each control that suits its port.
#include "common/ui/widgets.h"
#include "common/util.h"

enum {
    PADDING = 6,
    TITLE_HEIGHT = 24,
    SWATCH_WIDTH = 16,
    KNOB_WIDTH = 66,
    CHOICE_WIDTH = 90,
    MAX_LISTED_CHOICES = 4
};

bool ui_is_hovered(const ui_window *ui, const ui_widget *widget)
{
    return ui->gesture.hovered == widget;
}

ui_rect ui_draw_label(const ui_widget *widget, cairo_t *cr)
{
    ui_rect room = widget->rect;
    ui_text(cr, ui_inset(ui_cut_top(&room, UI_LABEL_HEIGHT), 1, 0),
            (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT}, "%s", widget->label);
    return room;
}

static void draw_caption(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    (void)ui;
    ui_text(cr, widget->rect, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT}, "%s", widget->label);
}

const ui_widget_type ui_caption = {draw_caption};

ui_rect ui_draw_legend(cairo_t *cr, ui_rect *row, const char *name)
{
    const ui_rect swatch = ui_around(ui_centre(ui_cut_left(row, SWATCH_WIDTH)), SWATCH_WIDTH, 12);
    ui_cut_left(row, 6);
    ui_cut_left(row,
                ui_text(cr, *row, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_LEFT}, "%s", name) + 14);
    return swatch;
}

void ui_add_tabs(ui_window *ui, ui_rect *row, uint32_t control, double width, double caption_width)
{
    const char *label = ui_add(ui, &ui_tabs, ui_cut_right(row, width), control)->label;
    ui_cut_right(row, UI_GAP);
    ui_add(ui, &ui_caption, ui_cut_right(row, caption_width), UI_NO_CONTROL)->label = label;
}

ui_rect ui_draw_panel(const ui_widget *widget, cairo_t *cr)
{
    ui_rect room = widget->rect;
    ui_fill_rounded(cr, room, UI_CORNER, UI_PANEL);
    ui_text(cr, ui_inset(ui_cut_top(&room, TITLE_HEIGHT), 10, 0),
            (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_LEFT, true}, "%s", widget->label);
    return room;
}

static void draw_panel(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    (void)ui;
    ui_draw_panel(widget, cr);
}

static const ui_widget_type *type_for(const port_info *port)
{
    if (port->choices) {
        return port_choice_count(port) <= MAX_LISTED_CHOICES ? &ui_list : &ui_dropdown;
    }
    if (port->flags & PORT_TRIGGER) {
        return &ui_push;
    }
    return port->flags & PORT_TOGGLE ? &ui_switch : &ui_knob;
}

static double cell_width(const ui_window *ui, const ui_cell *cell)
{
    if (!ui->controls[cell->control]) {
        return 0;
    }
    if (cell->width > 0) {
        return cell->width;
    }
    return ui->controls[cell->control]->choices ? CHOICE_WIDTH : KNOB_WIDTH;
}

static double panel_width(const ui_window *ui, const ui_panel *panel)
{
    double width = 0;
    for (const ui_cell *cell = panel->cells; cell->control; cell++) {
        width += cell_width(ui, cell);
    }
    return width;
}

static void add_panel(ui_window *ui, ui_rect rect, const ui_panel *panel, double stretch)
{
    static const ui_widget_type panel_type = {draw_panel};
    ui_add(ui, &panel_type, rect, UI_NO_CONTROL)->label = panel->title;
    ui_cut_top(&rect, TITLE_HEIGHT - PADDING);
    rect = ui_inset(rect, PADDING, PADDING);
    for (const ui_cell *cell = panel->cells; cell->control; cell++) {
        const double width = stretch * cell_width(ui, cell);
        if (cell->add) {
            cell->add(ui, ui_cut_left(&rect, width));
        } else if (width > 0) {
            const ui_widget_type *type =
                cell->type ? cell->type : type_for(ui->controls[cell->control]);
            ui_widget *widget = ui_add(ui, type, ui_cut_left(&rect, width), cell->control);
            widget->label = cell->label ? cell->label : widget->label;
        }
    }
}

ui_rect ui_cut_panel_row(ui_rect *area)
{
    const ui_rect row = ui_cut_bottom(area, UI_PANEL_HEIGHT);
    ui_cut_bottom(area, UI_GAP);
    return row;
}

void ui_add_panels(ui_window *ui, ui_rect row, const ui_panel *panels, size_t count)
{
    double natural_width = 0;
    for (size_t i = 0; i < count; i++) {
        natural_width += panel_width(ui, &panels[i]);
    }
    const double room = row.width + UI_GAP - (double)count * (UI_GAP + 2 * PADDING);
    const double stretch = room / MAX(natural_width, 1);
    for (size_t i = 0; i < count; i++) {
        const double width = stretch * panel_width(ui, &panels[i]) + 2 * PADDING;
        add_panel(ui, ui_cut_left(&row, width), &panels[i], stretch);
        ui_cut_left(&row, UI_GAP);
    }
}
