// The pitch contour of the last seconds against the scale's notes, and a tuner beside it. It
// follows the voice up and down, and stands still in a pause, so that a phrase can be read.
#ifndef WARPFX_PLUGINS_RESYNTH_UI_CONTOUR_H
#define WARPFX_PLUGINS_RESYNTH_UI_CONTOUR_H

#include "common/ui/layer.h"
#include "plugins/resynth/display.h"

enum {
    CONTOUR_FRAMES = 5 * DISPLAY_FRAMES_PER_SECOND
};

typedef struct {
    resynth_display_notes history[CONTOUR_FRAMES]; ///< The oldest first
    uint32_t frames_to_rest;                       ///< Until it stands still
    uint32_t frames_outside;                       ///< That the voice has been out of sight
    double centre_note, wanted_centre_note;        ///< 0 until there is a note

    bool shows_harmonies;
    ui_rect plot; ///< Empty while another page is shown
    ui_layer rows;
    uint64_t rows_fingerprint;
} resynth_contour;

void resynth_contour_add(ui_window *ui, ui_rect rect, bool shows_harmonies);
void resynth_contour_frame_arriving(ui_window *ui, const display_frame *frame);

#endif
