// The window of Denoise: the sound before and after, and the noise under it, on the bank's graph.
#include "common/ui/frame.h"
#include "common/ui/widgets.h"
#include "plugins/bank/ui/graph.h"
#include "plugins/denoise/display.h"
#include "plugins/denoise/ports.h"
#include "plugins/denoise/ui/guide.h"

enum {
    LEVEL_RANGE_DB = 120, // The noise of a good recording lies under the bank's scale
    GUIDE_HEIGHT = 36,
    BUTTONS_WIDTH = 130,
    FORGET_HEIGHT = 22
};

static double band_x(ui_rect plot, double band)
{
    return fmax(bank_plot_x(plot, bank_plot_octaves(bark_centre_hz(band))), plot.x);
}

static double level_y(ui_rect plot, float level_db)
{
    return bank_plot_y(plot, (double)-level_db / LEVEL_RANGE_DB);
}

static void set_sound(bank_scene *scene, const denoise_display_data *display, double line_width)
{
    const ui_rect plot = scene->plot;
    const uint32_t count = (uint32_t)fminf(fmaxf(display->band_count, 0), BARK_BANDS);
    const double top = level_y(plot, 0);
    bool knows_noise = false;
    for (uint32_t band = 0; band < count; band++) {
        const float in_db = display->levels_db[band], gain_db = fminf(display->gains_db[band], 0);
        const double x = band_x(plot, band), left = band_x(plot, band - 0.5);
        scene->input.at[band] = (ui_point){x, level_y(plot, in_db)};
        scene->output.at[band] = (ui_point){x, level_y(plot, in_db + gain_db)};
        scene->curve.at[band] = (ui_point){x, level_y(plot, display->noise_db[band])};
        scene->gain_bars.at[band] =
            (ui_rect){left, top, band_x(plot, band + 0.5) - left, level_y(plot, gain_db) - top};
        knows_noise |= display->noise_db[band] > DENOISE_SILENCE_DB;
    }
    scene->input.count = scene->output.count = scene->gain_bars.count = count;
    scene->curve.count = knows_noise ? count : 0;
    scene->input.baseline_y = ui_bottom(plot);
    scene->output.line_width = scene->curve.line_width = line_width;
}

static void describe(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop)
{
    backdrop->level_range_db = LEVEL_RANGE_DB;
    if (ui->display) {
        backdrop->nyquist_hz = (double)ui->frame->rate / 2;
        set_sound(scene, ui->display, 1.6);
    }
    bank_backdrop_add_legend(backdrop, "In", BANK_SWATCH_RISING_BAR, UI_BLUE);
    bank_backdrop_add_legend(backdrop, "Out", BANK_SWATCH_LINE, UI_GREEN);
    bank_backdrop_add_legend(backdrop, "Noise", BANK_SWATCH_LINE, UI_VIOLET);
    bank_backdrop_add_legend(backdrop, "Reduction", BANK_SWATCH_HANGING_BAR, UI_RED);
}

static void add_buttons(ui_window *ui, ui_rect cell)
{
    cell = ui_around(ui_centre(cell), BUTTONS_WIDTH, cell.height - UI_GAP);
    ui_add(ui, &ui_state_clear, ui_cut_bottom(&cell, FORGET_HEIGHT), UI_NO_CONTROL)->label =
        "Forget";
    ui_cut_bottom(&cell, 4);
    ui_add(ui, &ui_state_learn, cell, DENOISE_LEARN);
}

static void lay_out(ui_window *ui)
{
    static const bank_graph_content content = {describe};
    static const ui_panel panels[] = {
        {"Noise", {{DENOISE_MODE}, {DENOISE_LEARN, .width = 110, .add = add_buttons}}},
        {"Removal", {{DENOISE_REDUCTION}, {DENOISE_PRECISION}, {DENOISE_LISTEN}}},
    };
    ui_rect area = ui_add_frame(ui);
    ui_add_panels(ui, ui_cut_panel_row(&area), panels, COUNT_OF(panels));
    ui_add(ui, &denoise_guide, ui_cut_bottom(&area, GUIDE_HEIGHT), UI_NO_CONTROL);
    ui_cut_bottom(&area, UI_GAP);
    bank_graph_add(ui, area, &content);
    ui_add_state_error(ui, bank_graph_plot(ui), "The noise profile could not be read");
}

static void draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *data)
{
    const denoise_display_data *display = data;
    bank_scene scene;
    bank_scene_init(&scene, area);
    set_sound(&scene, display, 1);
    bank_scene_draw(&scene, cr, NULL);
    const char *remark = NULL;
    if (values[DENOISE_LEARN] > 0) {
        remark = "Learning";
    } else if (values[DENOISE_MODE] == DENOISE_LEARNT && display->has_profile <= 0) {
        remark = "Needs Learn";
    } else if (values[DENOISE_LISTEN] > 0) {
        remark = "Noise only";
    }
    if (remark) {
        ui_text(cr, ui_cut_top(&area, 18), (ui_font){UI_SMALL_TEXT, UI_AMBER, .bold = true}, "%s",
                remark);
    }
}

const ui_view denoise_view = {
    .title = "Denoise",
    .accent = UI_AMBER,
    .width = 1000,
    .height = 540,
    .controls = denoise_controls,
    .control_count = DENOISE_CONTROL_COUNT,
    .display_bytes = sizeof(denoise_display_data),
    .state_bytes = sizeof(bank_graph),
    .layout = lay_out,
    .release = bank_graph_release,
    .refresh = bank_graph_refresh,
    .draw_inline = draw_inline,
};
