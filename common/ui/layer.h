// A part of a picture that seldom changes, kept as pixels.
#ifndef WARPFX_COMMON_UI_LAYER_H
#define WARPFX_COMMON_UI_LAYER_H

#include "common/ui/raster.h"
#include "common/ui/window.h"

typedef struct {
    cairo_surface_t *pixels; ///< NULL until it is painted
    cairo_region_t *inked;   ///< All that is not transparent, in the window's pixels
    int *same_rows;          ///< As in ui_image
    bool is_opaque; ///< It starts from UI_BACKGROUND, not from transparency, and is quicker
} ui_layer;

/// The layer's pixels, which cover `rect`. If it has none, `draw` makes them first.
ui_image ui_layer_image(ui_layer *layer, ui_window *ui, ui_rect rect,
                        void (*draw)(ui_window *ui, cairo_t *cr));

/// Puts those pixels over the window's.
void ui_layer_paint(ui_layer *layer, ui_window *ui, cairo_t *cr, ui_rect rect,
                    void (*draw)(ui_window *ui, cairo_t *cr));

/// Frees the pixels, so that the layer is drawn anew.
void ui_layer_clear(ui_layer *layer);

/// Puts an image on the window pixel for pixel, with its top left corner at a pixel.
void ui_paint_pixels(cairo_t *cr, cairo_surface_t *image, int x, int y);

#endif
