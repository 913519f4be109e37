// A pixel's cover by a trace's line follows from its distance to the nearest segment. It is found
// for one tile at a time, so that only what is inside the clip costs anything.
#include "common/ui/raster.h"

#include "common/simd/vector.h"
#include "common/util.h"

#include <math.h>
#include <string.h>

enum {
    TILE_WIDTH = 128,
    TILE_HEIGHT = 24
};

typedef uint16_t channel_pairs __attribute__((vector_size(SIMD_BYTES)));

typedef struct {
    float x, y;
} pixel_point;

typedef struct {
    pixel_point at[UI_TRACE_MAX_POINTS];
    uint32_t count;
    float reach; ///< The distance at which the cover falls to 0
    ui_colour colour;
} pixel_line;

typedef struct {
    cairo_rectangle_int_t box;
    simd_f32 cover[TILE_HEIGHT][TILE_WIDTH / SIMD_LANES];
    uint32_t marked[TILE_HEIGHT]; ///< A bit for each vector of `cover` that is not 0
} tile;

static void composite(const ui_pixel_run *run)
{
    uint8_t *to = (uint8_t *)run->to;
    const uint8_t *from = (const uint8_t *)run->from, *kept = (const uint8_t *)run->kept,
                  *added = (const uint8_t *)run->added;
    const size_t bytes = (size_t)run->count * sizeof *run->to;
    for (size_t i = 0; i < bytes; i++) {
        const uint8_t left_over = (uint8_t)((uint16_t)(from[i] * (kept[i] + 1)) >> 8);
        const uint8_t room = (uint8_t)~added[i];
        to[i] = (uint8_t)(MIN(left_over, room) + added[i]);
    }
}

/// The cover of points at `x` and `y` from the start of a segment. It may lie outside 0 to 1.
static simd_f32 cover_at(simd_f32 x, float y, pixel_point segment, float reach)
{
    const float inverse = 1 / (segment.x * segment.x + segment.y * segment.y + 1e-6F);
    const simd_f32 projected = (x * segment.x + y * segment.y) * inverse;
    const simd_f32 along = simd_min(simd_max(projected, simd_splat(0)), simd_splat(1));
    const simd_f32 dx = x - along * segment.x, dy = y - along * segment.y;
    return reach - simd_sqrt(dx * dx + dy * dy);
}

static void mark_segment(tile *part, pixel_point a, pixel_point b, float reach)
{
    const cairo_rectangle_int_t box = part->box;
    const int top = MAX((int)(MIN(a.y, b.y) - reach + 0.5F), box.y);
    const int bottom = MIN((int)(MAX(a.y, b.y) + reach + 0.5F), box.y + box.height);
    if (top >= bottom) {
        return;
    }
    const pixel_point segment = {b.x - a.x, b.y - a.y};
    const float per_row = fabsf(segment.y) > 1e-3F ? segment.x / segment.y : 1e6F;
    const float half_width = reach * sqrtf(1 + per_row * per_row);
    simd_f32 centres = {0};
    for (int lane = 0; lane < SIMD_LANES; lane++) {
        centres[lane] = (float)lane + 0.5F;
    }
    for (int y = top; y < bottom; y++) {
        const float down = (float)y + 0.5F - a.y, middle = a.x + down * per_row;
        const int left = (int)(CLAMP(middle - half_width, a.x - reach, b.x) + 0.5F) - box.x;
        const int right = (int)(CLAMP(middle + half_width, a.x, b.x + reach) + 0.5F) - box.x;
        simd_f32 *cover = part->cover[y - box.y];
        uint32_t marked = 0;
        for (int i = MAX(left, 0) / SIMD_LANES; i * SIMD_LANES < MIN(right, box.width); i++) {
            const simd_f32 x = centres + ((float)(box.x + i * SIMD_LANES) - a.x);
            cover[i] = simd_max(cover[i], cover_at(x, down, segment, reach));
            marked |= 1U << i;
        }
        part->marked[y - box.y] |= marked;
    }
}

static simd_u32 blend_pixels(simd_u32 pixels, ui_colour colour, simd_f32 cover)
{
    const simd_u32 share =
        (simd_u32) __builtin_convertvector(simd_min(cover, simd_splat(1)) * 256.0F, simd_i32);
    const channel_pairs over = (channel_pairs)(share | share << 16), under = 256 - over;
    const channel_pairs old = (channel_pairs)pixels;
    const channel_pairs ink = (channel_pairs)((simd_u32){0} + (colour | UI_OPAQUE));
    return (simd_u32)(((old & 0xff) * under + (ink & 0xff) * over) >> 8 |
                      (((old >> 8) * under + (ink >> 8) * over) & 0xff00));
}

/// Leaves the tile unmarked.
static void paint_tile(tile *part, ui_image image, ui_colour colour)
{
    for (int y = 0; y < part->box.height; y++) {
        uint32_t *row = ui_image_at(image, part->box.x, part->box.y + y);
        for (uint32_t marked = part->marked[y]; marked; marked &= marked - 1) {
            const int i = __builtin_ctz(marked), x = i * SIMD_LANES;
            simd_u32 pixels = {0};
            if (x + SIMD_LANES <= part->box.width) {
                memcpy(&pixels, row + x, sizeof pixels);
                pixels = blend_pixels(pixels, colour, part->cover[y][i]);
                memcpy(row + x, &pixels, sizeof pixels);
            } else {
                const size_t bytes = (size_t)(part->box.width - x) * sizeof *row;
                memcpy(&pixels, row + x, bytes);
                pixels = blend_pixels(pixels, colour, part->cover[y][i]);
                memcpy(row + x, &pixels, bytes);
            }
            part->cover[y][i] = simd_splat(0);
        }
        part->marked[y] = 0;
    }
}

static void stroke_tile(tile *part, const pixel_line *line, ui_image image)
{
    const float left = (float)part->box.x - line->reach;
    const float right = (float)(part->box.x + part->box.width) + line->reach;
    for (uint32_t i = 1; i < line->count && line->at[i - 1].x < right; i++) {
        if (line->at[i].x > left && !isnan(line->at[i - 1].y + line->at[i].y)) {
            mark_segment(part, line->at[i - 1], line->at[i], line->reach);
        }
    }
    paint_tile(part, image, line->colour);
}

static void stroke(const ui_trace *trace, const ui_canvas *canvas, ui_colour colour)
{
    const double zoom = canvas->zoom;
    pixel_line line = {.count = trace->count,
                       .reach = (float)(trace->line_width * zoom / 2 + 0.5),
                       .colour = colour};
    for (uint32_t i = 0; i < trace->count; i++) {
        line.at[i] = (pixel_point){(float)(trace->at[i].x * zoom), (float)(trace->at[i].y * zoom)};
    }
    tile part = {0};
    for (int i = 0; i < cairo_region_num_rectangles(canvas->clip); i++) {
        cairo_rectangle_int_t box;
        cairo_region_get_rectangle(canvas->clip, i, &box);
        for (int y = 0; y < box.height; y += TILE_HEIGHT) {
            for (int x = 0; x < box.width; x += TILE_WIDTH) {
                part.box =
                    (cairo_rectangle_int_t){box.x + x, box.y + y, MIN(box.width - x, TILE_WIDTH),
                                            MIN(box.height - y, TILE_HEIGHT)};
                stroke_tile(&part, &line, canvas->image);
            }
        }
    }
}

const ui_pixel_loops SIMD_NAME(ui_loops) = {composite, stroke};
