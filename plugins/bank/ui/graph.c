#include "plugins/bank/ui/graph.h"

#include "common/util.h"

enum {
    LABEL_ROW_HEIGHT = 20
};

_Static_assert((int)BANK_RESPONSE_POINTS <= UI_TRACE_MAX_POINTS, "a trace holds the response");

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
    return fmin(fmax(y, plot.y), ui_bottom(plot));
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

ui_rect bank_graph_level_bar(ui_rect plot, const bank_display *display, uint32_t third)
{
    ui_rect bar = bank_graph_column(plot, third);
    ui_cut_top(&bar, bank_graph_level_y(plot, (double)display->levels_db[third]) - plot.y);
    return ui_inset(bar, bar.width / 12, 0);
}

uint32_t bank_graph_gain_count(const bank_display *display)
{
    return (uint32_t)CLAMP(display->gain_count, 0, BANK_MAX_BANDS);
}

ui_rect bank_graph_reduction_bar(ui_rect plot, const bank_display *display, uint32_t band)
{
    const double centre = bank_centre_octaves((uint32_t)display->per_octave, band);
    const double half_width = 0.5 / (double)display->per_octave;
    const double left = bank_graph_x(plot, centre - half_width);
    const double top = bank_graph_level_y(plot, 0);
    const double bottom = bank_graph_level_y(plot, fmin((double)display->gains_db[band], 0));
    return (ui_rect){left, top, bank_graph_x(plot, centre + half_width) - left, bottom - top};
}

void bank_graph_draw_levels(cairo_t *cr, ui_rect plot, const bank_display *display)
{
    ui_rect caps[BANK_THIRDS];
    uint32_t count = 0;
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_rect bar = bank_graph_level_bar(plot, display, third);
        if (bar.height > BANK_GRAPH_CAP_HEIGHT) {
            caps[count++] = ui_cut_top(&bar, BANK_GRAPH_CAP_HEIGHT);
            ui_path_box(cr, bar);
        }
    }
    ui_use(cr, UI_BLUE, BANK_LEVEL_OPACITY);
    cairo_fill(cr);
    ui_fill_boxes(cr, caps, count, UI_BLUE);
}

void bank_graph_draw_gains(cairo_t *cr, ui_rect plot, const bank_display *display, bool vocoding)
{
    ui_rect caps[BANK_MAX_BANDS];
    uint32_t count = 0;
    for (uint32_t band = 0; band < bank_graph_gain_count(display); band++) {
        ui_rect bar = bank_graph_reduction_bar(plot, display, band);
        if (vocoding && ui_bottom(bar) < ui_bottom(plot)) {
            caps[count++] = ui_cut_bottom(&bar, BANK_GRAPH_CAP_HEIGHT);
        } else if (!vocoding && bar.height > 0.5) {
            caps[count++] = ui_cut_bottom(&bar, MIN(BANK_GRAPH_CAP_HEIGHT, bar.height));
            ui_path_box(cr, bar);
        }
    }
    ui_use(cr, UI_RED, BANK_REDUCTION_OPACITY);
    cairo_fill(cr);
    ui_fill_boxes(cr, caps, count, vocoding ? UI_AMBER : UI_RED);
}

ui_trace bank_graph_response(ui_rect plot, const bank_display *display, double line_width)
{
    ui_trace trace = {.baseline_y = bank_graph_gain_y(plot, 0), .line_width = line_width};
    const double first = bank_graph_octaves(bank_response_hz(0));
    const double step = bank_graph_octaves(bank_response_hz(1)) - first;
    const double nyquist = bank_graph_octaves((double)display->nyquist_hz);
    for (uint32_t point = 0; point < BANK_RESPONSE_POINTS; point++) {
        const double x = bank_graph_x(plot, first + point * step);
        if (x > plot.x - 0.5 && x < ui_right(plot) + 0.5 && first + point * step <= nyquist) {
            trace.at[trace.count++] =
                (ui_point){x, bank_graph_gain_y(plot, (double)display->response_db[point])};
        }
    }
    return trace;
}

static void draw_response(ui_window *ui, cairo_t *cr)
{
    bank_graph *graph = ui->state;
    if (!graph->response) {
        const ui_trace trace =
            bank_graph_response(graph->plot, ui->display, BANK_GRAPH_RESPONSE_WIDTH);
        graph->response = ui_trace_mask(&trace, ui->zoom);
    }
    ui_trace_paint(cr, graph->response, ui->view->accent);
}

void bank_graph_forget_response(bank_graph *graph)
{
    cairo_surface_destroy(graph->response);
    graph->response = NULL;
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
    ui_path_box(cr, graph->plot);
    cairo_clip(cr);
    if (ui->display) {
        bank_graph_draw_levels(cr, graph->plot, ui->display);
        bank_graph_draw_gains(cr, graph->plot, ui->display, bank_is_vocoding(ui));
    }
    if (ui->display && bank_has_sliders(ui)) {
        draw_response(ui, cr);
    }
    ui_layer_paint(&graph->curves, ui, cr, graph->plot, graph->draw_curves);
}

void bank_graph_add(ui_window *ui, ui_rect rect, void (*draw_curves)(ui_window *ui, cairo_t *cr))
{
    static const ui_widget_type type = {draw_graph, .is_opaque = true};
    bank_graph *graph = ui->state;
    ui_add(ui, &type, rect, UI_NO_CONTROL);
    graph->rect = rect;
    graph->backdrop.is_opaque = true;
    ui_cut_top(&rect, BANK_GRAPH_LEGEND_HEIGHT);
    ui_cut_bottom(&rect, LABEL_ROW_HEIGHT);
    graph->plot = ui_inset(rect, BANK_GRAPH_MARGIN, 0);
    graph->draw_curves = draw_curves;
}

void bank_graph_release(ui_window *ui)
{
    bank_graph *graph = ui->state;
    bank_graph_forget_response(graph);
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
