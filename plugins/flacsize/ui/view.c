// The window of FLAC Size.
#include "common/ui/frame.h"
#include "common/ui/widgets.h"
#include "common/util.h"
#include "plugins/flacsize/ports.h"
#include "plugins/flacsize/ui/history.h"

#include <math.h>

enum {
    TOTAL_WIDTH = 300,
    TOTAL_HEIGHT = 112,
    BITS_WIDTH = 350,
    READING_COLUMNS = 3
};

/// "1 234 567". `size_mb` has too few digits for a long count, and `size_digits` has the rest.
static short_text bytes_text(const float *values)
{
    const long last = lrintf(values[FLACSIZE_SIZE_DIGITS]);
    const long millions = lrint((double)values[FLACSIZE_SIZE_MB] - (double)last / 1e6);
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%lld", MAX(millions, 0) * 1000000LL + last);
    short_text grouped = {""};
    for (int i = 0, at = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            grouped.text[at++] = ' ';
        }
        grouped.text[at++] = digits[i];
    }
    return grouped;
}

static const char *state_text(const ui_window *ui)
{
    const flacsize_display_data *display = ui->display;
    if (ui->values[FLACSIZE_MEASURE] <= 0) {
        return "On hold";
    }
    return display && display->running <= 0 ? "Waiting" : "Counting";
}

static void draw_size(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_fill_rounded(cr, widget->rect, UI_CORNER, UI_WELL);
    ui_rect room = ui_inset(widget->rect, 14, 6);
    const ui_rect top = ui_cut_top(&room, 20), bottom = ui_cut_bottom(&room, 20);
    ui_text(cr, top, (ui_font){UI_NORMAL_TEXT, UI_DIM_TEXT, UI_LEFT}, "%s of audio",
            flacsize_time_text((double)ui->values[FLACSIZE_SECONDS]).text);
    ui_text(cr, top, (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_RIGHT}, "%s", state_text(ui));
    ui_text(cr, bottom, (ui_font){UI_NORMAL_TEXT, UI_DIM_TEXT, UI_RIGHT}, "%s bytes",
            bytes_text(ui->values).text);
    ui_rect unit = ui_cut_right(&room, 44);
    ui_cut_top(&unit, 22);
    ui_text(cr, unit, (ui_font){22, UI_TEXT, UI_RIGHT}, "MB");
    ui_text(cr, room, (ui_font){52, ui->view->accent, UI_RIGHT, true}, "%.2f",
            (double)ui->values[FLACSIZE_SIZE_MB]);
}

static void draw_reading(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const port_info *port = ui_info(ui, widget);
    const double value = (double)ui->values[widget->control];
    const bool is_alarm = widget->control == FLACSIZE_CLIPPED && value > 0;
    ui_fill_rounded(cr, widget->rect, UI_CORNER,
                    is_alarm ? ui_blend(UI_PANEL, UI_RED, 0.15) : UI_PANEL);
    ui_rect room = ui_inset(widget->rect, 10, 5);
    ui_text(cr, ui_cut_top(&room, UI_LABEL_HEIGHT), (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_LEFT},
            "%s", widget->label);
    const ui_font font = {17, is_alarm ? UI_RED : UI_TEXT, UI_LEFT, is_alarm};
    if (is_alarm) {
        ui_draw_warning(cr, ui_centre(ui_cut_left(&room, 14)), UI_RED);
        ui_cut_left(&room, 6);
    }
    if (widget->control == FLACSIZE_CLIPPED && !is_alarm) {
        ui_text(cr, room, font, "None");
    } else if (widget->control == FLACSIZE_ORDER && ui->plugin.channels == 2) {
        ui_cut_left(&room, ui_text(cr, room, font, "%.0f", value));
        ui_cut_top(&room, 4);
        ui_text(cr, room, (ui_font){UI_NORMAL_TEXT, UI_DIM_TEXT, UI_RIGHT}, "%s",
                ui_value_text(&flacsize_controls[FLACSIZE_STEREO_MODE],
                              ui->values[FLACSIZE_STEREO_MODE])
                    .text);
    } else {
        ui_text(cr, room, font, "%.*f %s", port->unit == UNIT_PERCENT, value,
                port_unit_symbol(port->unit));
    }
}

/// A bit in use now is a full bar, one that was in use earlier half a bar, any other a dash.
static void draw_bits(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const flacsize_display_data *display = ui->display;
    const int bits = (int)ui->values[FLACSIZE_BITS];
    ui_fill_rounded(cr, widget->rect, UI_CORNER, UI_PANEL);
    ui_rect room = ui_inset(widget->rect, 10, 0);
    const ui_rect title = ui_cut_top(&room, 24), labels = ui_cut_bottom(&room, 24);
    ui_text(cr, title, (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_LEFT, true}, "Bits in use: %.0f of %d",
            (double)ui->values[FLACSIZE_USED_BITS], bits);
    ui_text(cr, labels, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_LEFT}, "Sign, then loudest");
    ui_text(cr, labels, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT}, "Finest");
    ui_cut_top(&room, 4);
    const double width = room.width / bits;
    for (int bit = 0; bit < bits; bit++) {
        const double use = display ? (double)display->bit_use[bit] : 0;
        ui_rect cell = ui_inset(ui_cut_left(&room, width), 1, 0);
        ui_fill_box(cr, cell, UI_WELL);
        ui_fill_box(cr, ui_cut_bottom(&cell, CLAMP(use * cell.height, 2, cell.height)),
                    ui_blend(UI_LINE, ui->view->accent, CLAMP(use, 0, 1)));
    }
}

static void add_readings(ui_window *ui, ui_rect area)
{
    static const ui_widget_type reading = {draw_reading};
    static const uint32_t controls[] = {
        FLACSIZE_KBPS,  FLACSIZE_MOMENTARY_KBPS, FLACSIZE_CLIPPED,
        FLACSIZE_RATIO, FLACSIZE_HOUR_MB,        FLACSIZE_ORDER,
    };
    const double width = (area.width + UI_GAP) / READING_COLUMNS;
    const double height = (area.height + UI_GAP) / 2;
    for (uint32_t i = 0; i < COUNT_OF(controls); i++) {
        const uint32_t row = i / READING_COLUMNS, column = i % READING_COLUMNS;
        ui_add(ui, &reading,
               (ui_rect){area.x + column * width, area.y + row * height, width - UI_GAP,
                         height - UI_GAP},
               controls[i]);
    }
}

static void lay_out(ui_window *ui)
{
    static const ui_widget_type size = {draw_size};
    static const ui_widget_type bits = {
        draw_bits,
        .help = "A full bar is a bit in use now, and half a bar one that was in use earlier."};
    static const ui_panel panels[] = {
        {"File", {{FLACSIZE_BITS}, {FLACSIZE_LEVEL}, {FLACSIZE_DITHER}}},
        {"Count", {{FLACSIZE_MEASURE, .width = 76}, {FLACSIZE_RESET, .width = 76}}},
    };
    ui_rect area = ui_add_frame(ui);
    ui_rect *history = ui->state;
    ui_rect top = ui_cut_top(&area, TOTAL_HEIGHT), bottom = ui_cut_bottom(&area, UI_PANEL_HEIGHT);
    ui_add(ui, &size, ui_cut_left(&top, TOTAL_WIDTH), FLACSIZE_SIZE_MB);
    ui_cut_left(&top, UI_GAP);
    add_readings(ui, top);
    *history = ui_add(ui, &flacsize_history, ui_inset(area, 0, UI_GAP), UI_NO_CONTROL)->rect;
    ui_add(ui, &bits, ui_cut_right(&bottom, BITS_WIDTH), FLACSIZE_USED_BITS);
    ui_cut_right(&bottom, UI_GAP);
    ui_add_panels(ui, bottom, panels, COUNT_OF(panels));
}

static void control_changed(ui_window *ui, uint32_t control)
{
    if (control == FLACSIZE_SIZE_DIGITS || control == FLACSIZE_SECONDS ||
        control == FLACSIZE_MEASURE) {
        ui_damage_control(ui, FLACSIZE_SIZE_MB);
    } else if (control == FLACSIZE_BITS) {
        ui_damage_control(ui, FLACSIZE_USED_BITS);
    } else if (control == FLACSIZE_STEREO_MODE) {
        ui_damage_control(ui, FLACSIZE_ORDER);
    }
}

static void frame_arriving(ui_window *ui, const display_frame *frame)
{
    const flacsize_display_data *old = ui->display, *new = (const void *)frame->display;
    if (!old || flacsize_history_differs(old, new)) {
        ui_damage(ui, *(const ui_rect *)ui->state);
    }
    if (!old || old->running != new->running) {
        ui_damage_control(ui, FLACSIZE_SIZE_MB);
    }
    for (int bit = 0; bit < FLACSIZE_MAX_BITS; bit++) {
        if (!old || old->bit_use[bit] != new->bit_use[bit]) {
            ui_damage_control(ui, FLACSIZE_USED_BITS);
        }
    }
}

static void draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *display)
{
    flacsize_history_draw_curve(cr, ui_cut_bottom(&area, 0.25 * area.height), display, UI_GREEN);
    ui_rect room = ui_inset(area, 4, 1);
    const ui_rect lower = ui_cut_bottom(&room, 0.4 * room.height);
    ui_text(cr, room, (ui_font){MIN(20, room.height), UI_TEXT, .bold = true}, "%.2f MB",
            (double)values[FLACSIZE_SIZE_MB]);
    if (values[FLACSIZE_CLIPPED] > 0) {
        ui_text(cr, lower, (ui_font){UI_SMALL_TEXT, UI_RED}, "%.0f clipped",
                (double)values[FLACSIZE_CLIPPED]);
    } else {
        ui_text(cr, lower, (ui_font){UI_SMALL_TEXT, UI_GREEN}, "%.0f kbit/s",
                (double)values[FLACSIZE_KBPS]);
    }
}

const ui_view flacsize_view = {
    .title = "FLAC Size",
    .accent = UI_GREEN,
    .width = 800,
    .height = 500,
    .controls = flacsize_controls,
    .control_count = FLACSIZE_CONTROL_COUNT,
    .display_bytes = sizeof(flacsize_display_data),
    .state_bytes = sizeof(ui_rect), // The place of the history
    .only_measures = true,
    .layout = lay_out,
    .control_changed = control_changed,
    .frame_arriving = frame_arriving,
    .draw_inline = draw_inline,
};
