// The title, the presets, undo and redo, A and B, the output meter and the bypass.
#include "common/ui/frame.h"

#include "common/ui/history.h"
#include "common/ui/widgets.h"
#include "common/util.h"

#include <math.h>

enum {
    HEADER_HEIGHT = 42,
    ARROW_WIDTH = 30,
    SIDE_WIDTH = 26,
    COPY_WIDTH = 72,
    ENABLED_WIDTH = 100,
    METER_WIDTH = 150,
    PRESETS_WIDTH = 210,
    BUTTON_GAP = 2
};

static void draw_title(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_rect room = widget->rect;
    ui_cut_left(&room, ui_text(cr, room, (ui_font){17, ui->view->accent, UI_LEFT, true}, "warpfx"));
    ui_cut_left(&room, 10);
    ui_cut_left(&room, ui_text(cr, room, (ui_font){17, UI_TEXT, UI_LEFT}, "%s", ui->view->title));
    ui_cut_left(&room, 10);
    ui_cut_top(&room, 3);
    ui_text(cr, room, (ui_font){UI_NORMAL_TEXT, UI_DIM_TEXT, UI_LEFT}, "%s",
            ui->plugin.channels == 1 ? "mono" : "stereo");
}

/// An arrow that turns back to the left, or to the right if `direction` is -1.
static void draw_arrow(ui_window *ui, const ui_widget *widget, cairo_t *cr, double direction,
                       bool works)
{
    ui_draw_button(ui, widget, cr, widget->rect, "", works ? UI_BUTTON_PLAIN : UI_BUTTON_IDLE);
    cairo_save(cr);
    cairo_translate(cr, ui_centre(widget->rect).x, ui_centre(widget->rect).y);
    cairo_scale(cr, direction, 1);
    cairo_move_to(cr, -5.5, -2.5);
    cairo_arc(cr, 2, 1.5, 4, -M_PI_2, M_PI_2);
    cairo_line_to(cr, -2, 5.5);
    cairo_move_to(cr, -2.5, -5.5);
    cairo_line_to(cr, -5.5, -2.5);
    cairo_line_to(cr, -2.5, 0.5);
    cairo_restore(cr);
    ui_stroke(cr, 1.5, works ? UI_TEXT : UI_IDLE_TEXT);
}

static void draw_undo(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    draw_arrow(ui, widget, cr, 1, ui_can_undo(ui));
}

static void draw_redo(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    draw_arrow(ui, widget, cr, -1, ui_can_redo(ui));
}

static void press_undo(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget, (void)pointer;
    ui_undo(ui);
}

static void press_redo(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget, (void)pointer;
    ui_redo(ui);
}

static uint32_t side_of(const ui_widget *widget)
{
    return widget->label[0] == 'B';
}

static void draw_side(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_button(ui, widget, cr, widget->rect, widget->label,
                   side_of(widget) == ui->side ? UI_BUTTON_LIT : UI_BUTTON_PLAIN);
}

static void press_side(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    ui_switch_side(ui, side_of(widget));
}

static void draw_copy(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_button(ui, widget, cr, widget->rect, ui->side ? "Copy to A" : "Copy to B",
                   UI_BUTTON_PLAIN);
}

static void press_copy(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget, (void)pointer;
    ui_copy_side(ui);
}

static uint64_t history_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    return ui->side << 2 | (unsigned)ui_can_undo(ui) << 1 | ui_can_redo(ui);
}

static void add_history(ui_window *ui, ui_rect *row)
{
    static const ui_widget_type undo = {draw_undo, press_undo, .fingerprint = history_fingerprint,
                                        .help = "Takes back the last gesture. Also Ctrl+Z."};
    static const ui_widget_type redo = {draw_redo, press_redo, .fingerprint = history_fingerprint,
                                        .help = "Also Ctrl+Shift+Z or Ctrl+Y."};
    static const ui_widget_type side = {draw_side, press_side, .fingerprint = history_fingerprint,
                                        .help = "A and B are two settings to compare."};
    static const ui_widget_type copy = {draw_copy, press_copy, .fingerprint = history_fingerprint,
                                        .help = "Gives the other side these settings."};
    static const struct {
        const ui_widget_type *type;
        const char *label;
        double width, gap;
    } buttons[] = {
        {&copy, "Copy", COPY_WIDTH, BUTTON_GAP}, {&side, "B", SIDE_WIDTH, BUTTON_GAP},
        {&side, "A", SIDE_WIDTH, UI_GAP},        {&redo, "Redo", ARROW_WIDTH, BUTTON_GAP},
        {&undo, "Undo", ARROW_WIDTH, UI_GAP},
    };
    for (size_t i = 0; i < COUNT_OF(buttons); i++) {
        const ui_rect rect = ui_cut_right(row, buttons[i].width);
        ui_add(ui, buttons[i].type, rect, UI_NO_CONTROL)->label = buttons[i].label;
        ui_cut_right(row, buttons[i].gap);
    }
}

ui_rect ui_add_frame(ui_window *ui)
{
    static const ui_widget_type title = {draw_title};
    ui_rect area = ui_inset(ui->bounds, UI_GAP, 0);
    ui_rect header = ui_inset(ui_cut_top(&area, HEADER_HEIGHT), 4, 9);
    ui_add(ui, &ui_toggle, ui_cut_right(&header, ENABLED_WIDTH), PLUGIN_ENABLED);
    ui_cut_right(&header, UI_GAP);
    if (!ui->view->only_measures) {
        ui_add(ui, &ui_output_meter, ui_cut_right(&header, METER_WIDTH), UI_NO_CONTROL)->label =
            "Output";
        ui_cut_right(&header, 2 * UI_GAP);
    }
    add_history(ui, &header);
    ui_add(ui, &ui_preset_menu, ui_cut_right(&header, PRESETS_WIDTH), UI_NO_CONTROL)->label =
        "Presets";
    ui_cut_right(&header, UI_GAP);
    ui_add(ui, &title, header, UI_NO_CONTROL);
    ui_add_footer(ui, &area);
    return area;
}
