// The widgets for switches, triggers and choices.
#include "common/ui/popup.h"
#include "common/ui/widgets.h"
#include "common/util.h"

enum {
    BUTTON_HEIGHT = 26,
    MAX_LIST_ROW_HEIGHT = 21,
    PILL_WIDTH = 36,
    PILL_HEIGHT = 18
};

static bool is_on(const ui_window *ui, const ui_widget *widget)
{
    return ui->values[widget->control] > 0;
}

static ui_colour button_colour(const ui_window *ui, const ui_widget *widget)
{
    return ui_is_hovered(ui, widget) ? UI_LINE : UI_RAISED;
}

void ui_draw_button(const ui_window *ui, const ui_widget *widget, cairo_t *cr, ui_rect rect,
                    const char *text, bool lit)
{
    ui_fill_rounded(cr, rect, 4, lit ? ui->view->accent : button_colour(ui, widget));
    ui_text(cr, ui_inset(rect, 4, 0),
            (ui_font){UI_NORMAL_TEXT, lit ? UI_WELL : UI_TEXT, .bold = lit}, "%s", text);
}

void ui_press_to_flip(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_set(ui, widget->control, is_on(ui, widget) ? 0.0F : 1.0F);
}

static void draw_pill(const ui_window *ui, const ui_widget *widget, cairo_t *cr, ui_point centre)
{
    const bool on = is_on(ui, widget);
    const ui_colour off_colour = ui_is_hovered(ui, widget) ? UI_TEXT : UI_DIM_TEXT;
    ui_fill_rounded(cr, ui_around(centre, PILL_WIDTH, PILL_HEIGHT), PILL_HEIGHT / 2.0,
                    on ? ui_accent_of(ui, widget) : UI_WELL);
    centre.x += (on ? 1 : -1) * (PILL_WIDTH - PILL_HEIGHT) / 2.0;
    ui_fill_disc(cr, centre, PILL_HEIGHT / 2.0 - 3, on ? UI_WELL : off_colour);
}

static void draw_switch(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_rect room = ui_draw_label(widget, cr);
    ui_text(cr, ui_cut_bottom(&room, UI_LABEL_HEIGHT),
            (ui_font){UI_NORMAL_TEXT, widget->dimmed ? UI_DIM_TEXT : UI_TEXT}, "%s",
            ui_value_text(ui_info(ui, widget), ui->values[widget->control]).text);
    draw_pill(ui, widget, cr, ui_centre(room));
}

static void draw_toggle(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_rect room = widget->rect;
    draw_pill(ui, widget, cr, ui_centre(ui_cut_right(&room, PILL_WIDTH + 2)));
    ui_cut_right(&room, 6);
    ui_text(cr, room, (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_RIGHT}, "%s", widget->label);
}

static ui_rect button_rect(const ui_widget *widget)
{
    return ui_around(ui_centre(widget->rect), widget->rect.width - UI_GAP, BUTTON_HEIGHT);
}

static void draw_push(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_button(ui, widget, cr, button_rect(widget), widget->label, is_on(ui, widget));
}

static void press_push(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_set(ui, widget->control, 1);
}

static ui_rect choice_rect(const ui_window *ui, const ui_widget *widget, unsigned choice)
{
    const double count = port_choice_count(ui_info(ui, widget));
    ui_rect room = widget->rect;
    if (widget->type == &ui_tabs) {
        room.width /= count;
        room.x += choice * room.width;
        return room;
    }
    ui_cut_top(&room, UI_LABEL_HEIGHT + 2);
    const double height = MIN(room.height / count, MAX_LIST_ROW_HEIGHT);
    return (ui_rect){room.x + 4, room.y + choice * height, room.width - 8, height};
}

static void draw_choices(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const port_info *port = ui_info(ui, widget);
    const unsigned chosen = port_nearest_choice(port, ui->values[widget->control]);
    const ui_rect first = choice_rect(ui, widget, 0);
    const ui_rect last = choice_rect(ui, widget, port_choice_count(port) - 1);
    if (widget->type == &ui_list) {
        ui_draw_label(widget, cr);
    }
    ui_fill_rounded(
        cr, (ui_rect){first.x, first.y, ui_right(last) - first.x, ui_bottom(last) - first.y}, 4,
        widget->type == &ui_list ? UI_WELL : UI_PANEL);
    for (unsigned choice = 0; port->choices[choice]; choice++) {
        const ui_rect rect = choice_rect(ui, widget, choice);
        ui_font font = {UI_SMALL_TEXT, ui_is_hovered(ui, widget) ? UI_TEXT : UI_DIM_TEXT};
        if (choice == chosen) {
            ui_fill_rounded(cr, rect, 4, ui_accent_of(ui, widget));
            font = (ui_font){UI_SMALL_TEXT, widget->dimmed ? UI_TEXT : UI_WELL, .bold = true};
        }
        ui_text(cr, ui_inset(rect, 3, 0), font, "%s", port->choices[choice]);
    }
}

static void press_choice(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    const port_info *port = ui_info(ui, widget);
    for (unsigned choice = 0; port->choices[choice]; choice++) {
        if (ui_contains(choice_rect(ui, widget, choice), pointer.at)) {
            ui_set(ui, widget->control, port_choice_value(port, choice));
        }
    }
}

static void draw_menu(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const ui_colour ink = widget->dimmed ? UI_DIM_TEXT : UI_TEXT;
    ui_rect rect = button_rect(widget);
    ui_draw_label(widget, cr);
    ui_fill_rounded(cr, rect, 4, button_colour(ui, widget));
    const ui_point arrow = ui_centre(ui_cut_right(&rect, 20));
    cairo_move_to(cr, arrow.x - 4, arrow.y - 2);
    cairo_rel_line_to(cr, 3.5, 3.5);
    cairo_rel_line_to(cr, 3.5, -3.5);
    ui_stroke(cr, 1.5, ink);
    ui_cut_left(&rect, 8);
    ui_text(cr, rect, (ui_font){UI_NORMAL_TEXT, ink, UI_LEFT}, "%s",
            ui_value_text(ui_info(ui, widget), ui->values[widget->control]).text);
}

static void press_menu(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_popup_open(ui, UI_MENU, widget);
}

const ui_widget_type ui_switch = {draw_switch, ui_press_to_flip};
const ui_widget_type ui_toggle = {draw_toggle, ui_press_to_flip};
const ui_widget_type ui_push = {draw_push, press_push};
const ui_widget_type ui_list = {draw_choices, press_choice};
const ui_widget_type ui_tabs = {draw_choices, press_choice};
const ui_widget_type ui_menu = {draw_menu, press_menu};
