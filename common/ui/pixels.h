// The loops over pixels behind tints and traces, for each instruction set.
#ifndef WARPFX_COMMON_UI_PIXELS_H
#define WARPFX_COMMON_UI_PIXELS_H

#include "common/simd/simd.h"
#include "common/ui/trace.h"

/// Each byte becomes `from * kept + added`, where 255 keeps all. `to` may be `from`.
typedef struct {
    uint32_t *to;
    const uint32_t *from, *kept, *added;
    int count;
} ui_pixel_run;

typedef struct {
    void (*tint)(const ui_pixel_run *run);
    void (*stroke)(const ui_trace *trace, const ui_canvas *canvas, ui_colour colour);
} ui_pixel_loops;

SIMD_DECLARE(ui_pixel_loops, ui_loops);

#endif
