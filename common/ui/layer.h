// A part of a picture that seldom changes, kept as pixels.
#ifndef WARPFX_COMMON_UI_LAYER_H
#define WARPFX_COMMON_UI_LAYER_H

#include "common/ui/window.h"

typedef struct {
    cairo_surface_t *pixels; ///< NULL until it is painted
    bool is_opaque; ///< It starts from UI_BACKGROUND, not from transparency, and is quicker
} ui_layer;

/// Puts the layer over `rect`. If it has no pixels, `draw` makes them first.
void ui_layer_paint(ui_layer *layer, ui_window *ui, cairo_t *cr, ui_rect rect,
                    void (*draw)(ui_window *ui, cairo_t *cr));

/// Frees the pixels, so that the layer is drawn anew.
void ui_layer_clear(ui_layer *layer);

/// Puts an image on the window pixel for pixel, with its top left corner at a pixel.
void ui_paint_pixels(cairo_t *cr, cairo_surface_t *image, int x, int y);

#endif
