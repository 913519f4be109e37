// The splitter: its outputs lie over the graph, with a button under each crossover.
#include "common/ui/frame.h"
#include "common/ui/widgets.h"
#include "plugins/bank/ports.h"
#include "plugins/bank/ui/graph.h"

enum {
    BUTTON_HEIGHT = 24,
    BUTTON_WIDTH = 66
};

/// The x of an octave's lower edge. The first and the last octave reach to the plot's ends.
static double edge_x(ui_rect plot, uint32_t octave)
{
    if (octave == 0 || octave == BANK_OCTAVES) {
        return octave == 0 ? plot.x : ui_right(plot);
    }
    return bank_plot_x(plot, bank_centre_octaves(1, octave) - 0.5);
}

static bool is_merged_down(const float *values, uint32_t octave)
{
    return octave < BANK_OCTAVES && values[SPLIT_FIRST_MERGE + octave - 1] > 0;
}

static void draw_crossovers(cairo_t *cr, ui_rect plot, const float *values)
{
    for (uint32_t octave = 1; octave < BANK_OCTAVES; octave++) {
        if (!is_merged_down(values, octave)) {
            ui_fill_box(cr, (ui_rect){edge_x(plot, octave) - 0.5, plot.y, 1, plot.height},
                        ui_blend(UI_WELL, UI_AMBER, 0.7));
        }
    }
}

static void draw_outputs(ui_window *ui, cairo_t *cr)
{
    const ui_rect plot = bank_graph_plot(ui);
    draw_crossovers(cr, plot, ui->values);
    for (uint32_t first = 0, end = 1; first < BANK_OCTAVES; first = end++) {
        while (is_merged_down(ui->values, end)) {
            end++;
        }
        const double left = edge_x(plot, first);
        const ui_rect tag = {left + 3, plot.y, edge_x(plot, end) - left - 6, 22};
        ui_fill_rounded(cr, tag, 4, ui_blend(UI_WELL, ui->view->accent, 0.2));
        ui_text(cr, ui_inset(tag, 2, 0), (ui_font){UI_SMALL_TEXT, UI_TEXT}, "%s",
                first == 0 ? "Main out" : split_mono_outputs[first - 1].name);
    }
}

static void draw_crossover(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const bool merged = ui->values[widget->control] > 0;
    ui_draw_button(ui, widget, cr, widget->rect, merged ? "Merged" : "Split",
                   merged ? UI_BUTTON_PLAIN : UI_BUTTON_LIT);
}

static void describe(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop)
{
    const bank_display_data *display = ui->display;
    if (display) {
        backdrop->resolved_hz = (double)display->resolved_hz;
        backdrop->nyquist_hz = (double)display->nyquist_hz;
        bank_scene_set_levels(scene, display->levels_db, NULL);
    }
    bank_backdrop_add_legend(backdrop, "In", BANK_SWATCH_RISING_BAR, UI_BLUE);
}

static uint64_t outputs_fingerprint(const ui_window *ui)
{
    return ui_hash(0, ui->values + SPLIT_FIRST_MERGE, (BANK_OCTAVES - 1) * sizeof(float));
}

static void lay_out(ui_window *ui)
{
    static const bank_graph_content content = {describe, draw_outputs, outputs_fingerprint};
    static const ui_widget_type crossover = {draw_crossover, ui_press_to_flip};
    ui_rect area = ui_add_frame(ui);
    const ui_rect row = ui_cut_bottom(&area, BUTTON_HEIGHT);
    ui_cut_bottom(&area, 6);
    bank_graph_add(ui, area, &content);
    const ui_rect plot = bank_graph_plot(ui);
    for (uint32_t octave = 1; octave < BANK_OCTAVES; octave++) {
        const ui_point centre = {edge_x(plot, octave), ui_centre(row).y};
        ui_add(ui, &crossover, ui_around(centre, BUTTON_WIDTH, BUTTON_HEIGHT),
               SPLIT_FIRST_MERGE + octave - 1);
    }
    ui_rect legend = {plot.x, area.y + 5, plot.width, 20};
    ui_add_tabs(ui, &legend, BANK_PRECISION, 130, 80);
}

static void draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *display)
{
    bank_scene scene;
    bank_scene_init(&scene, area);
    bank_scene_set_levels(&scene, ((const bank_display_data *)display)->levels_db, NULL);
    bank_scene_draw(&scene, cr, NULL);
    draw_crossovers(cr, area, values);
}

const ui_view split_view = {
    .title = "Octave Splitter",
    .accent = UI_AMBER,
    .width = 1000,
    .height = 400,
    .controls = split_controls,
    .control_count = SPLIT_CONTROL_COUNT,
    .extra_audio = {split_mono_outputs, split_stereo_outputs},
    .extra_audio_per_channel = COUNT_OF(split_mono_outputs),
    .display_bytes = sizeof(bank_display_data),
    .state_bytes = sizeof(bank_graph),
    .layout = lay_out,
    .release = bank_graph_release,
    .refresh = bank_graph_refresh,
    .draw_inline = draw_inline,
};
