// Any stack of translucent colours turns a byte of a pixel into `byte * kept + added`. Each column
// holds these two for the present row, and they change only where a row meets a rectangle's edge.
#include "common/ui/raster.h"

#include "common/util.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum {
    PREFETCH_ROWS = 4 // The processor cannot guess the next of many short runs
};

typedef struct edge {
    const struct edge *next; ///< In the same row
    int left, right;
    uint8_t colour;
    int8_t step; ///< 1 at the top of a box, -1 under its bottom
} edge;

typedef struct {
    uint16_t depths[UI_MAX_ALPHA_COLOURS]; ///< How many rectangles of each colour cover it
    uint8_t stack;                         ///< A bit for each depth above 0
} column;

struct ui_alpha_rects {
    cairo_rectangle_int_t area;
    double zoom;
    uint32_t colour_count;
    struct {
        uint32_t kept, added;
    } stacks[1 << UI_MAX_ALPHA_COLOURS];

    edge *edges;
    size_t edge_count, edge_capacity;
    const edge **rows; ///< The first edge of each row, and of the one under the last

    column *columns;
    uint32_t *kept, *added;
};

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

void ui_alpha_rects_free(ui_alpha_rects *rects)
{
    free(rects->edges);
    free(rects->rows);
    free(rects->columns);
    free(rects->kept);
    free(rects->added);
    free(rects);
}

ui_alpha_rects *ui_alpha_rects_new(ui_rect area, double zoom)
{
    ui_alpha_rects *rects = malloc(sizeof *rects);
    if (!rects) {
        return NULL;
    }
    *rects = (ui_alpha_rects){ui_pixels(area, zoom), zoom, .stacks = {{UINT32_MAX, 0}}};
    const size_t width = (size_t)rects->area.width;
    rects->edge_capacity = 2 * (UI_MAX_ALPHA_COLOURS * width + UI_MAX_ALPHA_RECTS);
    rects->edges = malloc(rects->edge_capacity * sizeof(edge));
    rects->rows = calloc((size_t)rects->area.height + 1, sizeof(const edge *));
    rects->columns = calloc(width, sizeof(column));
    rects->kept = malloc(width * sizeof(uint32_t));
    rects->added = calloc(width, sizeof(uint32_t));
    if (!rects->edges || !rects->rows || !rects->columns || !rects->kept || !rects->added) {
        ui_alpha_rects_free(rects);
        return NULL;
    }
    for (size_t x = 0; x < width; x++) {
        rects->kept[x] = UINT32_MAX;
    }
    return rects;
}

void ui_alpha_rects_use(ui_alpha_rects *rects, ui_colour colour, double opacity)
{
    assert(rects->colour_count < UI_MAX_ALPHA_COLOURS);
    const uint32_t bit = 1U << rects->colour_count++;
    for (uint32_t below = 0; below < bit; below++) {
        rects->stacks[bit | below].kept = ui_blend(rects->stacks[below].kept, 0, opacity);
        rects->stacks[bit | below].added =
            ui_blend(rects->stacks[below].added, colour, opacity) | UI_OPAQUE;
    }
}

static void add_edge(ui_alpha_rects *rects, int row, edge line)
{
    assert(rects->edge_count < rects->edge_capacity);
    line.next = rects->rows[row];
    rects->edges[rects->edge_count] = line;
    rects->rows[row] = &rects->edges[rects->edge_count++];
}

void ui_alpha_rects_add_pixels(ui_alpha_rects *rects, cairo_rectangle_int_t box)
{
    const cairo_rectangle_int_t area = rects->area;
    const int left = MAX(box.x - area.x, 0), right = MIN(box.x + box.width - area.x, area.width);
    const int top = MAX(box.y - area.y, 0), bottom = MIN(box.y + box.height - area.y, area.height);
    if (left < right && top < bottom) {
        const uint8_t colour = (uint8_t)(rects->colour_count - 1);
        add_edge(rects, top, (edge){NULL, left, right, colour, 1});
        add_edge(rects, bottom, (edge){NULL, left, right, colour, -1});
    }
}

void ui_alpha_rects_add(ui_alpha_rects *rects, ui_rect rect)
{
    ui_alpha_rects_add_pixels(rects, ui_pixels(rect, rects->zoom));
}

static void cross_edge(ui_alpha_rects *rects, edge line)
{
    const unsigned bit = 1U << line.colour;
    for (int x = line.left; x < line.right; x++) {
        column *at = &rects->columns[x];
        const uint16_t depth = (uint16_t)(at->depths[line.colour] + line.step);
        const uint8_t stack = (uint8_t)(depth ? at->stack | bit : at->stack & ~bit);
        at->depths[line.colour] = depth;
        at->stack = stack;
        rects->kept[x] = rects->stacks[stack].kept;
        rects->added[x] = rects->stacks[stack].added;
    }
}

static void prefetch_run(ui_image image, cairo_rectangle_int_t box, int y)
{
    for (int x = 0; x < box.width; x += CACHE_LINE_BYTES / (int)sizeof(uint32_t)) {
        __builtin_prefetch(ui_image_at(image, box.x + x, y));
    }
}

void ui_alpha_rects_paint(ui_alpha_rects *rects, const ui_canvas *canvas, ui_image under)
{
    const ui_pixel_loops *loops = SIMD_SELECT(ui_loops);
    // A region's boxes come in bands of one height, from the top.
    cairo_region_t *clip = cairo_region_copy(canvas->clip);
    cairo_region_intersect_rectangle(clip, &rects->area);
    const int count = under.pixels ? cairo_region_num_rectangles(clip) : 0;
    for (int first = 0, end = 0, row = 0; first < count; first = end) {
        cairo_rectangle_int_t band, box;
        cairo_region_get_rectangle(clip, first, &band);
        for (int y = band.y; y < band.y + band.height; y++) {
            for (; row <= y - rects->area.y; row++) {
                for (const edge *line = rects->rows[row]; line; line = line->next) {
                    cross_edge(rects, *line);
                }
            }
            for (end = first; end < count; end++) {
                cairo_region_get_rectangle(clip, end, &box);
                if (box.y != band.y) {
                    break;
                }
                if (y + PREFETCH_ROWS < band.y + band.height) {
                    prefetch_run(under, box, y + PREFETCH_ROWS);
                    prefetch_run(canvas->image, box, y + PREFETCH_ROWS);
                }
                const int x = box.x - rects->area.x;
                loops->composite(&(ui_pixel_run){ui_image_at(canvas->image, box.x, y),
                                                 ui_image_at(under, box.x, y), rects->kept + x,
                                                 rects->added + x, box.width});
            }
        }
    }
    cairo_region_destroy(clip);
}

void ui_trace_fill(const ui_trace *trace, ui_alpha_rects *rects, ui_colour colour, double opacity)
{
    if (trace->count == 0) {
        return;
    }
    const double zoom = rects->zoom;
    const int baseline = (int)lrint(trace->baseline_y * zoom);
    ui_alpha_rects_use(rects, colour, opacity);
    for (uint32_t i = 1; i < trace->count; i++) {
        const ui_point a = trace->at[i - 1], b = trace->at[i];
        for (int x = (int)lrint(a.x * zoom), end = (int)lrint(b.x * zoom); x < end; x++) {
            const double along = (x + 0.5 - a.x * zoom) / (b.x - a.x);
            const int y = (int)(a.y * zoom + along * (b.y - a.y) + 0.5);
            ui_alpha_rects_add_pixels(
                rects, (cairo_rectangle_int_t){x, MIN(y, baseline), 1, abs(y - baseline)});
        }
    }
}

void ui_trace_stroke(const ui_trace *trace, const ui_canvas *canvas, ui_colour colour)
{
    if (trace->count > 0) {
        SIMD_SELECT(ui_loops)->stroke(trace, canvas, colour);
    }
}
