// The window of the Filter Bank.
#include "plugins/bank/ui/equaliser.h"

#include "common/ui/frame.h"
#include "common/ui/widgets.h"

enum {
    VALUE_ROW_HEIGHT = 18,
    TOOLBAR_HEIGHT = 24
};

static const char *const scale_names[] = {"±24", "±12", "±6", "±3", NULL};
static const float scale_values[] = {24, 12, 6, 3};
static const char *const spectrum_names[] = {"Thirds", "Fine", NULL};

// clang-format off
static const port_info options[] = {
    {.name = "Scale", .comment = "Zooms in on small gains; the sound stays the same",
        .minimum = 3, .maximum = BANK_PLOT_GAIN_DB, .initial = BANK_PLOT_GAIN_DB,
        .choices = scale_names, .choice_values = scale_values},
    {.name = "Spectrum", .comment = "Fine shows single tones, such as feedback and hum",
        .maximum = 1, .choices = spectrum_names},
    {.name = "Peak hold", .comment = "Keeps the fine spectrum's highest output, and names its peaks",
        .flags = PORT_TOGGLE, .maximum = 1},
};

static const ui_panel panels[] = {
    {"Filters", {{BANK_PRECISION, .width = 74}, {BANK_CHANNELS_USED, .width = 80}, {BANK_GAIN},
        {BANK_METERS, .width = 54}}},
    {"Dynamics", {{BANK_MODE, "Mode", .width = 80}, {BANK_RESOLUTION}, {BANK_LISTEN, .width = 76}}},
    {"Threshold", {{BANK_RELATIVE_TO, .width = 118}, {BANK_THRESHOLD, "Level"}, {BANK_TILT}}},
    {"Action", {{BANK_RATIO, .width = 56}, {BANK_RANGE, .width = 56}, {BANK_ATTACK, .width = 56},
        {BANK_RELEASE, .width = 56}, {BANK_LINK, "Link", .width = 56}}},
};
// clang-format on

static void describe(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop)
{
    const bank_display_data *display = ui->display;
    backdrop->top_gain_db = (double)ui->values[BANK_OPTION_SCALE];
    if (display) {
        backdrop->resolved_hz = (double)display->resolved_hz;
        backdrop->nyquist_hz = (double)display->nyquist_hz;
        bank_trace_gains(&scene->response, scene->plot, display->response_db, backdrop->top_gain_db,
                         backdrop->nyquist_hz);
    }
    bank_backdrop_add_legend(backdrop, "Response", BANK_SWATCH_LINE, UI_AMBER);
    if (display && ui->revision > STATE_NONE) {
        bank_trace_gains(&scene->curve, scene->plot, display->curve_db, backdrop->top_gain_db,
                         backdrop->nyquist_hz);
        bank_backdrop_add_legend(backdrop, "Curve", BANK_SWATCH_LINE, UI_VIOLET);
    }
    bank_describe_spectrum(ui, scene, backdrop);
    bank_describe_dynamics(ui, scene, backdrop);
    if (ui->values[BANK_LISTEN] > 0) {
        backdrop->remark = "You hear only what is removed";
    }
}

static void draw_overlay(ui_window *ui, cairo_t *cr)
{
    bank_handles_draw(ui, cr);
}

static uint64_t overlay_fingerprint(const ui_window *ui)
{
    return ui_hash((uint64_t)ui->values[BANK_OPTION_SCALE], ui->values + BANK_FIRST_SLIDER,
                   BANK_THIRDS * sizeof(float));
}

static void add_toolbar(ui_window *ui, ui_rect row)
{
    ui_add(ui, &bank_flat_button, ui_cut_left(&row, 56), UI_NO_CONTROL)->label = "Flat";
    ui_cut_left(&row, 3 * UI_GAP);
    ui_add(ui, &ui_state_file, ui_cut_left(&row, 300), UI_NO_CONTROL)->label = "Load a curve";
    ui_cut_left(&row, 2);
    ui_add(ui, &ui_state_clear, ui_cut_left(&row, 56), UI_NO_CONTROL)->label = "Clear";
    ui_add_tabs(ui, &row, BANK_OPTION_SCALE, 150, 54);
    ui_add(ui, &ui_toggle, ui_cut_right(&row, 116), BANK_OPTION_HOLD);
    ui_add_tabs(ui, &row, BANK_OPTION_FINE, 110, 74);
}

static void lay_out(ui_window *ui)
{
    static const bank_graph_content content = {describe, draw_overlay, overlay_fingerprint};
    ui_rect area = ui_add_frame(ui);
    ui_add_panels(ui, ui_cut_panel_row(&area), panels, COUNT_OF(panels));
    add_toolbar(ui, ui_inset(ui_cut_bottom(&area, TOOLBAR_HEIGHT), BANK_GRAPH_MARGIN + 1, 0));
    ui_cut_bottom(&area, UI_GAP);
    const ui_rect values = ui_cut_bottom(&area, VALUE_ROW_HEIGHT);
    ui_cut_bottom(&area, 4);
    bank_graph_add(ui, area, &content);
    bank_columns_add(ui, values);
    bank_threshold_add(ui);
    bank_handles_add(ui);
    bank_readout_add(ui);
    ui_add_state_error(ui, bank_graph_plot(ui), "The curve was not loaded");
}

/// Peaks belong to the fine spectrum, so each of the two options takes the other along.
static void control_changed(ui_window *ui, uint32_t control)
{
    if (control == BANK_OPTION_HOLD && ui->values[control] > 0) {
        bank_peaks_reset(ui);
        ui_set(ui, BANK_OPTION_FINE, 1);
    } else if (control == BANK_OPTION_FINE && ui->values[control] <= 0) {
        ui_set(ui, BANK_OPTION_HOLD, 0);
    }
}

static bool has_no_effect(const float *values, uint32_t control)
{
    const bool is_for_dynamics =
        (control >= BANK_RESOLUTION && control <= BANK_LINK) || control == BANK_RELATIVE_TO;
    return !bank_uses_threshold(values) && is_for_dynamics && control != BANK_MODE;
}

static void draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *data)
{
    (void)values;
    const bank_display_data *display = data;
    bank_scene scene;
    bank_scene_init(&scene, area);
    bank_scene_set_levels(&scene, display->levels_db, NULL);
    bank_scene_set_gains(&scene, display->gains_db, display->gain_count, display->per_octave);
    bank_trace_gains(&scene.response, area, display->response_db, BANK_PLOT_GAIN_DB,
                     (double)display->nyquist_hz);
    bank_scene_draw(&scene, cr, NULL);
}

const ui_view bank_view = {
    .title = "Filter Bank",
    .accent = UI_AMBER,
    .width = 1200,
    .height = 640,
    .controls = bank_controls,
    .control_count = BANK_CONTROL_COUNT,
    .options = options,
    .option_count = COUNT_OF(options),
    .display_bytes = sizeof(bank_display_data),
    .state_bytes = sizeof(bank_equaliser_state),
    .layout = lay_out,
    .release = bank_graph_release,
    .refresh = bank_graph_refresh,
    .control_changed = control_changed,
    .frame_arriving = bank_peaks_follow,
    .has_no_effect = has_no_effect,
    .solo_hz_at = bank_solo_hz_at,
    .draw_inline = draw_inline,
};
