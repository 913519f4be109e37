// The Filter Bank and the vocoder.
#include "common/ui/frame.h"
#include "common/ui/widgets.h"
#include "common/util.h"
#include "plugins/bank/ui/sliders.h"

enum {
    VALUE_ROW_HEIGHT = 18
};

static void draw_threshold(ui_window *ui, cairo_t *cr)
{
    const ui_rect plot = ((const bank_graph *)ui->state)->plot;
    if (!bank_uses_threshold(ui->values)) {
        return;
    }
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const double octaves = bank_centre_octaves(3, third);
        const double y = bank_graph_level_y(plot, (double)ui->values[BANK_THRESHOLD] +
                                                      octaves * (double)ui->values[BANK_TILT]);
        cairo_line_to(cr, bank_graph_x(plot, octaves), y);
    }
    bank_graph_stroke_threshold(cr);
}

static void draw_bank_curves(ui_window *ui, cairo_t *cr)
{
    draw_threshold(ui, cr);
    bank_sliders_draw(ui, cr);
}

static void lay_out_bank(ui_window *ui)
{
    static const ui_panel panels[] = {
        {"Filters", {{BANK_PRECISION}, {BANK_GAIN}, {BANK_METERS}}},
        {"Dynamics",
         {{BANK_MODE, "Mode"},
          {BANK_RESOLUTION},
          {BANK_THRESHOLD},
          {BANK_TILT},
          {BANK_RATIO},
          {BANK_RANGE},
          {BANK_ATTACK},
          {BANK_RELEASE},
          {BANK_LINK}}},
    };
    ui_rect area = ui_add_frame(ui);
    ui_add_panels(ui, ui_cut_bottom(&area, UI_PANEL_HEIGHT), panels, COUNT_OF(panels));
    ui_cut_bottom(&area, UI_GAP);
    const ui_rect values = ui_cut_bottom(&area, VALUE_ROW_HEIGHT);
    ui_cut_bottom(&area, 4);
    bank_graph_add(ui, area, draw_bank_curves);
    bank_sliders_add(ui, values);
}

static void lay_out_vocoder(ui_window *ui)
{
    static const ui_panel panels[] = {
        {"Bands",
         {{BANK_MODE, .width = 74},
          {BANK_RESOLUTION},
          {BANK_PRECISION, .width = 74},
          {BANK_ATTACK},
          {BANK_RELEASE},
          {BANK_TILT},
          {BANK_LINK, "Link"}}},
        {"Vocode", {{VOCODER_FORMANT, "Formant"}, {VOCODER_GAIN}}},
        {"Duck", {{BANK_THRESHOLD}, {BANK_RATIO}, {BANK_RANGE}}},
        {"Output", {{VOCODER_MIX}}},
    };
    ui_rect area = ui_add_frame(ui);
    ui_add_panels(ui, ui_cut_bottom(&area, UI_PANEL_HEIGHT), panels, COUNT_OF(panels));
    ui_cut_bottom(&area, UI_GAP);
    bank_graph_add(ui, area, draw_threshold);
}

static void control_changed(ui_window *ui, uint32_t control)
{
    if (control == BANK_MODE) {
        bank_graph_redraw(ui);
    } else if (control == BANK_THRESHOLD || control == BANK_TILT ||
               (control >= BANK_FIRST_SLIDER && control < BANK_FIRST_LEVEL)) {
        bank_graph_redraw_curves(ui);
    }
}

static bool has_no_effect_on_bank(const float *values, uint32_t control)
{
    return !bank_uses_threshold(values) && control >= BANK_RESOLUTION && control <= BANK_LINK &&
           control != BANK_MODE;
}

static bool has_no_effect_on_vocoder(const float *values, uint32_t control)
{
    return bank_uses_threshold(values)
               ? control == VOCODER_FORMANT || control == VOCODER_GAIN
               : control == BANK_THRESHOLD || control == BANK_RATIO || control == BANK_RANGE;
}

static void draw_bank_inline(cairo_t *cr, ui_rect area, const float *values, const void *display)
{
    (void)values;
    bank_graph_draw_sound(cr, (bank_graph_sound){area, display, .response_width = 1.5}, NULL);
}

static void draw_vocoder_inline(cairo_t *cr, ui_rect area, const float *values, const void *display)
{
    const bool is_vocoding = !bank_uses_threshold(values);
    bank_graph_draw_sound(cr, (bank_graph_sound){area, display, is_vocoding}, NULL);
}

const ui_view bank_view = {
    .title = "Filter Bank",
    .accent = UI_AMBER,
    .width = 1000,
    .height = 580,
    .controls = bank_controls,
    .control_count = BANK_CONTROL_COUNT,
    .layout = lay_out_bank,
    .control_changed = control_changed,
    .has_no_effect = has_no_effect_on_bank,
    .draw_inline = draw_bank_inline,
    BANK_GRAPH_VIEW,
};

const ui_view vocoder_view = {
    .title = "Vocoder",
    .accent = UI_AMBER,
    .width = 1000,
    .height = 500,
    .controls = vocoder_controls,
    .control_count = VOCODER_CONTROL_COUNT,
    .extra_audio = {[1] = vocoder_side_chain},
    .extra_audio_per_channel = 1,
    .layout = lay_out_vocoder,
    .control_changed = control_changed,
    .has_no_effect = has_no_effect_on_vocoder,
    .draw_inline = draw_vocoder_inline,
    BANK_GRAPH_VIEW,
};
