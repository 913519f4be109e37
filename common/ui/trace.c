#include "common/ui/trace.h"

#include "common/ui/pixels.h"
#include "common/util.h"

#include <math.h>
#include <stdlib.h>

static const double FILL_OPACITY = 0.14;

void ui_trace_fill(const ui_trace *trace, ui_tints *tints, double zoom, ui_colour colour)
{
    const int baseline = (int)lrint(trace->baseline_y * zoom);
    ui_tints_use(tints, colour, FILL_OPACITY);
    for (uint32_t i = 1; i < trace->count; i++) {
        const ui_point a = trace->at[i - 1], b = trace->at[i];
        for (int x = (int)lrint(a.x * zoom), end = (int)lrint(b.x * zoom); x < end; x++) {
            const double along = (x + 0.5 - a.x * zoom) / (b.x - a.x);
            const int y = (int)(a.y * zoom + along * (b.y - a.y) + 0.5);
            ui_tints_add_pixels(tints,
                                (cairo_rectangle_int_t){x, MIN(y, baseline), 1, abs(y - baseline)});
        }
    }
}

void ui_trace_stroke(const ui_trace *trace, const ui_canvas *canvas, ui_colour colour)
{
    SIMD_SELECT(ui_loops)->stroke(trace, canvas, colour);
}
