// The header's meter of the output's sample peak, with a clip mark that stays until it is clicked.
#include "common/ui/widgets.h"
#include "common/util.h"

#include <math.h>

enum {
    LOWEST_DB = -60,
    LOUD_DB = -6,
    READING_WIDTH = 48,
    BAR_GAP = 2
};

static ui_rect bars_rect(const ui_widget *widget)
{
    ui_rect rect = widget->rect;
    ui_cut_right(&rect, READING_WIDTH + 4);
    return ui_inset(rect, 0, 5);
}

/// In whole units, so that a change too small to see paints nothing.
static double bar_length(const ui_widget *widget, double level_db)
{
    return round(bars_rect(widget).width * CLAMP(1 - level_db / LOWEST_DB, 0, 1));
}

static double channel_length(const ui_window *ui, const ui_widget *widget, uint32_t channel)
{
    return bar_length(widget, 20 * log10((double)ui->meter.levels[channel]));
}

static short_text reading_text(const ui_window *ui)
{
    const double peak_db = 20 * log10((double)ui->meter.highest);
    short_text reading = {"Out"};
    if (ui->meter.highest > 1) {
        snprintf(reading.text, sizeof reading.text, "+%.1f", peak_db);
    } else if (peak_db > LOWEST_DB) {
        snprintf(reading.text, sizeof reading.text, "%s%.1f", peak_db < 0 ? UI_MINUS : "",
                 fabs(peak_db));
    }
    return reading;
}

static uint64_t fingerprint(const ui_window *ui, const ui_widget *widget)
{
    const double lengths[] = {channel_length(ui, widget, 0), channel_length(ui, widget, 1)};
    return ui_hash_text(ui_hash(0, lengths, sizeof lengths), reading_text(ui).text);
}

static void draw(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_rect bars = bars_rect(widget), room = widget->rect;
    const uint32_t channels = ui->plugin.channels;
    const double height = (bars.height - (channels - 1) * BAR_GAP) / channels;
    const double loud = bar_length(widget, LOUD_DB);
    for (uint32_t c = 0; c < channels; c++) {
        ui_rect bar = ui_cut_top(&bars, height);
        const double length = channel_length(ui, widget, c);
        ui_fill_box(cr, ui_cut_left(&bar, MIN(length, loud)), UI_GREEN);
        ui_fill_box(cr, ui_cut_left(&bar, MAX(length - loud, 0)), UI_AMBER);
        ui_fill_box(cr, bar, UI_WELL);
        ui_cut_top(&bars, BAR_GAP);
    }
    const bool has_clipped = ui->meter.highest > 1;
    const ui_rect reading = ui_inset(ui_cut_right(&room, READING_WIDTH), 0, 3);
    ui_fill_box(cr, reading, has_clipped ? UI_RED : UI_WELL);
    ui_text(cr, reading,
            (ui_font){UI_SMALL_TEXT, has_clipped ? UI_WELL : UI_DIM_TEXT, .bold = has_clipped},
            "%s", reading_text(ui).text);
}

static void press(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)widget, (void)pointer;
    ui->meter.highest = 0;
}

const ui_widget_type ui_output_meter = {
    draw, press,
    .help = "The output, and its highest peak in dB. Red means that it has passed full scale. "
            "Click to start again.",
    .fingerprint = fingerprint};
