// The window of the vocoder.
#include "common/ui/frame.h"
#include "common/ui/widgets.h"
#include "plugins/bank/ui/dynamics.h"

static void set_sound(bank_scene *scene, const float *values, const bank_display_data *display)
{
    bank_scene_set_levels(scene, display->levels_db, NULL);
    bank_scene_set_gains(scene, display->gains_db, display->gain_count, display->per_octave);
    scene->shows_only_gain_ends = !bank_uses_threshold(values);
}

static void describe(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop)
{
    const bank_display_data *display = ui->display;
    if (display) {
        backdrop->resolved_hz = (double)display->resolved_hz;
        backdrop->nyquist_hz = (double)display->nyquist_hz;
        set_sound(scene, ui->values, display);
    }
    bank_backdrop_add_legend(backdrop, "Side-chain", BANK_SWATCH_RISING_BAR, UI_BLUE);
    if (!bank_uses_threshold(ui->values)) {
        bank_backdrop_add_legend(backdrop, "Gain of each band", BANK_SWATCH_LINE, UI_AMBER);
    }
    bank_describe_dynamics(ui, scene, backdrop);
}

static void lay_out(ui_window *ui)
{
    static const bank_graph_content content = {describe};
    static const ui_panel modes[] = {
        {"Vocode",
         {{VOCODER_FORMANT, "Formant"}, {VOCODER_UNVOICED}, {VOCODER_LEVEL_FROM}, {VOCODER_GAIN}}},
        {"Duck",
         {{VOCODER_RELATIVE_TO, .width = 110}, {BANK_THRESHOLD}, {BANK_RATIO}, {BANK_RANGE}}},
    };
    static const ui_panel common[] = {
        {"Bands", {{BANK_MODE}, {BANK_RESOLUTION}, {BANK_PRECISION}, {BANK_TILT}}},
        {"Envelopes", {{BANK_ATTACK}, {BANK_RELEASE}, {BANK_LINK}}},
        {"Output", {{VOCODER_MIX}}},
    };
    ui_rect area = ui_add_frame(ui);
    ui_add_panels(ui, ui_cut_panel_row(&area), modes, COUNT_OF(modes));
    ui_add_panels(ui, ui_cut_panel_row(&area), common, COUNT_OF(common));
    bank_graph_add(ui, area, &content);
    bank_threshold_add(ui);
}

static bool has_no_effect(const float *values, uint32_t control)
{
    return bank_uses_threshold(values)
               ? control == VOCODER_FORMANT || control == VOCODER_GAIN ||
                     control == VOCODER_UNVOICED || control == VOCODER_LEVEL_FROM
               : control == BANK_THRESHOLD || control == BANK_RATIO || control == BANK_RANGE ||
                     control == VOCODER_RELATIVE_TO;
}

static void draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *display)
{
    bank_scene scene;
    bank_scene_init(&scene, area);
    set_sound(&scene, values, display);
    bank_scene_draw(&scene, cr, NULL);
}

const ui_view vocoder_view = {
    .title = "Vocoder",
    .accent = UI_AMBER,
    .width = 1000,
    .height = 620,
    .controls = vocoder_controls,
    .control_count = VOCODER_CONTROL_COUNT,
    .extra_audio = {[1] = vocoder_side_chain},
    .extra_audio_per_channel = 1,
    .display_bytes = sizeof(bank_display_data),
    .state_bytes = sizeof(bank_graph),
    .layout = lay_out,
    .release = bank_graph_release,
    .refresh = bank_graph_refresh,
    .has_no_effect = has_no_effect,
    .draw_inline = draw_inline,
};
