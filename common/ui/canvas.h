// The pixels behind a cairo context, for the few pictures that change too much to leave to cairo.
#ifndef WARPFX_COMMON_UI_CANVAS_H
#define WARPFX_COMMON_UI_CANVAS_H

#include "common/ui/paint.h"

#include <stddef.h>

#define UI_OPAQUE 0xff000000U ///< Makes a colour a pixel

/// An image of four bytes a pixel, placed in the window.
typedef struct {
    uint32_t *pixels;
    ptrdiff_t stride; ///< In pixels
    int x, y;         ///< Of its top left corner
    const int *twins; ///< If not NULL, a row with the same pixels to read in place of each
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
    const int row = image.twins ? image.twins[y - image.y] : y - image.y;
    return image.pixels + row * image.stride + (x - image.x);
}

/// `cr` draws on an image and is clipped to whole pixels. Do not draw with it until the end.
ui_canvas ui_canvas_begin(cairo_t *cr);
void ui_canvas_end(ui_canvas *canvas);

#endif
