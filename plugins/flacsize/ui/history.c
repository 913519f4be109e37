#include "plugins/flacsize/ui/history.h"

#include "common/ui/raster.h"
#include "common/util.h"

#include <math.h>

enum {
    TIME_MARKS = 5,
    RATE_MARKS = 4,
    MAX_POINT_SECONDS = 1000000 // The history then holds years
};

_Static_assert((int)FLACSIZE_HISTORY_POINTS <= UI_TRACE_MAX_POINTS, "a trace holds the history");

static const ui_font SCALE_FONT = {UI_SMALL_TEXT, UI_DIM_TEXT};

short_text flacsize_time_text(double seconds)
{
    const long whole = lrint(floor(seconds));
    short_text time;
    if (whole < 3600) {
        snprintf(time.text, sizeof time.text, "%ld:%02ld", whole / 60, whole % 60);
    } else {
        snprintf(time.text, sizeof time.text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60,
                 whole % 60);
    }
    return time;
}

static uint32_t point_count(const flacsize_display_data *display)
{
    return (uint32_t)CLAMP(display->history_count, 0, FLACSIZE_HISTORY_POINTS);
}

static double point_seconds(const flacsize_display_data *display)
{
    return CLAMP((double)display->seconds_per_point, 0, MAX_POINT_SECONDS);
}

bool flacsize_history_differs(const flacsize_display_data *a, const flacsize_display_data *b)
{
    bool differs = a->history_count != b->history_count || a->pcm_kbps != b->pcm_kbps ||
                   a->seconds_per_point != b->seconds_per_point;
    for (uint32_t point = 0; point < point_count(a); point++) {
        differs |= a->history_kbps[point] != b->history_kbps[point];
    }
    return differs;
}

/// The first round time that holds the count so far.
static double span_seconds(const flacsize_display_data *display)
{
    static const double spans[] = {10, 20, 30, 50, 75, 100, 150, 300, 450, 600, 900, 1500, 3000};
    const double seconds = point_count(display) * point_seconds(display);
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        if (seconds <= spans[i]) {
            return spans[i];
        }
    }
    return 3000 * ceil(seconds / 3000);
}

void flacsize_history_draw_curve(cairo_t *cr, ui_rect plot, const flacsize_display_data *display,
                                 ui_colour colour)
{
    const double step = plot.width * point_seconds(display) / span_seconds(display);
    ui_trace trace = {
        .count = point_count(display), .baseline_y = ui_bottom(plot), .line_width = 1.6};
    for (uint32_t point = 0; point < trace.count; point++) {
        const double share =
            CLAMP((double)(display->history_kbps[point] / display->pcm_kbps), 0, 1);
        const double middle = point == 0 ? 0 : point + 0.5;
        trace.at[point] = (ui_point){plot.x + middle * step, ui_bottom(plot) - share * plot.height};
    }
    ui_alpha_rects *rects = ui_alpha_rects_new(plot, ui_zoom_of(cr));
    if (rects) {
        ui_canvas canvas = ui_canvas_begin(cr);
        ui_trace_fill(&trace, rects, colour, UI_FAINT_OPACITY);
        ui_alpha_rects_paint(rects, &canvas, canvas.image);
        ui_alpha_rects_free(rects);
        ui_trace_stroke(&trace, &canvas, colour);
        ui_canvas_end(&canvas);
    }
}

static void draw_scales(cairo_t *cr, ui_rect plot, const flacsize_display_data *display)
{
    for (int mark = 0; mark <= RATE_MARKS; mark++) {
        const double y = ui_bottom(plot) - plot.height * mark / RATE_MARKS;
        ui_fill_box(cr, (ui_rect){plot.x, y - 0.5, plot.width, 1},
                    mark == RATE_MARKS ? UI_LINE : UI_GRID);
        ui_text(cr, (ui_rect){plot.x - 44, y - 8, 38, 16},
                (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT}, "%.0f",
                (double)display->pcm_kbps * mark / RATE_MARKS);
    }
    for (int mark = 0; mark <= TIME_MARKS; mark++) {
        const double x = plot.x + plot.width * mark / TIME_MARKS;
        ui_fill_box(cr, (ui_rect){x - 0.5, plot.y + 1, 1, plot.height}, UI_GRID);
        ui_text(cr, (ui_rect){x - 23, ui_bottom(plot) + 4, 46, 16}, SCALE_FONT, "%s",
                flacsize_time_text(span_seconds(display) * mark / TIME_MARKS).text);
    }
}

static void draw(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_rect plot = widget->rect;
    ui_fill_rounded(cr, plot, UI_CORNER, UI_WELL);
    ui_rect title = ui_cut_top(&plot, 32);
    ui_cut_bottom(&plot, 24);
    ui_cut_left(&plot, 48);
    ui_cut_right(&plot, 24);
    ui_text(cr, ui_inset(title, 10, 0), (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_LEFT, true},
            "Bit rate, kbit/s");
    if (ui->display) {
        ui_cut_top(&title, 14);
        ui_text(cr, ui_inset(title, 24, 0), (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT},
                "Uncompressed");
        draw_scales(cr, plot, ui->display);
        flacsize_history_draw_curve(cr, plot, ui->display, ui->view->accent);
    }
}

const ui_widget_type flacsize_history = {draw};
