// A curve from left to right, with a faint fill between it and a baseline. It is for curves that
// change with every frame, where it is several times cheaper than cairo's stroke and fill.
#ifndef WARPFX_COMMON_UI_TRACE_H
#define WARPFX_COMMON_UI_TRACE_H

#include "common/ui/tints.h"

enum {
    UI_TRACE_MAX_POINTS = 256
};

typedef struct {
    ui_point at[UI_TRACE_MAX_POINTS]; ///< Inside the plot, and in order of x
    uint32_t count;
    double baseline_y, line_width;
} ui_trace;

/// Takes one tint, and a box for each column of pixels.
void ui_trace_fill(const ui_trace *trace, ui_tints *tints, double zoom, ui_colour colour);

void ui_trace_stroke(const ui_trace *trace, const ui_canvas *canvas, ui_colour colour);

#endif
