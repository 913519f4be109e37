// Any stack of tints turns a byte of a pixel into `byte * kept + added`. Each column holds these
// two for the present row, and they change only where a row meets the top or bottom of a box.
#include "common/ui/tints.h"

#include "common/ui/pixels.h"
#include "common/util.h"

#include <assert.h>
#include <stdlib.h>

enum {
    PREFETCH_ROWS = 4 // The processor cannot guess the next of many short runs
};

typedef struct edge {
    const struct edge *next; ///< In the same row
    int left, right;
    uint8_t tint;
    int8_t step; ///< 1 at the top of a box, -1 under its bottom
} edge;

typedef struct {
    uint16_t depths[UI_MAX_TINTS]; ///< How many boxes of each tint cover it
    uint8_t stack;                 ///< A bit for each depth above 0
} column;

struct ui_tints {
    cairo_rectangle_int_t area;
    double zoom;
    uint32_t tint_count;
    struct {
        uint32_t kept, added;
    } stacks[1 << UI_MAX_TINTS];

    edge *edges;
    size_t edge_count, edge_capacity;
    const edge **rows; ///< The first edge of each row, and of the one under the last

    column *columns;
    uint32_t *kept, *added;
};

static void free_tints(ui_tints *tints)
{
    free(tints->edges);
    free(tints->rows);
    free(tints->columns);
    free(tints->kept);
    free(tints->added);
    free(tints);
}

ui_tints *ui_tints_new(ui_rect area, double zoom)
{
    ui_tints *tints = malloc(sizeof *tints);
    if (!tints) {
        return NULL;
    }
    *tints = (ui_tints){ui_pixels(area, zoom), zoom, .stacks = {{UINT32_MAX, 0}}};
    const size_t width = (size_t)tints->area.width;
    tints->edge_capacity = 2 * (width + UI_MAX_TINTED_BOXES);
    tints->edges = malloc(tints->edge_capacity * sizeof(edge));
    tints->rows = calloc((size_t)tints->area.height + 1, sizeof(const edge *));
    tints->columns = calloc(width, sizeof(column));
    tints->kept = malloc(width * sizeof(uint32_t));
    tints->added = calloc(width, sizeof(uint32_t));
    if (!tints->edges || !tints->rows || !tints->columns || !tints->kept || !tints->added) {
        free_tints(tints);
        return NULL;
    }
    for (size_t x = 0; x < width; x++) {
        tints->kept[x] = UINT32_MAX;
    }
    return tints;
}

void ui_tints_use(ui_tints *tints, ui_colour colour, double opacity)
{
    assert(tints->tint_count < UI_MAX_TINTS);
    const uint32_t bit = 1U << tints->tint_count++;
    for (uint32_t below = 0; below < bit; below++) {
        tints->stacks[bit | below].kept = ui_blend(tints->stacks[below].kept, 0, opacity);
        tints->stacks[bit | below].added =
            ui_blend(tints->stacks[below].added, colour, opacity) | UI_OPAQUE;
    }
}

static void add_edge(ui_tints *tints, int row, edge line)
{
    assert(tints->edge_count < tints->edge_capacity);
    line.next = tints->rows[row];
    tints->edges[tints->edge_count] = line;
    tints->rows[row] = &tints->edges[tints->edge_count++];
}

void ui_tints_add_pixels(ui_tints *tints, cairo_rectangle_int_t box)
{
    const cairo_rectangle_int_t area = tints->area;
    const int left = MAX(box.x - area.x, 0), right = MIN(box.x + box.width - area.x, area.width);
    const int top = MAX(box.y - area.y, 0), bottom = MIN(box.y + box.height - area.y, area.height);
    if (left < right && top < bottom) {
        const uint8_t tint = (uint8_t)(tints->tint_count - 1);
        add_edge(tints, top, (edge){NULL, left, right, tint, 1});
        add_edge(tints, bottom, (edge){NULL, left, right, tint, -1});
    }
}

void ui_tints_add(ui_tints *tints, ui_rect rect)
{
    ui_tints_add_pixels(tints, ui_pixels(rect, tints->zoom));
}

static void cross_edge(ui_tints *tints, edge line)
{
    const unsigned bit = 1U << line.tint;
    for (int x = line.left; x < line.right; x++) {
        column *at = &tints->columns[x];
        const uint16_t depth = (uint16_t)(at->depths[line.tint] + line.step);
        const uint8_t stack = (uint8_t)(depth ? at->stack | bit : at->stack & ~bit);
        at->depths[line.tint] = depth;
        at->stack = stack;
        tints->kept[x] = tints->stacks[stack].kept;
        tints->added[x] = tints->stacks[stack].added;
    }
}

static void prefetch_run(ui_image image, cairo_rectangle_int_t box, int y)
{
    for (int x = 0; x < box.width; x += CACHE_LINE_BYTES / (int)sizeof(uint32_t)) {
        __builtin_prefetch(ui_image_at(image, box.x + x, y));
    }
}

void ui_tints_paint(ui_tints *tints, const ui_canvas *canvas, ui_image under)
{
    const ui_pixel_loops *loops = SIMD_SELECT(ui_loops);
    // A region's boxes come in bands of one height, from the top.
    cairo_region_t *clip = cairo_region_copy(canvas->clip);
    cairo_region_intersect_rectangle(clip, &tints->area);
    const int count = under.pixels ? cairo_region_num_rectangles(clip) : 0;
    for (int first = 0, end = 0, row = 0; first < count; first = end) {
        cairo_rectangle_int_t band, box;
        cairo_region_get_rectangle(clip, first, &band);
        for (int y = band.y; y < band.y + band.height; y++) {
            for (; row <= y - tints->area.y; row++) {
                for (const edge *line = tints->rows[row]; line; line = line->next) {
                    cross_edge(tints, *line);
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
                const int x = box.x - tints->area.x;
                loops->tint(&(ui_pixel_run){ui_image_at(canvas->image, box.x, y),
                                            ui_image_at(under, box.x, y), tints->kept + x,
                                            tints->added + x, box.width});
            }
        }
    }
    cairo_region_destroy(clip);
    free_tints(tints);
}
