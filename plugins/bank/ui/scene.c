#include "plugins/bank/ui/scene.h"

enum {
    CAP_HEIGHT = 2,
    RESPONSE_WIDTH = 2,
    TILE_HEIGHT = 24, // Many small boxes cost cairo more than the pixels that they save
    REACH = CAP_HEIGHT + 1
};

_Static_assert(2 * (2 * BANK_THIRDS + BANK_MAX_BANDS) <= (int)UI_MAX_ALPHA_RECTS,
               "bars and caps fit");
_Static_assert((int)DISPLAY_SPECTRUM_POINTS <= UI_TRACE_MAX_POINTS, "a trace holds a spectrum");
_Static_assert((int)BANK_RESPONSE_POINTS <= UI_TRACE_MAX_POINTS, "a trace holds the response");
_Static_assert((int)DISPLAY_THIRDS == BANK_THIRDS, "a spectrum spans the plot");

void bank_scene_init(bank_scene *self, ui_rect plot)
{
    self->plot = plot;
    self->shows_only_gain_ends = false;
    self->input_bars.count = self->output_bars.count = self->gain_bars.count = 0;
    self->input.count = self->output.count = self->peaks.count = 0;
    self->threshold.count = self->curve.count = self->response.count = 0;
}

static void add_level(bank_bars *bars, ui_rect column, float level_db)
{
    ui_cut_top(&column, bank_plot_level_y(column, (double)level_db) - column.y);
    bars->at[bars->count++] = column;
}

void bank_scene_set_levels(bank_scene *self, const float *input_db, const float *output_db)
{
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_rect column = bank_plot_column(self->plot, third);
        column = ui_inset(column, column.width / 12, 0);
        if (output_db) {
            add_level(&self->output_bars, ui_cut_right(&column, column.width / 2),
                      output_db[third]);
        }
        add_level(&self->input_bars, column, input_db[third]);
    }
}

void bank_scene_set_gains(bank_scene *self, const float *gains_db, float count, float per_octave)
{
    const uint32_t resolution = (uint32_t)CLAMP(per_octave, 1, BANK_MAX_BANDS);
    const double top = bank_plot_level_y(self->plot, 0), half_width = 0.5 / resolution;
    self->gain_bars.count = (uint32_t)CLAMP(count, 0, BANK_MAX_BANDS);
    for (uint32_t band = 0; band < self->gain_bars.count; band++) {
        const double centre = bank_centre_octaves(resolution, band);
        const double left = bank_plot_x(self->plot, centre - half_width);
        const double right = bank_plot_x(self->plot, centre + half_width);
        const double bottom = bank_plot_level_y(self->plot, fmin((double)gains_db[band], 0));
        self->gain_bars.at[band] = (ui_rect){left, top, right - left, bottom - top};
    }
}

void bank_trace_spectrum(ui_trace *trace, ui_rect plot, const float *levels_db, double line_width)
{
    trace->count = DISPLAY_SPECTRUM_POINTS;
    trace->baseline_y = ui_bottom(plot);
    trace->line_width = line_width;
    for (uint32_t point = 0; point < trace->count; point++) {
        trace->at[point] = (ui_point){plot.x + plot.width * (point + 0.5) / trace->count,
                                      bank_plot_level_y(plot, (double)levels_db[point])};
    }
}

void bank_trace_gains(ui_trace *trace, ui_rect plot, const float *gains_db, double top_db,
                      double nyquist_hz)
{
    const double first = bank_plot_octaves(bank_response_hz(0));
    const double step = bank_plot_octaves(bank_response_hz(1)) - first;
    const double nyquist = bank_plot_octaves(nyquist_hz);
    trace->count = 0;
    trace->baseline_y = ui_centre(plot).y;
    trace->line_width = MIN(RESPONSE_WIDTH, plot.height / 40);
    for (uint32_t point = 0; point < BANK_RESPONSE_POINTS; point++) {
        const double x = bank_plot_x(plot, first + point * step);
        if (x > plot.x - 0.5 && x < ui_right(plot) + 0.5 && first + point * step <= nyquist) {
            trace->at[trace->count++] =
                (ui_point){x, bank_plot_gain_y(plot, (double)gains_db[point], top_db)};
        }
    }
}

static void add_levels(ui_alpha_rects *rects, const bank_bars *bars, ui_colour colour)
{
    for (int is_cap = 0; is_cap <= 1 && bars->count > 0; is_cap++) {
        ui_alpha_rects_use(rects, colour, is_cap ? 1 : BANK_LEVEL_OPACITY);
        for (uint32_t i = 0; i < bars->count; i++) {
            ui_rect bar = bars->at[i];
            if (bar.height > CAP_HEIGHT) {
                const ui_rect cap = ui_cut_top(&bar, CAP_HEIGHT);
                ui_alpha_rects_add(rects, is_cap ? cap : bar);
            }
        }
    }
}

static void add_gains(ui_alpha_rects *rects, const bank_scene *self)
{
    const bool only_ends = self->shows_only_gain_ends;
    for (int is_cap = only_ends; is_cap <= 1 && self->gain_bars.count > 0; is_cap++) {
        ui_alpha_rects_use(rects, only_ends ? UI_AMBER : UI_RED,
                           is_cap ? 1 : BANK_REDUCTION_OPACITY);
        for (uint32_t band = 0; band < self->gain_bars.count; band++) {
            ui_rect bar = self->gain_bars.at[band];
            if (only_ends ? ui_bottom(bar) < ui_bottom(self->plot) : bar.height > 0.5) {
                const ui_rect cap =
                    ui_cut_bottom(&bar, only_ends ? CAP_HEIGHT : MIN(CAP_HEIGHT, bar.height));
                ui_alpha_rects_add(rects, is_cap ? cap : bar);
            }
        }
    }
}

void bank_scene_draw(const bank_scene *self, cairo_t *cr, const ui_image *backdrop)
{
    ui_alpha_rects *rects = ui_alpha_rects_new(self->plot, ui_zoom_of(cr));
    if (!rects) {
        return;
    }
    ui_canvas canvas = ui_canvas_begin(cr);
    add_levels(rects, &self->input_bars, UI_BLUE);
    add_levels(rects, &self->output_bars, UI_GREEN);
    ui_trace_fill(&self->input, rects, UI_BLUE, BANK_LEVEL_OPACITY);
    add_gains(rects, self);
    ui_trace_fill(&self->response, rects, UI_AMBER, UI_FAINT_OPACITY);
    ui_alpha_rects_paint(rects, &canvas, backdrop ? *backdrop : canvas.image);
    ui_alpha_rects_free(rects);
    ui_trace_stroke(&self->peaks, &canvas, UI_DIM_TEXT);
    ui_trace_stroke(&self->output, &canvas, UI_GREEN);
    ui_trace_stroke(&self->threshold, &canvas, UI_RED);
    ui_trace_stroke(&self->curve, &canvas, UI_VIOLET);
    ui_trace_stroke(&self->response, &canvas, UI_AMBER);
    ui_canvas_end(&canvas);
}

/// The heights between which each third's column has changed. They are empty at first.
typedef struct {
    ui_rect plot;
    double top[BANK_THIRDS], bottom[BANK_THIRDS];
} sweep;

static void sweep_add(sweep *swept, double left, double right, double y0, double y1)
{
    const uint32_t last = bank_plot_third_at(swept->plot, right);
    for (uint32_t third = bank_plot_third_at(swept->plot, left); third <= last; third++) {
        const bool is_empty = swept->bottom[third] == 0;
        swept->top[third] = MIN(MIN(y0, y1), is_empty ? y0 : swept->top[third]);
        swept->bottom[third] = MAX(MAX(y0, y1), swept->bottom[third]);
    }
}

static void sweep_damage(const sweep *swept, ui_window *ui)
{
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        ui_rect strip = bank_plot_column(swept->plot, third);
        strip.y = TILE_HEIGHT * floor((swept->top[third] - REACH) / TILE_HEIGHT);
        strip.height = TILE_HEIGHT * ceil((swept->bottom[third] + REACH) / TILE_HEIGHT) - strip.y;
        if (swept->bottom[third] > 0) {
            ui_damage(ui, strip);
        }
    }
}

static void damage_bars(ui_window *ui, ui_rect plot, const bank_bars *old, const bank_bars *new)
{
    if (old->count != new->count || (new->count > 0 && old->at[0].width != new->at[0].width)) {
        ui_damage(ui, plot);
        return;
    }
    sweep swept = {plot};
    for (uint32_t i = 0; i < new->count; i++) {
        const ui_rect from = old->at[i], to = new->at[i];
        if (from.y != to.y) {
            sweep_add(&swept, to.x, ui_right(to), from.y, to.y);
        } else if (from.height != to.height) {
            sweep_add(&swept, to.x, ui_right(to), ui_bottom(from), ui_bottom(to));
        }
    }
    sweep_damage(&swept, ui);
}

static void damage_trace(ui_window *ui, ui_rect plot, const ui_trace *old, const ui_trace *new)
{
    if (old->count != new->count) {
        ui_damage(ui, plot);
        return;
    }
    sweep swept = {plot};
    for (uint32_t i = 1; i < new->count; i++) {
        if (old->at[i - 1].y != new->at[i - 1].y || old->at[i].y != new->at[i].y) {
            const double left = new->at[i - 1].x - REACH, right = new->at[i].x + REACH;
            sweep_add(&swept, left, right, old->at[i - 1].y, old->at[i].y);
            sweep_add(&swept, left, right, new->at[i - 1].y, new->at[i].y);
        }
    }
    sweep_damage(&swept, ui);
}

void bank_scene_damage(ui_window *ui, const bank_scene *old, const bank_scene *new)
{
    damage_bars(ui, new->plot, &old->input_bars, &new->input_bars);
    damage_bars(ui, new->plot, &old->output_bars, &new->output_bars);
    damage_bars(ui, new->plot, &old->gain_bars, &new->gain_bars);
    damage_trace(ui, new->plot, &old->input, &new->input);
    damage_trace(ui, new->plot, &old->output, &new->output);
    damage_trace(ui, new->plot, &old->peaks, &new->peaks);
    damage_trace(ui, new->plot, &old->threshold, &new->threshold);
    damage_trace(ui, new->plot, &old->curve, &new->curve);
    damage_trace(ui, new->plot, &old->response, &new->response);
}
