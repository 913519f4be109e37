// The shapes in the plot that move with the sound. Between two frames only the ends of the bars
// and the curves move, so only the part of each third's column that they sweep is painted again.
#ifndef WARPFX_PLUGINS_BANK_UI_SCENE_H
#define WARPFX_PLUGINS_BANK_UI_SCENE_H

#include "common/ui/raster.h"
#include "common/ui/window.h"
#include "plugins/bank/display.h"
#include "plugins/bank/ui/axes.h"

#define BANK_LEVEL_OPACITY 0.26
#define BANK_REDUCTION_OPACITY 0.2

typedef struct {
    ui_rect at[BANK_MAX_BANDS];
    uint32_t count;
} bank_bars;

/// Whatever has a count of 0 is not shown.
typedef struct {
    ui_rect plot;
    bank_bars input_bars, output_bars; ///< They rise from the floor
    bank_bars gain_bars;               ///< They hang from the ceiling
    bool shows_only_gain_ends;
    ui_trace input, output, peaks, threshold, curve, response;
} bank_scene;

/// With nothing in it.
void bank_scene_init(bank_scene *self, ui_rect plot);

/// A bar for each third, or two side by side unless `output_db` is NULL.
void bank_scene_set_levels(bank_scene *self, const float *input_db, const float *output_db);

void bank_scene_set_gains(bank_scene *self, const float *gains_db, float count, float per_octave);

/// A trace of DISPLAY_SPECTRUM_POINTS levels.
void bank_trace_spectrum(ui_trace *trace, ui_rect plot, const float *levels_db, double line_width);

/// A trace of BANK_RESPONSE_POINTS gains, up to half the sample rate.
void bank_trace_gains(ui_trace *trace, ui_rect plot, const float *gains_db, double top_db,
                      double nyquist_hz);

/// `backdrop` replaces what the plot held, unless it is NULL.
void bank_scene_draw(const bank_scene *self, cairo_t *cr, const ui_image *backdrop);

/// Damages what differs between two scenes of one plot.
void bank_scene_damage(ui_window *ui, const bank_scene *old, const bank_scene *new);

#endif
