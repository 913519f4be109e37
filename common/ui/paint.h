// Colours, shapes and text. Lengths are in the window's units, which are pixels at a zoom of 1.
#ifndef WARPFX_COMMON_UI_PAINT_H
#define WARPFX_COMMON_UI_PAINT_H

#include <cairo.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double x, y;
} ui_point;

typedef struct {
    double x, y, width, height;
} ui_rect;

typedef uint32_t ui_colour; ///< 0xRRGGBB

// UI_TEXT and UI_DIM_TEXT have a contrast of at least 4.5 to 1 on each of the first four.
enum {
    UI_WELL = 0x0d1015,
    UI_BACKGROUND = 0x161a21,
    UI_PANEL = 0x20262f,
    UI_RAISED = 0x2e3642,
    UI_GRID = 0x1f252e,
    UI_LINE = 0x434e5e,
    UI_IDLE_TEXT = 0x5d6979, ///< On a button that has nothing to do
    UI_DIM_TEXT = 0x9aa7b8,
    UI_TEXT = 0xe8edf4,
    UI_AMBER = 0xffb84d,
    UI_BLUE = 0x58b7f0,
    UI_GREEN = 0x5fd8a4,
    UI_VIOLET = 0xc0a0ff,
    UI_RED = 0xff7a7a
};

enum {
    UI_SMALL_TEXT = 11,
    UI_NORMAL_TEXT = 12,
    UI_CORNER = 5
};

typedef enum {
    UI_CENTRE,
    UI_LEFT,
    UI_RIGHT
} ui_align;

typedef struct {
    double size;
    ui_colour colour;
    ui_align align;
    bool bold;
} ui_font;

static inline double ui_right(ui_rect rect)
{
    return rect.x + rect.width;
}

static inline double ui_bottom(ui_rect rect)
{
    return rect.y + rect.height;
}

static inline ui_point ui_centre(ui_rect rect)
{
    return (ui_point){rect.x + rect.width / 2, rect.y + rect.height / 2};
}

bool ui_contains(ui_rect rect, ui_point point);
ui_rect ui_inset(ui_rect rect, double x, double y);
ui_rect ui_around(ui_point centre, double width, double height);

/// Each takes a strip off one side of `rect`, and returns the strip.
ui_rect ui_cut_top(ui_rect *rect, double height);
ui_rect ui_cut_bottom(ui_rect *rect, double height);
ui_rect ui_cut_left(ui_rect *rect, double width);
ui_rect ui_cut_right(ui_rect *rect, double width);

/// The nearest whole pixels, and at least one each way unless `rect` is empty.
cairo_rectangle_int_t ui_pixels(ui_rect rect, double zoom);

/// `amount` of the way from one colour to another.
ui_colour ui_blend(ui_colour from, ui_colour to, double amount);
void ui_use(cairo_t *cr, ui_colour colour, double opacity);

double ui_zoom_of(cairo_t *cr);

long ui_region_pixels(const cairo_region_t *region);

/// Clips to a region of pixels, on a context that is not yet zoomed.
void ui_clip(cairo_t *cr, const cairo_region_t *region);

/// Adds a rectangle of whole pixels to the path. Those are sharp, and quick to fill.
void ui_path_box(cairo_t *cr, ui_rect rect);
void ui_fill_box(cairo_t *cr, ui_rect rect, ui_colour colour);
void ui_fill_boxes(cairo_t *cr, const ui_rect *rects, uint32_t count, ui_colour colour);
void ui_fill_rounded(cairo_t *cr, ui_rect rect, double radius, ui_colour colour);
void ui_fill_framed(cairo_t *cr, ui_rect rect, ui_colour colour, ui_colour frame);
void ui_fill_disc(cairo_t *cr, ui_point centre, double radius, ui_colour colour);
void ui_stroke(cairo_t *cr, double width, ui_colour colour);

void ui_draw_chevron(cairo_t *cr, ui_point centre, bool points_up, ui_colour colour);

/// An exclamation mark on a disc, 14 across.
void ui_draw_warning(cairo_t *cr, ui_point centre, ui_colour colour);

double ui_text_width(cairo_t *cr, ui_font font, const char *text);

/// One line, centred in the height of `box`, in smaller type or cut short if it is too wide. It
/// may hold any bytes. Returns its width.
__attribute__((format(printf, 4, 5))) double ui_text(cairo_t *cr, ui_rect box, ui_font font,
                                                     const char *format, ...);

/// Breaks `text` into lines from the top of `box`, and returns their height. With `cr` clipped
/// to nothing, that measures it.
double ui_paragraph(cairo_t *cr, ui_rect box, ui_font font, const char *text);

#endif
