// A small scanline rasteriser, for the pictures that change with every frame: translucent
// rectangles, and a curve with a fill. It writes straight into the pixels behind a cairo context.
//
// It is here because cairo misses a window's budget of 3% of a core. With cairo's fill and stroke
// at their fastest settings, 30 pictures a second cost 7 to 8% for the Filter Bank's 240 moving
// bands and 14% for its fine spectrum, against 2.5% for each with this (a busy Zen 5).
#ifndef WARPFX_COMMON_UI_RASTER_H
#define WARPFX_COMMON_UI_RASTER_H

#include "common/simd/simd.h"
#include "common/ui/paint.h"

#include <stddef.h>

#define UI_OPAQUE 0xff000000U ///< Makes a colour a pixel
#define UI_FAINT_OPACITY 0.14 ///< For the fill under a stroked trace

enum {
    UI_MAX_ALPHA_COLOURS = 7,
    UI_MAX_ALPHA_RECTS = 1024, ///< Besides one of each colour for each column of pixels
    UI_TRACE_MAX_POINTS = 512
};

/// An image of four bytes a pixel, placed in the window.
typedef struct {
    uint32_t *pixels;
    ptrdiff_t stride;     ///< In pixels
    int x, y;             ///< Of its top left corner
    const int *same_rows; ///< If not NULL, a row with the same pixels to read in place of each
} ui_image;

typedef struct {
    cairo_surface_t *surface;
    ui_image image;
    cairo_region_t *clip; ///< The pixels that may be written, which all exist
    double zoom;
} ui_canvas;

/// Its `pixels` are NULL if the surface has failed.
ui_image ui_image_of(cairo_surface_t *surface, int x, int y);

static inline uint32_t *ui_image_at(ui_image image, int x, int y)
{
    const int row = image.same_rows ? image.same_rows[y - image.y] : y - image.y;
    return image.pixels + row * image.stride + (x - image.x);
}

/// `cr` draws on an image and is clipped to whole pixels. Do not draw with it until the end.
ui_canvas ui_canvas_begin(cairo_t *cr);
void ui_canvas_end(ui_canvas *canvas);

/// Rectangles in a few translucent colours. However they overlap, each pixel is written once.
typedef struct ui_alpha_rects ui_alpha_rects;

/// Rectangles are cut to `area`. NULL if memory is short.
ui_alpha_rects *ui_alpha_rects_new(ui_rect area, double zoom);
void ui_alpha_rects_free(ui_alpha_rects *rects);

/// Chooses the colour of the next rectangles, which lie over all earlier ones.
void ui_alpha_rects_use(ui_alpha_rects *rects, ui_colour colour, double opacity);

void ui_alpha_rects_add(ui_alpha_rects *rects, ui_rect rect);
void ui_alpha_rects_add_pixels(ui_alpha_rects *rects, cairo_rectangle_int_t box);

/// Replaces the area's pixels by those of `under` with the rectangles over them, once.
/// `under` covers the area, and may be the canvas's own image.
void ui_alpha_rects_paint(ui_alpha_rects *rects, const ui_canvas *canvas, ui_image under);

/// A curve from left to right, with a fill between it and a baseline. If it is only stroked, it may
/// leave the plot, and a y of NAN makes a gap.
typedef struct {
    ui_point at[UI_TRACE_MAX_POINTS]; ///< In order of x
    uint32_t count;
    double baseline_y, line_width;
} ui_trace;

/// Takes one colour, unless the trace is empty, and a rectangle for each column of pixels.
void ui_trace_fill(const ui_trace *trace, ui_alpha_rects *rects, ui_colour colour, double opacity);

void ui_trace_stroke(const ui_trace *trace, const ui_canvas *canvas, ui_colour colour);

// The loops over pixels, for each instruction set.

/// Each byte becomes `from * kept + added`, where 255 keeps all. `to` may be `from`.
typedef struct {
    uint32_t *to;
    const uint32_t *from, *kept, *added;
    int count;
} ui_pixel_run;

typedef struct {
    void (*composite)(const ui_pixel_run *run);
    void (*stroke)(const ui_trace *trace, const ui_canvas *canvas, ui_colour colour);
} ui_pixel_loops;

SIMD_DECLARE(ui_pixel_loops, ui_loops);

#endif
