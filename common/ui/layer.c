#include "common/ui/layer.h"

void ui_layer_paint(ui_layer *layer, ui_window *ui, cairo_t *cr, ui_rect rect,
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
    ui_paint_pixels(cr, layer->pixels, box.x, box.y);
}

void ui_layer_clear(ui_layer *layer)
{
    cairo_surface_destroy(layer->pixels);
    layer->pixels = NULL;
}

void ui_paint_pixels(cairo_t *cr, cairo_surface_t *image, int x, int y)
{
    cairo_save(cr);
    cairo_identity_matrix(cr);
    cairo_set_source_surface(cr, image, x, y);
    cairo_paint(cr);
    cairo_restore(cr);
}
