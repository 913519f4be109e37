// Between two frames only the ends of the bars move, so only those are damaged. The backdrop and
// the curves are layers, which are drawn anew only when a control moves.
#include "plugins/bank/ui/graph.h"

#include "common/util.h"

enum {
    LABEL_ROW_HEIGHT = 20,
    CAP_HEIGHT = 2
};

static const double LOWEST_OCTAVE = -17.5 / 3; // The lower edge of the third at 20 Hz

double bank_graph_x(ui_rect plot, double octaves)
{
    return plot.x + plot.width * (octaves - LOWEST_OCTAVE) * 3 / BANK_THIRDS;
}

double bank_graph_octaves(double hz)
{
    return log10(hz / 1000) / 0.3;
}

static double y_at(ui_rect plot, double share_from_top)
{
    const double overscan = MIN(BANK_GRAPH_OVERSCAN, plot.height / 30);
    const double y = plot.y + overscan + share_from_top * (plot.height - 2 * overscan);
    return CLAMP(y, plot.y, ui_bottom(plot));
}

double bank_graph_gain_y(ui_rect plot, double gain_db)
{
    return y_at(plot, 0.5 - gain_db / (2 * BANK_GRAPH_GAIN_DB));
}

double bank_graph_level_y(ui_rect plot, double level_db)
{
    return y_at(plot, -level_db / BANK_GRAPH_LEVEL_DB);
}

ui_rect bank_graph_column(ui_rect plot, uint32_t third)
{
    plot.width /= BANK_THIRDS;
    plot.x += third * plot.width;
    return plot;
}

static ui_rect level_bar(ui_rect plot, const bank_display *display, uint32_t third)
{
    ui_rect bar = bank_graph_column(plot, third);
    ui_cut_top(&bar, bank_graph_level_y(plot, (double)display->levels_db[third]) - plot.y);
    return ui_inset(bar, bar.width / 12, 0);
}

static uint32_t gain_count(const bank_display *display)
{
    return (uint32_t)CLAMP(display->gain_count, 0, BANK_MAX_BANDS);
}

static ui_rect reduction_bar(ui_rect plot, const bank_display *display, uint32_t band)
{
    const double centre = bank_centre_octaves((uint32_t)display->per_octave, band);
    const double half_width = 0.5 / (double)display->per_octave;
    const double left = bank_graph_x(plot, centre - half_width);
    const double top = bank_graph_level_y(plot, 0);
    const double bottom = bank_graph_level_y(plot, fmin((double)display->gains_db[band], 0));
    return (ui_rect){left, top, bank_graph_x(plot, centre + half_width) - left, bottom - top};
}

static void draw_bars(cairo_t *cr, ui_rect plot, const bank_display *display)
{
    ui_rect caps[BANK_MAX_BANDS];
    uint32_t count = 0;
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_rect bar = level_bar(plot, display, third);
        if (bar.height > CAP_HEIGHT) {
            caps[count++] = ui_cut_top(&bar, CAP_HEIGHT);
            ui_path_box(cr, bar);
        }
    }
    ui_use(cr, UI_BLUE, BANK_LEVEL_OPACITY);
    cairo_fill(cr);
    ui_fill_boxes(cr, caps, count, UI_BLUE);

    count = 0;
    for (uint32_t band = 0; band < gain_count(display); band++) {
        ui_rect bar = reduction_bar(plot, display, band);
        if (bar.height > 0.5) {
            caps[count++] = ui_cut_bottom(&bar, MIN(CAP_HEIGHT, bar.height));
            ui_path_box(cr, bar);
        }
    }
    ui_use(cr, UI_RED, BANK_REDUCTION_OPACITY);
    cairo_fill(cr);
    ui_fill_boxes(cr, caps, count, UI_RED);
}

void bank_graph_draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *display)
{
    (void)values;
    draw_bars(cr, area, display);
}

void bank_graph_trace_response(cairo_t *cr, ui_rect plot, const bank_display *display)
{
    for (uint32_t point = 0; point < BANK_RESPONSE_POINTS; point++) {
        const double hz = bank_response_hz(point);
        if (hz <= (double)display->nyquist_hz) {
            const double x = bank_graph_x(plot, bank_graph_octaves(hz));
            cairo_line_to(cr, CLAMP(x, plot.x, ui_right(plot)),
                          bank_graph_gain_y(plot, (double)display->response_db[point]));
        }
    }
}

void bank_graph_stroke_threshold(cairo_t *cr)
{
    static const double dashes[] = {4, 5};
    cairo_set_dash(cr, dashes, COUNT_OF(dashes), 0);
    ui_stroke(cr, 1.2, UI_RED);
    cairo_set_dash(cr, NULL, 0, 0);
}

static void draw_graph(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    bank_graph *graph = ui->state;
    ui_layer_paint(&graph->backdrop, ui, cr, widget->rect, bank_graph_draw_backdrop);
    if (ui->display) {
        draw_bars(cr, graph->plot, ui->display);
    }
    ui_layer_paint(&graph->curves, ui, cr, graph->plot, graph->draw_curves);
}

void bank_graph_add(ui_window *ui, ui_rect rect, void (*draw_curves)(ui_window *ui, cairo_t *cr))
{
    static const ui_widget_type type = {draw_graph};
    bank_graph *graph = ui->state;
    ui_add(ui, &type, rect, UI_NO_CONTROL);
    graph->rect = rect;
    ui_cut_top(&rect, BANK_GRAPH_LEGEND_HEIGHT);
    ui_cut_bottom(&rect, LABEL_ROW_HEIGHT);
    graph->plot = ui_inset(rect, BANK_GRAPH_MARGIN, 0);
    graph->draw_curves = draw_curves;
}

void bank_graph_release(ui_window *ui)
{
    bank_graph *graph = ui->state;
    ui_layer_clear(&graph->backdrop);
    ui_layer_clear(&graph->curves);
}

void bank_graph_redraw(ui_window *ui)
{
    bank_graph_release(ui);
    ui_damage(ui, ((const bank_graph *)ui->state)->rect);
}

void bank_graph_redraw_curves(ui_window *ui)
{
    bank_graph *graph = ui->state;
    ui_layer_clear(&graph->curves);
    ui_damage(ui, graph->plot);
}

/// Damages a third's column between two heights, with room for a bar's cap.
static void damage_between(ui_window *ui, uint32_t third, double y0, double y1)
{
    ui_rect strip = bank_graph_column(((const bank_graph *)ui->state)->plot, third);
    strip.y = MIN(y0, y1) - CAP_HEIGHT - 1;
    strip.height = fabs(y1 - y0) + 2 * (CAP_HEIGHT + 1);
    ui_damage(ui, strip);
}

static void damage_bars(ui_window *ui, const bank_display *old, const bank_display *new)
{
    const ui_rect plot = ((const bank_graph *)ui->state)->plot;
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const double y0 = level_bar(plot, old, third).y, y1 = level_bar(plot, new, third).y;
        if (y0 != y1) {
            damage_between(ui, third, y0, y1);
        }
    }
    double top = INFINITY, bottom = 0;
    for (uint32_t band = 0; band < gain_count(new); band++) {
        const double y0 = ui_bottom(reduction_bar(plot, old, band));
        const double y1 = ui_bottom(reduction_bar(plot, new, band));
        top = y0 == y1 ? top : fmin(top, fmin(y0, y1));
        bottom = y0 == y1 ? bottom : fmax(bottom, fmax(y0, y1));
    }
    if (top < bottom) {
        ui_damage(ui, (ui_rect){plot.x, top - CAP_HEIGHT - 1, plot.width,
                                bottom - top + 2 * (CAP_HEIGHT + 1)});
    }
}

static bool response_differs(const bank_display *old, const bank_display *new)
{
    for (uint32_t point = 0; point < BANK_RESPONSE_POINTS; point++) {
        if (old->response_db[point] != new->response_db[point]) {
            return true;
        }
    }
    return false;
}

void bank_graph_display_changing(ui_window *ui, const void *display, double seconds)
{
    (void)seconds;
    const bank_display *old = ui->display, *new = display;
    if (!old || old->resolved_hz != new->resolved_hz || old->nyquist_hz != new->nyquist_hz ||
        old->gain_count != new->gain_count) {
        bank_graph_redraw(ui);
    } else if (bank_has_sliders(ui) && response_differs(old, new)) {
        bank_graph_redraw_curves(ui);
    } else {
        damage_bars(ui, old, new);
    }
}
