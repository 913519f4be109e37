// Boxes in a few translucent colours. However they overlap, each pixel is written once.
#ifndef WARPFX_COMMON_UI_TINTS_H
#define WARPFX_COMMON_UI_TINTS_H

#include "common/ui/canvas.h"

enum {
    UI_MAX_TINTS = 5,
    UI_MAX_TINTED_BOXES = 1024 ///< Besides one for each column of pixels
};

typedef struct ui_tints ui_tints;

/// Boxes are cut to `area`. NULL if memory is short.
ui_tints *ui_tints_new(ui_rect area, double zoom);

/// Chooses the colour of the next boxes, which lie over all earlier ones.
void ui_tints_use(ui_tints *tints, ui_colour colour, double opacity);

void ui_tints_add(ui_tints *tints, ui_rect rect);
void ui_tints_add_pixels(ui_tints *tints, cairo_rectangle_int_t box);

/// Replaces the area's pixels by those of `under` with the boxes over them, and frees `tints`.
/// `under` covers the area, and may be the canvas's own image.
void ui_tints_paint(ui_tints *tints, const ui_canvas *canvas, ui_image under);

#endif
