#include "common/ui/paint.h"

#include "common/util.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_LINE_BYTES = 512
};

static const double HALF_CAPITAL_HEIGHT = 0.36; // Of the font's size, in the usual sans-serif fonts
static const double LINE_SPACING = 1.35;
static const double SMALLEST_TYPE = 0.75; // Of the size that was asked for
static const char ELLIPSIS[] = "…";

bool ui_contains(ui_rect rect, ui_point point)
{
    return point.x >= rect.x && point.x < ui_right(rect) && point.y >= rect.y &&
           point.y < ui_bottom(rect);
}

ui_rect ui_inset(ui_rect rect, double x, double y)
{
    return (ui_rect){rect.x + x, rect.y + y, rect.width - 2 * x, rect.height - 2 * y};
}

ui_rect ui_around(ui_point centre, double width, double height)
{
    return (ui_rect){centre.x - width / 2, centre.y - height / 2, width, height};
}

ui_rect ui_cut_top(ui_rect *rect, double height)
{
    rect->y += height;
    rect->height -= height;
    return (ui_rect){rect->x, rect->y - height, rect->width, height};
}

ui_rect ui_cut_bottom(ui_rect *rect, double height)
{
    rect->height -= height;
    return (ui_rect){rect->x, ui_bottom(*rect), rect->width, height};
}

ui_rect ui_cut_left(ui_rect *rect, double width)
{
    rect->x += width;
    rect->width -= width;
    return (ui_rect){rect->x - width, rect->y, width, rect->height};
}

ui_rect ui_cut_right(ui_rect *rect, double width)
{
    rect->width -= width;
    return (ui_rect){ui_right(*rect), rect->y, width, rect->height};
}

cairo_rectangle_int_t ui_pixels(ui_rect rect, double zoom)
{
    const int x = (int)lrint(rect.x * zoom), y = (int)lrint(rect.y * zoom);
    const int width = (int)lrint(ui_right(rect) * zoom) - x;
    const int height = (int)lrint(ui_bottom(rect) * zoom) - y;
    return (cairo_rectangle_int_t){x, y, MAX(width, rect.width > 0), MAX(height, rect.height > 0)};
}

ui_colour ui_blend(ui_colour from, ui_colour to, double amount)
{
    ui_colour blend = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        const double start = from >> shift & 0xff, end = to >> shift & 0xff;
        blend |= (ui_colour)lrint(start + amount * (end - start)) << shift;
    }
    return blend;
}

void ui_use(cairo_t *cr, ui_colour colour, double opacity)
{
    cairo_set_source_rgba(cr, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                          (colour & 0xff) / 255.0, opacity);
}

double ui_zoom_of(cairo_t *cr)
{
    cairo_matrix_t matrix;
    cairo_get_matrix(cr, &matrix);
    return matrix.xx;
}

long ui_region_pixels(const cairo_region_t *region)
{
    long pixels = 0;
    for (int i = 0; i < cairo_region_num_rectangles(region); i++) {
        cairo_rectangle_int_t box;
        cairo_region_get_rectangle(region, i, &box);
        pixels += (long)box.width * box.height;
    }
    return pixels;
}

void ui_clip(cairo_t *cr, const cairo_region_t *region)
{
    for (int i = 0; i < cairo_region_num_rectangles(region); i++) {
        cairo_rectangle_int_t box;
        cairo_region_get_rectangle(region, i, &box);
        cairo_rectangle(cr, box.x, box.y, box.width, box.height);
    }
    cairo_clip(cr);
}

static ui_rect snapped(cairo_t *cr, ui_rect rect)
{
    const double zoom = ui_zoom_of(cr);
    const cairo_rectangle_int_t box = ui_pixels(rect, zoom);
    return (ui_rect){box.x / zoom, box.y / zoom, box.width / zoom, box.height / zoom};
}

void ui_path_box(cairo_t *cr, ui_rect rect)
{
    rect = snapped(cr, rect);
    cairo_rectangle(cr, rect.x, rect.y, rect.width, rect.height);
}

static void fill(cairo_t *cr, ui_colour colour)
{
    ui_use(cr, colour, 1);
    cairo_fill(cr);
}

void ui_fill_box(cairo_t *cr, ui_rect rect, ui_colour colour)
{
    ui_fill_boxes(cr, &rect, 1, colour);
}

void ui_fill_boxes(cairo_t *cr, const ui_rect *rects, uint32_t count, ui_colour colour)
{
    for (uint32_t i = 0; i < count; i++) {
        ui_path_box(cr, rects[i]);
    }
    fill(cr, colour);
}

void ui_fill_rounded(cairo_t *cr, ui_rect rect, double radius, ui_colour colour)
{
    const ui_rect core = ui_inset(snapped(cr, rect), radius, radius);
    cairo_new_sub_path(cr);
    cairo_arc(cr, ui_right(core), ui_bottom(core), radius, 0, M_PI_2);
    cairo_arc(cr, core.x, ui_bottom(core), radius, M_PI_2, M_PI);
    cairo_arc(cr, core.x, core.y, radius, M_PI, 3 * M_PI_2);
    cairo_arc(cr, ui_right(core), core.y, radius, 3 * M_PI_2, 2 * M_PI);
    fill(cr, colour);
}

void ui_fill_framed(cairo_t *cr, ui_rect rect, ui_colour colour, ui_colour frame)
{
    ui_fill_rounded(cr, rect, UI_CORNER, frame);
    ui_fill_rounded(cr, ui_inset(snapped(cr, rect), 1, 1), UI_CORNER - 1, colour);
}

void ui_fill_disc(cairo_t *cr, ui_point centre, double radius, ui_colour colour)
{
    cairo_new_sub_path(cr);
    cairo_arc(cr, centre.x, centre.y, radius, 0, 2 * M_PI);
    fill(cr, colour);
}

void ui_stroke(cairo_t *cr, double width, ui_colour colour)
{
    cairo_set_line_width(cr, width);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    ui_use(cr, colour, 1);
    cairo_stroke(cr);
}

void ui_draw_chevron(cairo_t *cr, ui_point centre, bool points_up, ui_colour colour)
{
    const double depth = points_up ? -3.5 : 3.5;
    cairo_move_to(cr, centre.x - 3.5, centre.y - depth / 2);
    cairo_rel_line_to(cr, 3.5, depth);
    cairo_rel_line_to(cr, 3.5, -depth);
    ui_stroke(cr, 1.5, colour);
}

void ui_draw_warning(cairo_t *cr, ui_point centre, ui_colour colour)
{
    ui_fill_disc(cr, centre, 7, colour);
    ui_text(cr, ui_around(centre, 14, 14), (ui_font){UI_SMALL_TEXT, UI_WELL, .bold = true}, "!");
}

double ui_text_width(cairo_t *cr, ui_font font, const char *text)
{
    char printable[MAX_LINE_BYTES];
    snprintf(printable, sizeof printable, "%s", text);
    text_make_printable(printable); // At bad UTF-8 cairo stops drawing
    cairo_text_extents_t extents;
    cairo_select_font_face(cr, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           font.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cr, font.size);
    cairo_text_extents(cr, printable, &extents);
    return extents.x_advance;
}

/// Shrinks the type, and then cuts the text short, until it fits. Returns its width.
static double fit_text(cairo_t *cr, ui_font *font, char *text, double room)
{
    const double smallest = SMALLEST_TYPE * font->size;
    double width = ui_text_width(cr, *font, text);
    while (width > room && font->size > smallest) {
        font->size -= 0.5;
        width = ui_text_width(cr, *font, text);
    }
    for (size_t length = strlen(text); width > room && length > 0;) {
        length = (size_t)CLAMP((double)length * room / width, 0, (double)length - 1);
        while ((text[length] & 0xc0) == 0x80) {
            length--;
        }
        memcpy(text + length, ELLIPSIS, sizeof ELLIPSIS);
        width = ui_text_width(cr, *font, text);
    }
    return width;
}

double ui_text(cairo_t *cr, ui_rect box, ui_font font, const char *format, ...)
{
    static const double shares[] = {[UI_LEFT] = 0, [UI_CENTRE] = 0.5, [UI_RIGHT] = 1};
    char text[MAX_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text - sizeof ELLIPSIS, format, arguments);
    va_end(arguments);
    text_make_printable(text);

    const double width = fit_text(cr, &font, text, box.width);
    const ui_rect origin =
        snapped(cr, (ui_rect){box.x + shares[font.align] * (box.width - width),
                              ui_centre(box).y + HALF_CAPITAL_HEIGHT * font.size});
    ui_use(cr, font.colour, 1);
    cairo_move_to(cr, origin.x, origin.y);
    cairo_show_text(cr, text);
    cairo_new_path(cr);
    return width;
}

/// How many bytes of `text` fit in a line: whole words, and at least one.
static int line_length(cairo_t *cr, double width, ui_font font, const char *text)
{
    int length = (int)strcspn(text, " ");
    while (text[length]) {
        const int longer = length + 1 + (int)strcspn(text + length + 1, " ");
        char line[MAX_LINE_BYTES];
        snprintf(line, sizeof line, "%.*s", longer, text);
        if (ui_text_width(cr, font, line) > width) {
            break;
        }
        length = longer;
    }
    return length;
}

double ui_paragraph(cairo_t *cr, ui_rect box, ui_font font, const char *text)
{
    const double top = box.y;
    while (*text) {
        const int length = line_length(cr, box.width, font, text);
        ui_text(cr, ui_cut_top(&box, LINE_SPACING * font.size), font, "%.*s", length, text);
        text += length + (text[length] == ' ');
    }
    return box.y - top;
}
