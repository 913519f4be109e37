// The widgets for what a plugin keeps beyond its ports, such as a curve or a noise profile.
#include "common/ui/files.h"
#include "common/ui/widgets.h"
#include "common/util.h"

enum {
    ERROR_WIDTH = 720,
    ERROR_HEIGHT = 68
};

static bool has_state(const ui_window *ui)
{
    return ui->revision > STATE_NONE;
}

static uint64_t state_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    return ui_hash_text(1 + has_state(ui), ui->frame->state.name);
}

static void draw_file(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const char *name = ui->frame->state.name[0] ? ui->frame->state.name : "From the project";
    ui_draw_menu_button(ui, widget, cr, widget->rect, has_state(ui) ? name : widget->label,
                        has_state(ui) ? UI_VIOLET : UI_TEXT);
}

static void press_file(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_files_open(ui, widget);
}

static void draw_clear(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_button(ui, widget, cr, widget->rect, widget->label,
                   has_state(ui) ? UI_BUTTON_PLAIN : UI_BUTTON_IDLE);
}

static void press_clear(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget, (void)pointer;
    ui_set_revision(ui, STATE_NONE);
}

static void draw_learn(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_button(ui, widget, cr, widget->rect, widget->label,
                   ui->values[widget->control] > 0 ? UI_BUTTON_LIT : UI_BUTTON_PLAIN);
}

static void press_learn(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    ui_press_to_flip(ui, widget, pointer);
    ui->gesture.pushed = ui->values[widget->control] > 0 ? widget : NULL;
    ui->awaits_revision = true;
}

static bool shows_error(const ui_window *ui, const ui_widget *widget, ui_point point)
{
    (void)widget, (void)point;
    return ui->frame->state.failed && ui->frame->state.serial != ui->seen_error;
}

static uint64_t error_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    return shows_error(ui, widget, (ui_point){0}) ? ui_hash_text(0, ui->frame->state.text) : 0;
}

static void draw_error(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    if (!shows_error(ui, widget, (ui_point){0})) {
        return;
    }
    ui_fill_framed(cr, widget->rect, UI_RAISED, UI_RED);
    ui_rect room = ui_inset(widget->rect, 12, 8), heading = ui_cut_top(&room, 19);
    ui_draw_warning(cr, ui_centre(ui_cut_left(&heading, 14)), UI_RED);
    ui_text(cr, heading, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT}, "Click to close");
    ui_text(cr, ui_inset(heading, UI_GAP, 0), (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_LEFT, true},
            "%s", widget->label);
    ui_cut_left(&room, 14 + UI_GAP);
    ui_paragraph(cr, room, (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_LEFT}, ui->frame->state.text);
}

static void press_error(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget, (void)pointer;
    ui->seen_error = ui->frame->state.serial;
}

void ui_add_state_error(ui_window *ui, ui_rect area, const char *heading)
{
    static const ui_widget_type type = {draw_error, press_error, .help = "Click to close this.",
                                        .contains = shows_error, .fingerprint = error_fingerprint};
    const ui_point centre = ui_centre(ui_cut_top(&area, ERROR_HEIGHT + 2 * UI_GAP));
    const ui_rect rect = ui_around(centre, MIN(ERROR_WIDTH, area.width), ERROR_HEIGHT);
    ui_add(ui, &type, rect, UI_NO_CONTROL)->label = heading;
}

const ui_widget_type ui_state_file = {
    draw_file, press_file, .help = "The project keeps what is in the file, so it opens without it.",
    .fingerprint = state_fingerprint};

const ui_widget_type ui_state_clear = {draw_clear, press_clear, .help = "Undo brings it back.",
                                       .fingerprint = state_fingerprint};

const ui_widget_type ui_state_learn = {
    draw_learn, press_learn,
    .help = "Hold it, or click to start and again to stop. Undo brings back what it knew before.",
    .ignores_wheel = true, .latches = true};
