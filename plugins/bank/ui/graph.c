#include "plugins/bank/ui/graph.h"

#include "common/util.h"

enum {
    LABEL_ROW_HEIGHT = 20
};

_Static_assert(2 * (BANK_THIRDS + BANK_MAX_BANDS) <= (int)UI_MAX_ALPHA_RECTS, "bars and caps fit");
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

ui_rect bank_graph_level_bar(ui_rect plot, const bank_display_data *display, uint32_t third)
{
    ui_rect bar = bank_graph_column(plot, third);
    ui_cut_top(&bar, bank_graph_level_y(plot, (double)display->levels_db[third]) - plot.y);
    return ui_inset(bar, bar.width / 12, 0);
}

uint32_t bank_graph_gain_count(const bank_display_data *display)
{
    return (uint32_t)CLAMP(display->gain_count, 0, BANK_MAX_BANDS);
}

ui_rect bank_graph_reduction_bar(ui_rect plot, const bank_display_data *display, uint32_t band)
{
    const uint32_t per_octave = (uint32_t)CLAMP(display->per_octave, 1, BANK_MAX_BANDS);
    const double centre = bank_centre_octaves(per_octave, band), half_width = 0.5 / per_octave;
    const double left = bank_graph_x(plot, centre - half_width);
    const double top = bank_graph_level_y(plot, 0);
    const double bottom = bank_graph_level_y(plot, fmin((double)display->gains_db[band], 0));
    return (ui_rect){left, top, bank_graph_x(plot, centre + half_width) - left, bottom - top};
}

static void add_caps(ui_alpha_rects *rects, const ui_rect *caps, uint32_t count, ui_colour colour)
{
    ui_alpha_rects_use(rects, colour, 1);
    for (uint32_t i = 0; i < count; i++) {
        ui_alpha_rects_add(rects, caps[i]);
    }
}

static void add_levels(ui_alpha_rects *rects, bank_graph_sound sound)
{
    ui_rect caps[BANK_THIRDS];
    uint32_t count = 0;
    ui_alpha_rects_use(rects, UI_BLUE, BANK_LEVEL_OPACITY);
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_rect bar = bank_graph_level_bar(sound.plot, sound.display, third);
        if (bar.height > BANK_GRAPH_CAP_HEIGHT) {
            caps[count++] = ui_cut_top(&bar, BANK_GRAPH_CAP_HEIGHT);
            ui_alpha_rects_add(rects, bar);
        }
    }
    add_caps(rects, caps, count, UI_BLUE);
}

static void add_gains(ui_alpha_rects *rects, bank_graph_sound sound)
{
    ui_rect caps[BANK_MAX_BANDS];
    uint32_t count = 0;
    ui_alpha_rects_use(rects, UI_RED, BANK_REDUCTION_OPACITY);
    for (uint32_t band = 0; band < bank_graph_gain_count(sound.display); band++) {
        ui_rect bar = bank_graph_reduction_bar(sound.plot, sound.display, band);
        if (sound.is_vocoding && ui_bottom(bar) < ui_bottom(sound.plot)) {
            caps[count++] = ui_cut_bottom(&bar, BANK_GRAPH_CAP_HEIGHT);
        } else if (!sound.is_vocoding && bar.height > 0.5) {
            caps[count++] = ui_cut_bottom(&bar, MIN(BANK_GRAPH_CAP_HEIGHT, bar.height));
            ui_alpha_rects_add(rects, bar);
        }
    }
    add_caps(rects, caps, count, sound.is_vocoding ? UI_AMBER : UI_RED);
}

ui_trace bank_graph_response(ui_rect plot, const bank_display_data *display, double line_width)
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

void bank_graph_draw_sound(cairo_t *cr, bank_graph_sound sound, const ui_image *backdrop)
{
    ui_alpha_rects *rects = ui_alpha_rects_new(sound.plot, ui_zoom_of(cr));
    if (!rects) {
        return;
    }
    const ui_trace response =
        sound.response_width > 0
            ? bank_graph_response(sound.plot, sound.display, sound.response_width)
            : (ui_trace){0};
    ui_canvas canvas = ui_canvas_begin(cr);
    add_levels(rects, sound);
    add_gains(rects, sound);
    ui_trace_fill(&response, rects, canvas.zoom, UI_AMBER);
    ui_alpha_rects_paint(rects, &canvas, backdrop ? *backdrop : canvas.image);
    ui_alpha_rects_free(rects);
    ui_trace_stroke(&response, &canvas, UI_AMBER);
    ui_canvas_end(&canvas);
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
    cairo_save(cr);
    if (ui->display) { // The plot then gets its backdrop with the bars, in one pass
        cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
        ui_path_box(cr, widget->rect);
        ui_path_box(cr, graph->plot);
        cairo_clip(cr);
    }
    ui_layer_paint(&graph->backdrop, ui, cr, widget->rect, bank_graph_draw_backdrop);
    cairo_restore(cr);
    ui_path_box(cr, graph->plot);
    cairo_clip(cr);
    if (ui->display) {
        const ui_image backdrop =
            ui_layer_image(&graph->backdrop, ui, widget->rect, bank_graph_draw_backdrop);
        const bank_graph_sound sound = {graph->plot, ui->display, bank_is_vocoding(ui),
                                        bank_has_sliders(ui) ? BANK_GRAPH_RESPONSE_WIDTH : 0};
        bank_graph_draw_sound(cr, sound, &backdrop);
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
