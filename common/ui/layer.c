#include "common/ui/layer.h"

#include "common/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    INK_TILE_PIXELS = 32,
    MAX_REPEAT_ROWS = 64 // Rows; a hatching repeats within this many
};

static bool has_ink(ui_image image, cairo_rectangle_int_t box)
{
    uint32_t ink = 0;
    for (int y = box.y; y < box.y + box.height && !ink; y++) {
        const uint32_t *row = ui_image_at(image, box.x, y);
        for (int x = 0; x < box.width; x++) {
            ink |= row[x];
        }
    }
    return ink;
}

static cairo_region_t *find_ink(ui_image image, cairo_rectangle_int_t box)
{
    cairo_region_t *inked = cairo_region_create();
    for (int y = 0; image.pixels && y < box.height; y += INK_TILE_PIXELS) {
        for (int x = 0; x < box.width; x += INK_TILE_PIXELS) {
            const cairo_rectangle_int_t tile = {box.x + x, box.y + y,
                                                MIN(box.width - x, INK_TILE_PIXELS),
                                                MIN(box.height - y, INK_TILE_PIXELS)};
            if (has_ink(image, tile)) {
                cairo_region_union_rectangle(inked, &tile);
            }
        }
    }
    return inked;
}

/// Most rows of a backdrop repeat, and reading only the first of each kind keeps them in the cache.
static int *find_same_rows(ui_image image, cairo_rectangle_int_t box)
{
    int *same_rows = image.pixels ? malloc((size_t)box.height * sizeof *same_rows) : NULL;
    for (int row = 0; same_rows && row < box.height; row++) {
        same_rows[row] = row;
        for (int above = row - 1; above >= MAX(row - MAX_REPEAT_ROWS, 0); above--) {
            if (memcmp(image.pixels + row * image.stride, image.pixels + above * image.stride,
                       (size_t)box.width * sizeof *image.pixels) == 0) {
                same_rows[row] = same_rows[above];
                break;
            }
        }
    }
    return same_rows;
}

ui_image ui_layer_image(ui_layer *layer, ui_window *ui, ui_rect rect,
                        void (*draw)(ui_window *ui, cairo_t *cr))
{
    const cairo_rectangle_int_t box = ui_pixels(rect, ui->zoom);
    if (!layer->pixels) {
        layer->pixels = cairo_image_surface_create(
            layer->is_opaque ? CAIRO_FORMAT_RGB24 : CAIRO_FORMAT_ARGB32, box.width, box.height);
        cairo_t *layer_cr = cairo_create(layer->pixels);
        cairo_translate(layer_cr, -box.x, -box.y);
        cairo_scale(layer_cr, ui->zoom, ui->zoom);
        if (layer->is_opaque) {
            ui_fill_box(layer_cr, rect, UI_BACKGROUND);
        }
        draw(ui, layer_cr);
        cairo_destroy(layer_cr);
    }
    ui_image image = ui_image_of(layer->pixels, box.x, box.y);
    if (layer->is_opaque && !layer->same_rows) {
        layer->same_rows = find_same_rows(image, box);
    }
    image.same_rows = layer->same_rows;
    return image;
}

void ui_layer_paint(ui_layer *layer, ui_window *ui, cairo_t *cr, ui_rect rect,
                    void (*draw)(ui_window *ui, cairo_t *cr))
{
    const ui_image image = ui_layer_image(layer, ui, rect, draw);
    cairo_save(cr);
    if (!layer->is_opaque) {
        layer->inked = layer->inked ? layer->inked : find_ink(image, ui_pixels(rect, ui->zoom));
        cairo_identity_matrix(cr);
        ui_clip(cr, layer->inked);
    }
    ui_paint_pixels(cr, layer->pixels, image.x, image.y);
    cairo_restore(cr);
}

void ui_layer_clear(ui_layer *layer)
{
    cairo_surface_destroy(layer->pixels);
    cairo_region_destroy(layer->inked);
    free(layer->same_rows);
    *layer = (ui_layer){.is_opaque = layer->is_opaque};
}

void ui_paint_pixels(cairo_t *cr, cairo_surface_t *image, int x, int y)
{
    cairo_save(cr);
    cairo_identity_matrix(cr);
    cairo_set_source_surface(cr, image, x, y);
    cairo_paint(cr);
    cairo_restore(cr);
}
