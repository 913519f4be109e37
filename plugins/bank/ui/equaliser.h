// The parts of the Filter Bank's window.
#ifndef WARPFX_PLUGINS_BANK_UI_EQUALISER_H
#define WARPFX_PLUGINS_BANK_UI_EQUALISER_H

#include "plugins/bank/ui/dynamics.h"

enum {
    BANK_OPTION_SCALE = UI_FIRST_OPTION, ///< The gain at the top of the plot
    BANK_OPTION_FINE,
    BANK_OPTION_HOLD
};

/// The view's state.
typedef struct {
    bank_graph graph;
    float peaks_db[DISPLAY_SPECTRUM_POINTS]; ///< Of the output, since Peak hold was switched on
} bank_equaliser_state;

// sliders.c: they lie on the graph, where one stroke of the mouse sets all that it crosses.

/// The columns in which a stroke starts, and the sliders' values in `row`.
void bank_columns_add(ui_window *ui, ui_rect row);

/// The dots, which each move one slider.
void bank_handles_add(ui_window *ui);
void bank_handles_draw(const ui_window *ui, cairo_t *cr);

extern const ui_widget_type bank_flat_button;

// spectrum.c: the sound that enters and leaves, and what lies under the pointer.

void bank_describe_spectrum(const ui_window *ui, bank_scene *scene, bank_backdrop *backdrop);
void bank_peaks_reset(ui_window *ui);
void bank_peaks_follow(ui_window *ui, const display_frame *frame);
float bank_solo_hz_at(const ui_window *ui, ui_point point);

/// The readout in the legend's row, and the shade around a soloed band.
void bank_readout_add(ui_window *ui);

/// "1.02 kHz · C6 –45 ct · In –32 dB · Out –29 dB", or nothing.
short_text bank_readout_text(const ui_window *ui);

#endif
