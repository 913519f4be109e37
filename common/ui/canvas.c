#include "common/ui/canvas.h"

ui_image ui_image_of(cairo_surface_t *surface, int x, int y)
{
    cairo_surface_flush(surface);
    return (ui_image){(uint32_t *)cairo_image_surface_get_data(surface),
                      cairo_image_surface_get_stride(surface) / (int)sizeof(uint32_t), x, y};
}

ui_canvas ui_canvas_begin(cairo_t *cr)
{
    cairo_surface_t *surface = cairo_get_target(cr);
    const ui_canvas canvas = {surface, ui_image_of(surface, 0, 0), cairo_region_create(),
                              ui_zoom_of(cr)};
    cairo_save(cr);
    cairo_identity_matrix(cr);
    cairo_rectangle_list_t *list = cairo_copy_clip_rectangle_list(cr);
    cairo_restore(cr);
    for (int i = 0; canvas.image.pixels && i < list->num_rectangles; i++) {
        const cairo_rectangle_t rect = list->rectangles[i];
        const cairo_rectangle_int_t box =
            ui_pixels((ui_rect){rect.x, rect.y, rect.width, rect.height}, 1);
        cairo_region_union_rectangle(canvas.clip, &box);
    }
    cairo_rectangle_list_destroy(list);
    return canvas;
}

void ui_canvas_end(ui_canvas *canvas)
{
    cairo_surface_mark_dirty(canvas->surface);
    cairo_region_destroy(canvas->clip);
}
