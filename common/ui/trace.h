// A curve from left to right, with a faint fill between it and a baseline. It is for curves that
// change with every frame, where it is several times cheaper than cairo's stroke and fill.
#ifndef WARPFX_COMMON_UI_TRACE_H
#define WARPFX_COMMON_UI_TRACE_H

#include "common/ui/paint.h"

enum {
    UI_TRACE_MAX_POINTS = 256
};

typedef struct {
    ui_point at[UI_TRACE_MAX_POINTS]; ///< Finite, and in order of x
    uint32_t count;
    double baseline_y, line_width;
} ui_trace;

/// The trace's opacity at each pixel of a window with this zoom, for ui_trace_paint.
cairo_surface_t *ui_trace_mask(const ui_trace *trace, double zoom);

void ui_trace_paint(cairo_t *cr, cairo_surface_t *mask, ui_colour colour);

/// Both steps at once, for a curve that is not kept.
void ui_trace_draw(cairo_t *cr, const ui_trace *trace, ui_colour colour);

#endif
