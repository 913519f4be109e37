// The graph of the bands: levels rise from its floor, gain reductions hang from its ceiling, and
// the Filter Bank's sliders and response lie over both.
#ifndef WARPFX_PLUGINS_BANK_UI_GRAPH_H
#define WARPFX_PLUGINS_BANK_UI_GRAPH_H

#include "common/ui/layer.h"
#include "plugins/bank/display.h"
#include "plugins/bank/ports.h"

enum {
    BANK_GRAPH_MARGIN = 34, ///< On each side of the plot, for the scales
    BANK_GRAPH_LEGEND_HEIGHT = 30,
    BANK_GRAPH_CAP_HEIGHT = 2,
    BANK_GRAPH_RESPONSE_WIDTH = 2,
    BANK_GRAPH_GAIN_DB = 24,  ///< From the middle to the top
    BANK_GRAPH_LEVEL_DB = 96, ///< From the top to the bottom
    BANK_GRAPH_OVERSCAN = 8   ///< Beyond both scales, so that a handle at the end shows whole
};

#define BANK_LEVEL_OPACITY 0.26
#define BANK_REDUCTION_OPACITY 0.2

/// The state of all three views.
typedef struct {
    ui_rect rect, plot;
    ui_layer backdrop, curves;
    void (*draw_curves)(ui_window *ui, cairo_t *cr); ///< What a view lays over the bars
} bank_graph;

void bank_graph_add(ui_window *ui, ui_rect rect, void (*draw_curves)(ui_window *ui, cairo_t *cr));
void bank_graph_release(ui_window *ui);
void bank_graph_redraw(ui_window *ui);
void bank_graph_redraw_curves(ui_window *ui);
void bank_graph_frame_arriving(ui_window *ui, const display_frame *frame);

/// What the three views have in common.
#define BANK_GRAPH_VIEW                                                                            \
    .display_bytes = sizeof(bank_display_data), .state_bytes = sizeof(bank_graph),                 \
    .release = bank_graph_release, .frame_arriving = bank_graph_frame_arriving

/// Octaves count from 1 kHz.
double bank_graph_x(ui_rect plot, double octaves);
double bank_graph_octaves(double hz);
double bank_graph_gain_y(ui_rect plot, double gain_db);
double bank_graph_level_y(ui_rect plot, double level_db);
ui_rect bank_graph_column(ui_rect plot, uint32_t third);

uint32_t bank_graph_gain_count(const bank_display_data *display);
ui_rect bank_graph_level_bar(ui_rect plot, const bank_display_data *display, uint32_t third);
ui_rect bank_graph_reduction_bar(ui_rect plot, const bank_display_data *display, uint32_t band);
ui_trace bank_graph_response(ui_rect plot, const bank_display_data *display, double line_width);
void bank_graph_stroke_threshold(cairo_t *cr);

/// The parts of the graph that move with the sound.
typedef struct {
    ui_rect plot;
    const bank_display_data *display;
    bool is_vocoding;      ///< Gains show only as the ends of their bars
    double response_width; ///< 0 for no response
} bank_graph_sound;

/// `backdrop` replaces what the plot held, unless it is NULL.
void bank_graph_draw_sound(cairo_t *cr, bank_graph_sound sound, const ui_image *backdrop);

/// The grid, the scales, the legend and the shading.
void bank_graph_draw_backdrop(ui_window *ui, cairo_t *cr);

static inline bool bank_has_sliders(const ui_window *ui)
{
    return ui->view->controls == bank_controls;
}

/// For the Filter Bank, unless it is at Off, and for the vocoder, unless it is at Vocode.
static inline bool bank_uses_threshold(const float *values)
{
    return values[BANK_MODE] > 0;
}

static inline bool bank_is_vocoding(const ui_window *ui)
{
    return ui->view->controls == vocoder_controls && !bank_uses_threshold(ui->values);
}

#endif
