#include "plugins/bank/ui/equaliser.h"

#include "common/ui/input.h"

enum {
    READOUT_WIDTH = 330,
    SNAP_POINTS = 6 // The readout goes to a held peak that is this near to the pointer
};

static bool is_fine(const ui_window *ui)
{
    return ui->values[BANK_OPTION_FINE] > 0;
}

static bool holds_peaks(const ui_window *ui)
{
    return is_fine(ui) && ui->values[BANK_OPTION_HOLD] > 0;
}

static const float *peaks_db(const ui_window *ui)
{
    return ((const bank_equaliser_state *)ui->state)->peaks_db;
}

static float input_db(const ui_window *ui, uint32_t third)
{
    return ((const bank_display_data *)ui->display)->levels_db[third];
}

/// The input's meters are sharper in the bass than the analyser, so that gives only the gain.
static float output_db(const ui_window *ui, uint32_t third)
{
    const float gain_db = ui->frame->output.thirds_db[third] - ui->frame->input.thirds_db[third];
    return input_db(ui, third) > BANK_SILENCE_DB ? input_db(ui, third) + gain_db : BANK_SILENCE_DB;
}

static void describe_fine(const ui_window *ui, bank_scene *scene)
{
    bank_trace_spectrum(&scene->input, scene->plot, ui->frame->input.fine_db, 0);
    bank_trace_spectrum(&scene->output, scene->plot, ui->frame->output.fine_db, 1);
    if (holds_peaks(ui)) {
        bank_trace_spectrum(&scene->peaks, scene->plot, peaks_db(ui), 1);
    }
}

static void describe_thirds(const ui_window *ui, bank_scene *scene)
{
    float outputs_db[BANK_THIRDS];
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        outputs_db[third] = output_db(ui, third);
    }
    bank_scene_set_levels(scene, ((const bank_display_data *)ui->display)->levels_db, outputs_db);
}

void bank_describe_spectrum(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop)
{
    if (ui->display) {
        (is_fine(ui) ? describe_fine : describe_thirds)(ui, scene);
    }
    bank_backdrop_add_legend(backdrop, "In", BANK_SWATCH_RISING_BAR, UI_BLUE);
    bank_backdrop_add_legend(backdrop, "Out",
                             is_fine(ui) ? BANK_SWATCH_LINE : BANK_SWATCH_RISING_BAR, UI_GREEN);
    if (!is_fine(ui) && ui->values[BANK_METERS] <= 0) {
        backdrop->remark = "Switch Meters on to see the thirds";
    }
    if (holds_peaks(ui)) {
        bank_backdrop_add_legend(backdrop, "Peaks", BANK_SWATCH_LINE, UI_DIM_TEXT);
    }
}

void bank_peaks_reset(ui_window *ui)
{
    bank_equaliser_state *state = ui->state;
    for (uint32_t point = 0; point < DISPLAY_SPECTRUM_POINTS; point++) {
        state->peaks_db[point] = DISPLAY_FLOOR_DB;
    }
}

void bank_peaks_follow(ui_window *ui, const display_frame *frame)
{
    bank_equaliser_state *state = ui->state;
    for (uint32_t point = 0; point < DISPLAY_SPECTRUM_POINTS && holds_peaks(ui); point++) {
        state->peaks_db[point] = MAX(frame->output.fine_db[point], state->peaks_db[point]);
    }
}

float bank_solo_hz_at(const ui_window *ui, ui_point point)
{
    const ui_rect plot = bank_graph_plot(ui);
    return ui_contains(plot, point) ? (float)bank_centre_hz(3, bank_plot_third_at(plot, point.x))
                                    : 0;
}

static uint32_t highest_peak(const ui_window *ui, int first, int last)
{
    int highest = MAX(first, 0);
    for (int point = highest; point <= MIN(last, DISPLAY_SPECTRUM_POINTS - 1); point++) {
        highest = peaks_db(ui)[point] > peaks_db(ui)[highest] ? point : highest;
    }
    return (uint32_t)highest;
}

static short_text level_text(float level_db)
{
    static const port_info level = {.unit = UNIT_DB, .minimum = -1, .maximum = 1};
    return level_db > DISPLAY_FLOOR_DB ? ui_value_text(&level, roundf(fminf(level_db, 999)))
                                       : (short_text){"silent"};
}

static short_text frequency_text(double hz)
{
    static const port_info frequency = {.unit = UNIT_HZ};
    short_text text;
    snprintf(text.text, sizeof text.text, "%.10s · %.14s",
             ui_value_text(&frequency, (float)(hz < 100 ? hz : round(hz))).text,
             ui_pitch_text(ui_note_of_hz(hz)).text);
    return text;
}

short_text bank_readout_text(const ui_window *ui)
{
    const ui_rect plot = bank_graph_plot(ui);
    const double x = ui->gesture.at.x;
    const bool is_pointing = ui_input_band_hz(ui) > 0;
    const int point = is_pointing ? (int)((x - plot.x) / plot.width * DISPLAY_SPECTRUM_POINTS) : 0;
    const uint32_t third = bank_plot_third_at(plot, x);
    short_text line = {""};
    if (holds_peaks(ui)) {
        const int reach = is_pointing ? SNAP_POINTS : DISPLAY_SPECTRUM_POINTS;
        const uint32_t peak = highest_peak(ui, point - reach, point + reach);
        if (peaks_db(ui)[peak] > DISPLAY_FLOOR_DB) {
            snprintf(line.text, sizeof line.text, "%s %.30s · %.12s",
                     is_pointing ? "Peak" : "Highest peak",
                     frequency_text(display_point_hz(peak)).text,
                     level_text(peaks_db(ui)[peak]).text);
        }
    } else if (is_pointing && ui->display) {
        const float in = is_fine(ui) ? ui->frame->input.fine_db[point] : input_db(ui, third);
        const float out = is_fine(ui) ? ui->frame->output.fine_db[point] : output_db(ui, third);
        snprintf(line.text, sizeof line.text, "%.28s · In %.9s · Out %.9s",
                 frequency_text(bank_octaves_to_hz(bank_plot_octaves_at(plot, x))).text,
                 level_text(in).text, level_text(out).text);
    } else if (is_pointing) {
        line = frequency_text(bank_octaves_to_hz(bank_plot_octaves_at(plot, x)));
    }
    return line;
}

static void draw_readout(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_text(cr, widget->rect, (ui_font){UI_NORMAL_TEXT, UI_TEXT, UI_RIGHT}, "%s",
            bank_readout_text(ui).text);
}

static uint64_t readout_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    return ui_hash_text(0, bank_readout_text(ui).text);
}

static void draw_solo(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    if (ui->request.solo_hz <= 0) {
        return;
    }
    const ui_rect plot = widget->rect;
    const double x = bank_plot_x(plot, bank_plot_octaves((double)ui->request.solo_hz));
    ui_rect column = bank_plot_column(plot, bank_plot_third_at(plot, x));
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    ui_path_box(cr, plot);
    ui_path_box(cr, column);
    ui_use(cr, UI_WELL, 0.65);
    cairo_fill(cr);
    const ui_rect tag = ui_cut_bottom(&column, 18);
    ui_fill_box(cr, tag, ui->view->accent);
    ui_text(cr, tag, (ui_font){UI_SMALL_TEXT, UI_WELL, .bold = true}, "Solo");
}

static uint64_t solo_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    return (uint64_t)ui->request.solo_hz;
}

void bank_readout_add(ui_window *ui)
{
    static const ui_widget_type readout = {draw_readout, .fingerprint = readout_fingerprint};
    static const ui_widget_type solo = {draw_solo, .fingerprint = solo_fingerprint};
    const ui_rect plot = bank_graph_plot(ui);
    ui_add(ui, &solo, plot, UI_NO_CONTROL);
    ui_add(ui, &readout,
           (ui_rect){ui_right(plot) - READOUT_WIDTH, plot.y - BANK_GRAPH_LEGEND_HEIGHT + 5,
                     READOUT_WIDTH, 20},
           UI_NO_CONTROL);
}
