// A pixel's cover by the line follows from its distance to the nearest segment.
#include "common/ui/trace.h"

#include "common/util.h"

#include <math.h>
#include <stdlib.h>

enum {
    FILL_OPACITY = 36 // Of 255
};

typedef struct {
    float x, y;
} pixel_point;

typedef struct {
    uint8_t *at;
    int width, height, stride;
} opacities;

static void fill_to_baseline(opacities mask, const pixel_point *points, uint32_t count,
                             int baseline)
{
    int16_t *curve = calloc((size_t)mask.width, sizeof *curve);
    if (!curve) {
        return;
    }
    const int left = (int)lrintf(points[0].x), right = (int)lrintf(points[count - 1].x);
    for (const pixel_point *a = points, *b = a + 1; b < points + count; a = b++) {
        for (int x = (int)lrintf(a->x), end = (int)lrintf(b->x); x < end; x++) {
            const float along = ((float)x + 0.5F - a->x) / (b->x - a->x);
            curve[x] = (int16_t)(a->y + along * (b->y - a->y) + 0.5F);
        }
    }
    for (int y = 0; y < mask.height; y++) {
        uint8_t *row = mask.at + (ptrdiff_t)y * mask.stride;
        const bool is_below = y >= baseline;
        for (int x = left; x < right; x++) {
            row[x] = (curve[x] > (int16_t)y) == is_below ? FILL_OPACITY : 0;
        }
    }
    free(curve);
}

static void mark_segment(opacities mask, pixel_point a, pixel_point b, float radius)
{
    const float dx = b.x - a.x, dy = b.y - a.y;
    const float inverse = 1 / (dx * dx + dy * dy + 1e-6F);
    const int left = (int)(a.x - radius), right = (int)(b.x + radius);
    const int bottom = (int)(MAX(a.y, b.y) + radius);
    for (int y = (int)(MIN(a.y, b.y) - radius); y <= bottom; y++) {
        uint8_t *row = mask.at + (ptrdiff_t)y * mask.stride;
        for (int x = left; x <= right; x++) {
            const float px = (float)x + 0.5F - a.x, py = (float)y + 0.5F - a.y;
            const float along = CLAMP((px * dx + py * dy) * inverse, 0, 1);
            const float ex = px - along * dx, ey = py - along * dy;
            const int cover = (int)(255 * (radius + 0.5F - sqrtf(ex * ex + ey * ey)));
            row[x] = (uint8_t)CLAMP(cover, row[x], 255);
        }
    }
}

/// The pixels that the trace can touch, and one more on each side.
static cairo_rectangle_int_t extent_of(const ui_trace *trace, double zoom)
{
    double top = trace->baseline_y, bottom = top;
    for (uint32_t i = 0; i < trace->count; i++) {
        top = MIN(top, trace->at[i].y);
        bottom = MAX(bottom, trace->at[i].y);
    }
    const double margin = trace->line_width / 2 + 2 / zoom;
    const double left = trace->at[0].x, right = trace->at[trace->count - 1].x;
    return ui_pixels(ui_inset((ui_rect){left, top, right - left, bottom - top}, -margin, -margin),
                     zoom);
}

cairo_surface_t *ui_trace_mask(const ui_trace *trace, double zoom)
{
    const cairo_rectangle_int_t box =
        trace->count > 1 ? extent_of(trace, zoom) : (cairo_rectangle_int_t){0};
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, box.width, box.height);
    const opacities mask = {cairo_image_surface_get_data(surface), box.width, box.height,
                            cairo_image_surface_get_stride(surface)};
    if (trace->count < 2 || !mask.at) {
        return surface;
    }
    pixel_point points[UI_TRACE_MAX_POINTS];
    for (uint32_t i = 0; i < trace->count; i++) {
        points[i] = (pixel_point){(float)(trace->at[i].x * zoom - box.x),
                                  (float)(trace->at[i].y * zoom - box.y)};
    }
    fill_to_baseline(mask, points, trace->count, (int)lrint(trace->baseline_y * zoom) - box.y);
    for (uint32_t i = 1; i < trace->count; i++) {
        mark_segment(mask, points[i - 1], points[i], (float)(trace->line_width * zoom / 2));
    }
    cairo_surface_mark_dirty(surface);
    cairo_surface_set_device_offset(surface, -box.x, -box.y);
    return surface;
}

void ui_trace_paint(cairo_t *cr, cairo_surface_t *mask, ui_colour colour)
{
    cairo_save(cr);
    cairo_identity_matrix(cr);
    ui_use(cr, colour, 1);
    cairo_mask_surface(cr, mask, 0, 0);
    cairo_restore(cr);
}

void ui_trace_draw(cairo_t *cr, const ui_trace *trace, ui_colour colour)
{
    cairo_surface_t *mask = ui_trace_mask(trace, ui_zoom_of(cr));
    ui_trace_paint(cr, mask, colour);
    cairo_surface_destroy(mask);
}
