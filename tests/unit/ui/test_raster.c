// Translucent rectangles and traces look as cairo would draw them, with every instruction set.
#include "common/simd/simd.h"
#include "common/ui/raster.h"
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/unit/ui/desk.h"

#include <stdlib.h>

enum {
    WIDTH = 301,
    HEIGHT = 131,
    BOXES = 20
};

static const ui_rect AREA = {3, 2, 190, 80};
static const double ZOOM = 1.5;

/// A grey picture, clipped to two boxes with odd edges.
static cairo_t *new_picture(void)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(surface);
    cairo_surface_destroy(surface);
    ui_fill_box(cr, (ui_rect){0, 0, WIDTH, HEIGHT}, UI_LINE);
    cairo_rectangle(cr, 1, 0, 131, 77);
    cairo_rectangle(cr, 150, 9, WIDTH - 150, HEIGHT - 9);
    cairo_clip(cr);
    cairo_scale(cr, ZOOM, ZOOM);
    return cr;
}

/// The largest difference in a colour channel. Frees both pictures.
static int difference(cairo_t *a, cairo_t *b)
{
    const uint32_t *first = ui_image_of(cairo_get_target(a), 0, 0).pixels;
    const uint32_t *second = ui_image_of(cairo_get_target(b), 0, 0).pixels;
    int largest = 0;
    for (int at = 0; at < WIDTH * HEIGHT; at++) {
        for (unsigned shift = 0; shift < 24; shift += 8) {
            const int error = (int)(first[at] >> shift & 0xff) - (int)(second[at] >> shift & 0xff);
            largest = MAX(largest, abs(error));
        }
    }
    cairo_destroy(a);
    cairo_destroy(b);
    return largest;
}

static void overlapping_rectangles_match_cairo(void **state)
{
    (void)state;
    uint64_t seed = 1;
    cairo_t *ours = new_picture(), *reference = new_picture();
    ui_path_box(reference, AREA);
    cairo_clip(reference);
    ui_alpha_rects *rects = must(ui_alpha_rects_new(AREA, ZOOM));
    for (int i = 0; i < UI_MAX_ALPHA_COLOURS; i++) {
        const ui_colour colour = (ui_colour)(random_next(&seed) & 0xffffff);
        const double opacity = i == 1 ? 1 : random_between(&seed, 0, 1);
        ui_alpha_rects_use(rects, colour, opacity);
        for (int box = 0; box < BOXES; box++) {
            const ui_rect rect = {random_between(&seed, -20, 220), random_between(&seed, -20, 100),
                                  random_between(&seed, 0, 60), random_between(&seed, 0, 40)};
            ui_alpha_rects_add(rects, rect);
            ui_path_box(reference, rect);
        }
        ui_use(reference, colour, opacity);
        cairo_fill(reference);
    }
    ui_canvas canvas = ui_canvas_begin(ours);
    ui_alpha_rects_paint(rects, &canvas, canvas.image);
    ui_alpha_rects_free(rects);
    ui_canvas_end(&canvas);
    assert_between(difference(ours, reference), 0, 4);
}

static void a_line_with_flat_and_steep_parts_matches_cairo(void **state)
{
    (void)state;
    const ui_trace trace = {
        {{0, 40}, {30, 40}, {31, 2}, {60, 20}, {61, 85}, {120, 80}, {160, 10}, {200.5, 87}},
        .count = 8,
        .line_width = 2,
    };
    cairo_t *ours = new_picture(), *reference = new_picture();
    for (uint32_t i = 0; i < trace.count; i++) {
        cairo_line_to(reference, trace.at[i].x, trace.at[i].y);
    }
    ui_stroke(reference, trace.line_width, UI_AMBER);
    ui_canvas canvas = ui_canvas_begin(ours);
    ui_trace_stroke(&trace, &canvas, UI_AMBER);
    ui_canvas_end(&canvas);
    // Inside a sharp corner, the nearest segment counts and cairo adds both. A miss would be 188.
    assert_between(difference(ours, reference), 0, 96);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_rectangles_match_cairo),
        cmocka_unit_test(a_line_with_flat_and_steep_parts_matches_cairo),
    };
    const int best = (int)simd_best_level();
    int failures = 0;
    for (int level = 0; level <= best; level++) {
        setenv("WARPFX_SIMD", simd_level_name((simd_level)level), 1);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
