// The widgets for numbers.
#include "common/ui/popup.h"
#include "common/ui/widgets.h"
#include "common/util.h"

#include <math.h>

enum {
    RADIUS = 19,
    DRAG_LENGTH = 200, // For the whole travel
    FINE_SLOWDOWN = 10
};

static double angle_at(double position)
{
    return M_PI * (0.75 + 1.5 * position);
}

static void draw_knob(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const port_info *port = ui_info(ui, widget);
    const float value = ui->values[widget->control];
    const ui_colour ink = widget->dimmed ? UI_DIM_TEXT : UI_TEXT;
    const char *name = ui->view->name_value ? ui->view->name_value(widget->control, value) : NULL;
    const short_text number = ui_value_text(port, value);
    ui_rect room = ui_draw_label(widget, cr);
    ui_text(cr, ui_cut_bottom(&room, UI_LABEL_HEIGHT), (ui_font){UI_NORMAL_TEXT, ink}, "%s",
            name ? name : number.text);

    const ui_point hub = {ui_centre(room).x, ui_centre(room).y + 2};
    const bool bipolar = port->minimum == -port->maximum;
    const double origin = angle_at(bipolar ? ui_position_of(port, 0) : 0);
    const double angle = angle_at(ui_position_of(port, value));
    cairo_arc(cr, hub.x, hub.y, RADIUS, angle_at(0), angle_at(1));
    ui_stroke(cr, 3.5, UI_WELL);
    cairo_arc(cr, hub.x, hub.y, RADIUS, MIN(origin, angle), MAX(origin, angle) + 0.01);
    ui_stroke(cr, 3.5, ui_accent_of(ui, widget));

    const double light = ui_is_hovered(ui, widget) ? 1 : 0.5;
    ui_fill_disc(cr, hub, RADIUS - 5, ui_blend(UI_RAISED, UI_LINE, widget->dimmed ? 0 : light));
    cairo_move_to(cr, hub.x + 5 * cos(angle), hub.y + 5 * sin(angle));
    cairo_line_to(cr, hub.x + (RADIUS - 7) * cos(angle), hub.y + (RADIUS - 7) * sin(angle));
    ui_stroke(cr, 2.2, ink);
}

void ui_begin_drag(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    const float value = ui->values[widget->control];
    ui->gesture.position = ui_position_of(ui_info(ui, widget), value);
    ui_set(ui, widget->control, value);
}

double ui_drag_rise(const ui_window *ui, ui_pointer pointer)
{
    return (ui->gesture.at.y - pointer.at.y) / (pointer.fine ? FINE_SLOWDOWN : 1);
}

void ui_drag_by(ui_window *ui, const ui_widget *widget, double travel, bool fine)
{
    const double position = ui->gesture.position + travel;
    ui->gesture.position = CLAMP(position, 0, 1);
    ui_set(ui, widget->control, ui_value_at(ui_info(ui, widget), position, fine));
}

static void press_field(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_entry_open(ui, widget);
}

static void press_knob(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    if (pointer.at.y >= ui_bottom(widget->rect) - UI_LABEL_HEIGHT) {
        press_field(ui, widget, pointer);
    } else {
        ui_begin_drag(ui, widget, pointer);
    }
}

static void drag_knob(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    const double length = pointer.at.x - ui->gesture.at.x + ui->gesture.at.y - pointer.at.y;
    const double travel = length / DRAG_LENGTH;
    ui_drag_by(ui, widget, pointer.fine ? travel / FINE_SLOWDOWN : travel, pointer.fine);
}

static void draw_field(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const port_info *port = ui_info(ui, widget);
    const float value = ui->values[widget->control];
    const ui_rect box = ui_inset(widget->rect, 1, 0);
    ui_fill_rounded(cr, box, 3, ui_is_hovered(ui, widget) ? UI_LINE : UI_PANEL);
    ui_text(cr, box,
            (ui_font){UI_SMALL_TEXT, value == port->initial ? UI_DIM_TEXT : ui->view->accent}, "%s",
            ui_number_text(port, roundf(value * 10) / 10).text);
}

const ui_widget_type ui_knob = {
    draw_knob,
    press_knob,
    drag_knob,
    "Drag or scroll, with Shift for fine steps. Double-click for the default. "
    "Click the value to type one.",
    .dead_zone = 2,
    .resets = true};

const ui_widget_type ui_field = {draw_field, press_field,
                                 .help = "Click to type a value, or scroll.", .resets = true};
