// What lies under the scene: the grid, the scales, the legend and the hatching.
#include "common/ui/widgets.h"
#include "plugins/bank/ui/graph.h"

#include <assert.h>

#define NOMINAL_HZ(third, id, hz, label) hz,

enum {
    GRID_LINES = 6,
    HATCH_SPACING = 7
};

static const ui_font SCALE_FONT = {UI_SMALL_TEXT, UI_DIM_TEXT};

static void draw_scales(const ui_window *ui, cairo_t *cr, ui_rect plot,
                        const bank_backdrop *backdrop)
{
    static const port_info gain = {.minimum = -1, .maximum = 1};
    const double top_gain_db = backdrop->top_gain_db;
    for (int line = 0; line <= GRID_LINES; line++) {
        const int level_db = -line * (int)backdrop->level_range_db / GRID_LINES;
        const double gain_db = top_gain_db * (GRID_LINES - 2 * line) / GRID_LINES;
        const double y = bank_plot_y(plot, (double)line / GRID_LINES);
        const bool is_zero = top_gain_db > 0 && gain_db == 0;
        ui_fill_box(cr, (ui_rect){plot.x, y - 0.5, plot.width, 1}, is_zero ? UI_LINE : UI_GRID);
        ui_rect label = {ui_right(plot) + 6, y - 8, BANK_GRAPH_MARGIN - 6, 16};
        ui_text(cr, label, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_LEFT}, "%s%d",
                level_db < 0 ? UI_MINUS : "", -level_db);
        label.x = plot.x - BANK_GRAPH_MARGIN;
        if (top_gain_db > 0) {
            ui_text(cr, label, (ui_font){UI_SMALL_TEXT, ui->view->accent, UI_RIGHT}, "%s",
                    ui_number_text(&gain, (float)gain_db).text);
        }
    }
}

static void draw_frequencies(cairo_t *cr, ui_rect plot)
{
    static const double nominal_hz[] = {BANK_EACH_THIRD(NOMINAL_HZ)};
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const double hz = nominal_hz[third];
        const ui_rect column = bank_plot_column(plot, third);
        const bool is_octave = third % 3 == 2;
        if (is_octave) {
            ui_fill_box(cr, ui_around(ui_centre(column), 1, plot.height), UI_GRID);
        }
        ui_text(cr, (ui_rect){column.x, ui_bottom(plot) + 2, column.width, 16},
                (ui_font){UI_SMALL_TEXT - 1, is_octave ? UI_TEXT : UI_DIM_TEXT}, "%g%s",
                hz < 1000 ? hz : hz / 1000, hz < 1000 ? "" : "k");
    }
}

static void hatch(cairo_t *cr, ui_rect rect)
{
    cairo_save(cr);
    ui_path_box(cr, rect);
    cairo_clip(cr);
    ui_use(cr, UI_DIM_TEXT, 0.05);
    cairo_paint(cr);
    for (int offset = 0; offset < rect.width + rect.height; offset += HATCH_SPACING) {
        cairo_move_to(cr, rect.x + offset, rect.y);
        cairo_rel_line_to(cr, -rect.height, rect.height);
    }
    ui_stroke(cr, 1, UI_RAISED);
    cairo_restore(cr);
}

/// Returns whether any of the bass is shaded.
static bool draw_shading(cairo_t *cr, ui_rect plot, const bank_backdrop *backdrop)
{
    const double resolved = bank_plot_octaves(backdrop->resolved_hz) - 1.0 / 6;
    const double nyquist = bank_plot_octaves(backdrop->nyquist_hz);
    const double bass_width = fmin(bank_plot_x(plot, resolved) - plot.x, plot.width);
    const double treble_width = fmin(ui_right(plot) - bank_plot_x(plot, nyquist), plot.width);
    if (treble_width > bank_plot_column(plot, 0).width / 2) {
        ui_rect room = plot;
        hatch(cr, ui_cut_right(&room, treble_width));
    }
    if (bass_width > 2) {
        hatch(cr, ui_cut_left(&plot, bass_width));
    }
    return bass_width > 2;
}

void bank_backdrop_add_legend(bank_backdrop *self, const char *name, bank_swatch swatch,
                              ui_colour colour)
{
    assert(self->legend_count < BANK_LEGEND_ITEMS);
    self->legend[self->legend_count++] = (bank_legend_item){name, swatch, colour};
}

static void draw_swatch(cairo_t *cr, ui_rect place, bank_legend_item item)
{
    if (item.swatch == BANK_SWATCH_LINE) {
        ui_fill_box(cr, ui_inset(place, 0, 5), item.colour);
        return;
    }
    ui_rect bar = ui_inset(place, 3, 0);
    ui_fill_box(cr, (item.swatch == BANK_SWATCH_RISING_BAR ? ui_cut_top : ui_cut_bottom)(&bar, 2),
                item.colour);
    ui_fill_box(cr, bar, ui_blend(UI_WELL, item.colour, BANK_LEVEL_OPACITY));
}

void bank_backdrop_draw(ui_window *ui, cairo_t *cr)
{
    const bank_graph *graph = ui->state;
    const bank_backdrop *backdrop = &graph->backdrop;
    ui_rect rect = graph->rect;
    ui_fill_rounded(cr, rect, UI_CORNER, UI_WELL);
    const bool is_shaded = backdrop->nyquist_hz > 0 && draw_shading(cr, graph->plot, backdrop);
    draw_frequencies(cr, graph->plot);
    draw_scales(ui, cr, graph->plot, backdrop);

    ui_rect row = ui_cut_top(&rect, BANK_GRAPH_LEGEND_HEIGHT);
    ui_text(cr, ui_cut_right(&row, BANK_GRAPH_MARGIN), SCALE_FONT, "dB");
    ui_cut_left(&row, BANK_GRAPH_MARGIN);
    for (size_t i = 0; i < backdrop->legend_count; i++) {
        draw_swatch(cr, ui_draw_legend(cr, &row, backdrop->legend[i].name), backdrop->legend[i]);
    }
    if (is_shaded) {
        char name[64];
        snprintf(name, sizeof name, "Bands overlap below %.0f Hz", backdrop->resolved_hz);
        hatch(cr, ui_draw_legend(cr, &row, name));
    }
    if (backdrop->remark) {
        ui_text(cr, row, (ui_font){UI_SMALL_TEXT, UI_AMBER, UI_LEFT}, "%s", backdrop->remark);
    }
}
