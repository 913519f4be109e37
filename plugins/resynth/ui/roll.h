// The scrolling picture of the partials: the input on the left of a note axis, the output on
// its right.
#ifndef WARPFX_PLUGINS_RESYNTH_UI_ROLL_H
#define WARPFX_PLUGINS_RESYNTH_UI_ROLL_H

#include "common/ui/layer.h"
#include "plugins/resynth/display.h"

enum {
    ROLL_SHADES = 256,
    ROLL_COLUMNS = 240 ///< One for each display frame: eight seconds
};

typedef struct {
    ui_rect rect;                                   ///< Empty while another page is shown
    resynth_display_partials history[ROLL_COLUMNS]; ///< A ring, like the pixels
    cairo_surface_t *pixels;                        ///< NULL until they are painted
    ui_colour palette[ROLL_SHADES];
} roll_pane;

typedef struct {
    roll_pane in, out;
    uint32_t next_column;
    uint32_t columns_to_clear; ///< Until the last sound has scrolled away
} resynth_roll;

void resynth_roll_add(ui_window *ui, ui_rect rect);
void resynth_roll_release(ui_window *ui);
void resynth_roll_frame_arriving(ui_window *ui, const display_frame *frame);
void resynth_roll_draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *display);

#endif
