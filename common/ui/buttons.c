// The widgets for switches, triggers and choices.
#include "common/ui/menu.h"
#include "common/ui/widgets.h"
#include "common/util.h"

enum {
    BUTTON_HEIGHT = 26,
    MAX_LIST_WIDTH = 116,
    MAX_LIST_ROW_HEIGHT = 21,
    MENU_WIDTH = 150,
    PILL_WIDTH = 36,
    PILL_HEIGHT = 18
};

static bool is_on(const ui_window *ui, const ui_widget *widget)
{
    return ui->values[widget->control] > 0;
}

/// The accent is kept for what is heard.
static bool is_quiet(const ui_widget *widget)
{
    return widget->dimmed || widget->control >= UI_FIRST_OPTION;
}

ui_colour ui_accent_of(const ui_window *ui, const ui_widget *widget)
{
    return is_quiet(widget) ? ui_blend(UI_LINE, UI_DIM_TEXT, 0.15) : ui->view->accent;
}

static ui_colour button_colour(const ui_window *ui, const ui_widget *widget)
{
    return ui_is_hovered(ui, widget) ? UI_LINE : UI_RAISED;
}

void ui_draw_button(const ui_window *ui, const ui_widget *widget, cairo_t *cr, ui_rect rect,
                    const char *text, ui_button_look look)
{
    static const ui_colour inks[] = {
        [UI_BUTTON_PLAIN] = UI_TEXT, [UI_BUTTON_LIT] = UI_WELL, [UI_BUTTON_IDLE] = UI_IDLE_TEXT};
    const ui_colour unlit = look == UI_BUTTON_IDLE ? UI_PANEL : button_colour(ui, widget);
    ui_fill_rounded(cr, rect, 4, look == UI_BUTTON_LIT ? ui->view->accent : unlit);
    ui_text(cr, ui_inset(rect, 4, 0),
            (ui_font){UI_NORMAL_TEXT, inks[look], .bold = look == UI_BUTTON_LIT}, "%s", text);
}

void ui_draw_plain_button(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_button(ui, widget, cr, widget->rect, widget->label, UI_BUTTON_PLAIN);
}

void ui_draw_menu_button(const ui_window *ui, const ui_widget *widget, cairo_t *cr, ui_rect rect,
                         const char *text, ui_colour ink)
{
    ui_fill_rounded(cr, rect, 4, button_colour(ui, widget));
    ui_draw_chevron(cr, ui_centre(ui_cut_right(&rect, 20)), false, ink);
    ui_cut_left(&rect, 8);
    ui_text(cr, rect, (ui_font){UI_NORMAL_TEXT, ink, UI_LEFT}, "%s", text);
}

void ui_press_to_flip(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_set(ui, widget->control, is_on(ui, widget) ? 0.0F : 1.0F);
}

static void draw_pill(const ui_window *ui, const ui_widget *widget, cairo_t *cr, ui_point centre)
{
    const bool on = is_on(ui, widget);
    const ui_colour on_colour = is_quiet(widget) ? UI_TEXT : UI_WELL;
    const ui_colour off_colour = ui_is_hovered(ui, widget) ? UI_TEXT : UI_DIM_TEXT;
    ui_fill_rounded(cr, ui_around(centre, PILL_WIDTH, PILL_HEIGHT), PILL_HEIGHT / 2.0,
                    on ? ui_accent_of(ui, widget) : UI_WELL);
    centre.x += (on ? 1 : -1) * (PILL_WIDTH - PILL_HEIGHT) / 2.0;
    ui_fill_disc(cr, centre, PILL_HEIGHT / 2.0 - 3, on ? on_colour : off_colour);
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
    ui_text(cr, room, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT}, "%s", widget->label);
}

static ui_rect button_rect(const ui_widget *widget)
{
    return ui_around(ui_centre(widget->rect), widget->rect.width - UI_GAP, BUTTON_HEIGHT);
}

static void draw_push(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_button(ui, widget, cr, button_rect(widget), widget->label,
                   is_on(ui, widget) ? UI_BUTTON_LIT : UI_BUTTON_PLAIN);
}

static void press_push(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_set(ui, widget->control, 1);
    ui->gesture.pushed = widget;
}

ui_rect ui_choice_rect(const ui_window *ui, const ui_widget *widget, unsigned choice)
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
    const double width = MIN(room.width - UI_GAP, MAX_LIST_WIDTH);
    return (ui_rect){ui_centre(room).x - width / 2, room.y + choice * height, width, height};
}

static void draw_choices(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const port_info *port = ui_info(ui, widget);
    const unsigned chosen = port_nearest_choice(port, ui->values[widget->control]);
    const ui_rect first = ui_choice_rect(ui, widget, 0);
    const ui_rect last = ui_choice_rect(ui, widget, port_choice_count(port) - 1);
    if (widget->type == &ui_list) {
        ui_draw_label(widget, cr);
    }
    ui_fill_rounded(
        cr, (ui_rect){first.x, first.y, ui_right(last) - first.x, ui_bottom(last) - first.y}, 4,
        widget->type == &ui_list ? UI_WELL : UI_PANEL);
    for (unsigned choice = 0; port->choices[choice]; choice++) {
        const ui_rect rect = ui_choice_rect(ui, widget, choice);
        ui_font font = {UI_SMALL_TEXT, ui_is_hovered(ui, widget) ? UI_TEXT : UI_DIM_TEXT};
        if (choice == chosen) {
            ui_fill_rounded(cr, rect, 4, ui_accent_of(ui, widget));
            font = (ui_font){UI_SMALL_TEXT, is_quiet(widget) ? UI_TEXT : UI_WELL, .bold = true};
        }
        ui_text(cr, ui_inset(rect, 3, 0), font, "%s", port->choices[choice]);
    }
}

static void press_choice(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    const port_info *port = ui_info(ui, widget);
    for (unsigned choice = 0; port->choices[choice]; choice++) {
        if (ui_contains(ui_choice_rect(ui, widget, choice), pointer.at)) {
            ui_set(ui, widget->control, port_choice_value(port, choice));
        }
    }
}

static void draw_dropdown(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_label(widget, cr);
    ui_draw_menu_button(ui, widget, cr, button_rect(widget),
                        ui_value_text(ui_info(ui, widget), ui->values[widget->control]).text,
                        widget->dimmed ? UI_DIM_TEXT : UI_TEXT);
}

static void take_choice(ui_window *ui, const ui_widget *owner, const ui_menu *menu, uint32_t row)
{
    (void)menu;
    ui_set(ui, owner->control, port_choice_value(ui_info(ui, owner), row));
}

static void press_dropdown(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    const port_info *port = ui_info(ui, widget);
    ui_menu *menu = ui_menu_new(port_choice_count(port), take_choice);
    if (menu) {
        for (uint32_t row = 0; row < menu->row_count; row++) {
            snprintf(menu->rows[row].name, sizeof menu->rows[row].name, "%s", port->choices[row]);
        }
        menu->marked = (int)port_nearest_choice(port, ui->values[widget->control]);
        ui_menu_open(ui, widget, menu, button_rect(widget), MAX(widget->rect.width, MENU_WIDTH));
    }
}

const ui_widget_type ui_switch = {draw_switch, ui_press_to_flip};
const ui_widget_type ui_toggle = {draw_toggle, ui_press_to_flip};
const ui_widget_type ui_push = {draw_push, press_push, .ignores_wheel = true};
const ui_widget_type ui_list = {draw_choices, press_choice};
const ui_widget_type ui_tabs = {draw_choices, press_choice};
const ui_widget_type ui_dropdown = {draw_dropdown, press_dropdown};
