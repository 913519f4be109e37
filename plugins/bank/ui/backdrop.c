// What lies under the bars of the graph.
#include "common/util.h"
#include "plugins/bank/ui/graph.h"

#define NOMINAL_HZ(third, id, hz, label) hz,

enum {
    GRID_LINES = 8,
    HATCH_SPACING = 7,
    SWATCH_WIDTH = 16
};

static const ui_font SCALE_FONT = {UI_SMALL_TEXT, UI_DIM_TEXT};

static void draw_scales(const ui_window *ui, cairo_t *cr, ui_rect plot)
{
    for (int line = 0; line <= GRID_LINES; line++) {
        const int level_db = -line * BANK_GRAPH_LEVEL_DB / GRID_LINES;
        const int gain_db = BANK_GRAPH_GAIN_DB - line * 2 * BANK_GRAPH_GAIN_DB / GRID_LINES;
        const double y = bank_graph_level_y(plot, level_db);
        const bool is_zero = bank_has_sliders(ui) && gain_db == 0;
        ui_fill_box(cr, (ui_rect){plot.x, y - 0.5, plot.width, 1}, is_zero ? UI_LINE : UI_GRID);
        ui_rect label = {ui_right(plot) + 6, y - 8, BANK_GRAPH_MARGIN - 6, 16};
        ui_text(cr, label, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_LEFT}, "%s%d",
                level_db < 0 ? UI_MINUS : "", -level_db);
        label.x = plot.x - BANK_GRAPH_MARGIN;
        if (bank_has_sliders(ui)) {
            ui_text(cr, label, (ui_font){UI_SMALL_TEXT, ui->view->accent, UI_RIGHT}, "%s",
                    ui_number_text(&bank_controls[BANK_FIRST_SLIDER], (float)gain_db).text);
        }
    }
}

static void draw_frequencies(cairo_t *cr, ui_rect plot)
{
    static const double nominal_hz[] = {BANK_EACH_THIRD(NOMINAL_HZ)};
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const double hz = nominal_hz[third];
        const ui_rect column = bank_graph_column(plot, third);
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
static bool draw_shading(cairo_t *cr, ui_rect plot, const bank_display_data *display)
{
    const double resolved = bank_graph_octaves((double)display->resolved_hz) - 1.0 / 6;
    const double nyquist = bank_graph_octaves((double)display->nyquist_hz);
    const double bass_width = fmin(bank_graph_x(plot, resolved) - plot.x, plot.width);
    const double treble_width = fmin(ui_right(plot) - bank_graph_x(plot, nyquist), plot.width);
    if (treble_width > bank_graph_column(plot, 0).width / 2) {
        ui_rect room = plot;
        hatch(cr, ui_cut_right(&room, treble_width));
    }
    if (bass_width > 2) {
        hatch(cr, ui_cut_left(&plot, bass_width));
    }
    return bass_width > 2;
}

/// Writes one name of the legend, and returns the place for its swatch.
static ui_rect name_swatch(cairo_t *cr, ui_rect *row, const char *name)
{
    ui_font font = SCALE_FONT;
    font.align = UI_LEFT;
    const ui_rect swatch = ui_around(ui_centre(ui_cut_left(row, SWATCH_WIDTH)), SWATCH_WIDTH, 12);
    ui_cut_left(row, 6);
    ui_cut_left(row, ui_text(cr, *row, font, "%s", name) + 18);
    return swatch;
}

static void draw_legend(const ui_window *ui, cairo_t *cr, ui_rect row, bool is_shaded)
{
    const bank_display_data *display = ui->display;
    if (bank_has_sliders(ui)) {
        ui_fill_disc(cr, ui_centre(name_swatch(cr, &row, "Sliders")), 4.5, UI_TEXT);
        ui_fill_box(cr, ui_inset(name_swatch(cr, &row, "Response"), 0, 5), ui->view->accent);
    }
    const bool is_vocoder = ui->view->controls == vocoder_controls;
    ui_rect bar = ui_inset(name_swatch(cr, &row, is_vocoder ? "Side-chain" : "Input"), 3, 0);
    ui_fill_box(cr, ui_cut_top(&bar, 2), UI_BLUE);
    ui_fill_box(cr, bar, ui_blend(UI_WELL, UI_BLUE, BANK_LEVEL_OPACITY));
    if (bank_is_vocoding(ui)) {
        ui_fill_box(cr, ui_inset(name_swatch(cr, &row, "Gain of each band"), 3, 5), UI_AMBER);
    } else if (display && display->gain_count > 0) {
        bar = ui_inset(name_swatch(cr, &row, "Gain reduction"), 3, 0);
        ui_fill_box(cr, ui_cut_bottom(&bar, 2), UI_RED);
        ui_fill_box(cr, bar, ui_blend(UI_WELL, UI_RED, BANK_REDUCTION_OPACITY));
    }
    if (ui->view->controls != split_controls && bank_uses_threshold(ui->values)) {
        const ui_rect line = name_swatch(cr, &row, "Threshold");
        cairo_move_to(cr, line.x, ui_centre(line).y);
        cairo_rel_line_to(cr, line.width, 0);
        bank_graph_stroke_threshold(cr);
    }
    if (is_shaded) {
        char name[64];
        snprintf(name, sizeof name, "Bands overlap below %.0f Hz", (double)display->resolved_hz);
        hatch(cr, name_swatch(cr, &row, name));
    }
}

void bank_graph_draw_backdrop(ui_window *ui, cairo_t *cr)
{
    const bank_graph *graph = ui->state;
    ui_rect rect = graph->rect;
    ui_fill_rounded(cr, rect, UI_CORNER, UI_WELL);
    const bool is_shaded = ui->display && draw_shading(cr, graph->plot, ui->display);
    draw_frequencies(cr, graph->plot);
    draw_scales(ui, cr, graph->plot);
    ui_rect row = ui_cut_top(&rect, BANK_GRAPH_LEGEND_HEIGHT);
    ui_text(cr, ui_cut_right(&row, BANK_GRAPH_MARGIN), SCALE_FONT, "dB");
    ui_cut_left(&row, BANK_GRAPH_MARGIN);
    draw_legend(ui, cr, row, is_shaded);
}
