// Each pane is a ring of pixels, in which a frame writes one column. Painting is then two copies.
#include "common/util.h"
#include "plugins/resynth/ui/keyboard.h"
#include "plugins/resynth/ui/state.h"

enum {
    LOWEST_NOTE = 24,   // C1, at 33 Hz
    HIGHEST_NOTE = 132, // C10, at 16.7 kHz
    AXIS_WIDTH = 52,
    KEY_WIDTH = 9,
    TITLE_HEIGHT = 26,
    MAX_ROWS = 4096
};

// Music's partials lie between these.
static const double FAINTEST_DB = -78, BRIGHTEST_DB = -14;

// A partial this near to one in the column before is drawn as its continuation.
static const double MAX_GLIDE_NOTES = 0.8;

static const double LINE_WIDTH = 1.7;

static double note_y(ui_rect rect, double note)
{
    return rect.y + rect.height * (HIGHEST_NOTE - note) / (HIGHEST_NOTE - LOWEST_NOTE);
}

static uint32_t count_of(const resynth_display_partials *partials)
{
    return (uint32_t)CLAMP(partials->count, 0, RESYNTH_DISPLAY_PARTIALS);
}

/// From 0 to 1.
static double brightness_of(resynth_display_partial partial)
{
    const double share = ((double)partial.level_db - FAINTEST_DB) / (BRIGHTEST_DB - FAINTEST_DB);
    return partial.hz > 1 && isfinite(partial.hz) ? fmin(fmax(share, 0), 1) : 0;
}

/// From the well, through the colour, to nearly white.
static ui_colour shade(ui_colour colour, double brightness)
{
    const double knee = 0.72;
    return brightness < knee ? ui_blend(UI_WELL, colour, pow(brightness / knee, 1.4))
                             : ui_blend(colour, 0xffffff, 0.85 * (brightness - knee) / (1 - knee));
}

/// The note from which a partial has glided, or its own.
static double previous_note(const resynth_display_partials *before, float hz)
{
    float nearest_hz = INFINITY;
    for (uint32_t i = 0; i < count_of(before); i++) {
        nearest_hz =
            fabsf(before->at[i].hz - hz) < fabsf(nearest_hz - hz) ? before->at[i].hz : nearest_hz;
    }
    const double note = ui_note_of_hz((double)hz), nearest = ui_note_of_hz((double)nearest_hz);
    return fabs(nearest - note) < MAX_GLIDE_NOTES ? nearest : note;
}

/// Lightens the rows that a line of `width` covers, each by its share.
static void mark_rows(uint8_t *shades, int rows, double y, double width, double brightness)
{
    const double top = y - width / 2, bottom = y + width / 2;
    for (int row = (int)CLAMP(top, 0, rows); row < bottom && row < rows; row++) {
        const double cover = fmin(bottom, row + 1) - fmax(top, row);
        const uint8_t lit = (uint8_t)(sqrt(cover) * brightness * (ROLL_SHADES - 1));
        shades[row] = MAX(shades[row], lit);
    }
}

static int column_x(const roll_pane *pane, uint32_t column)
{
    return cairo_image_surface_get_width(pane->pixels) * (int)column / ROLL_COLUMNS;
}

static void write_column(roll_pane *pane, uint32_t column, double zoom)
{
    const resynth_display_partials *now = &pane->history[column];
    const resynth_display_partials *before =
        &pane->history[(column + ROLL_COLUMNS - 1) % ROLL_COLUMNS];
    const int rows = MIN(cairo_image_surface_get_height(pane->pixels), MAX_ROWS);
    const int stride = cairo_image_surface_get_stride(pane->pixels) / (int)sizeof(uint32_t);
    const int left = column_x(pane, column), width = column_x(pane, column + 1) - left;
    const ui_rect image = {.height = rows};
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(pane->pixels);

    struct {
        double from_y, to_y, brightness;
    } lines[RESYNTH_DISPLAY_PARTIALS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < count_of(now); i++) {
        lines[count].brightness = brightness_of(now->at[i]);
        lines[count].from_y = note_y(image, previous_note(before, now->at[i].hz));
        lines[count].to_y = note_y(image, ui_note_of_hz((double)now->at[i].hz));
        count += lines[count].brightness > 0;
    }
    for (int x = 0; x < width; x++) {
        uint8_t shades[MAX_ROWS] = {0};
        for (uint32_t i = 0; i < count; i++) {
            const double y = lines[i].from_y + (lines[i].to_y - lines[i].from_y) * (x + 1) / width;
            mark_rows(shades, rows, y, LINE_WIDTH * zoom, lines[i].brightness);
        }
        for (int row = 0; row < rows; row++) {
            pixels[row * stride + left + x] = pane->palette[shades[row]];
        }
    }
    cairo_surface_mark_dirty(pane->pixels);
}

static void draw_all_columns(roll_pane *pane, ui_colour colour, double zoom)
{
    const cairo_rectangle_int_t box = ui_pixels(pane->rect, zoom);
    pane->pixels = cairo_image_surface_create(CAIRO_FORMAT_RGB24, box.width, box.height);
    for (int i = 0; i < ROLL_SHADES; i++) {
        pane->palette[i] = shade(colour, (double)i / (ROLL_SHADES - 1));
    }
    for (uint32_t column = 0; column < ROLL_COLUMNS; column++) {
        write_column(pane, column, zoom);
    }
}

static void draw_pane(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    resynth_roll *roll = &resynth_state_of(ui)->roll;
    roll_pane *pane = widget->rect.x == roll->in.rect.x ? &roll->in : &roll->out;
    const cairo_rectangle_int_t box = ui_pixels(pane->rect, ui->zoom);
    if (!pane->pixels) {
        draw_all_columns(pane, pane == &roll->in ? UI_BLUE : ui->view->accent, ui->zoom);
    }
    const int oldest_x = column_x(pane, roll->next_column);
    ui_paint_pixels(cr, pane->pixels, box.x - oldest_x, box.y);
    ui_paint_pixels(cr, pane->pixels, box.x - oldest_x + box.width, box.y);
    for (int note = LOWEST_NOTE; note <= HIGHEST_NOTE; note += NOTES_IN_OCTAVE) {
        ui_path_box(cr,
                    (ui_rect){pane->rect.x, note_y(pane->rect, note) - 0.5, pane->rect.width, 1});
    }
    ui_use(cr, UI_TEXT, 0.08);
    cairo_fill(cr);
}

static void draw_axis(cairo_t *cr, ui_rect axis)
{
    const double key_height = axis.height / (HIGHEST_NOTE - LOWEST_NOTE);
    const ui_rect strips[] = {ui_cut_left(&axis, KEY_WIDTH), ui_cut_right(&axis, KEY_WIDTH)};
    ui_fill_boxes(cr, strips, COUNT_OF(strips), ui_blend(UI_LINE, UI_DIM_TEXT, 0.55));
    for (int note = LOWEST_NOTE; note <= HIGHEST_NOTE; note++) {
        const double y = note_y(axis, note);
        if (resynth_is_black_key(note)) {
            cairo_rectangle(cr, strips[0].x + KEY_WIDTH / 3.0, y - key_height / 2,
                            axis.width + 4 * KEY_WIDTH / 3.0, key_height);
            ui_use(cr, UI_WELL, 1);
            cairo_fill(cr);
        }
    }
    for (int note = LOWEST_NOTE; note <= HIGHEST_NOTE; note += NOTES_IN_OCTAVE) {
        ui_text(cr, ui_around((ui_point){ui_centre(axis).x, note_y(axis, note)}, axis.width, 14),
                (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT}, "C%d", note / NOTES_IN_OCTAVE - 1);
    }
}

static void draw_backdrop(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const resynth_roll *roll = &resynth_state_of(ui)->roll;
    const ui_rect in = roll->in.rect, out = roll->out.rect;
    ui_fill_rounded(cr, widget->rect, UI_CORNER, UI_WELL);
    draw_axis(cr, (ui_rect){ui_right(in), in.y, out.x - ui_right(in), in.height});
    ui_text(cr, (ui_rect){in.x, widget->rect.y, in.width, TITLE_HEIGHT},
            (ui_font){UI_NORMAL_TEXT, UI_BLUE, UI_LEFT, true}, "In");
    const ui_rect title = {out.x, widget->rect.y, out.width, TITLE_HEIGHT};
    ui_text(cr, title, (ui_font){UI_NORMAL_TEXT, ui->view->accent, UI_LEFT, true}, "Out");
    ui_text(cr, title, (ui_font){UI_SMALL_TEXT, UI_DIM_TEXT, UI_RIGHT},
            "Partials of the last %d seconds", ROLL_COLUMNS / DISPLAY_FRAMES_PER_SECOND);
}

void resynth_roll_add(ui_window *ui, ui_rect rect)
{
    static const ui_widget_type backdrop = {draw_backdrop}, pane = {draw_pane, .is_opaque = true};
    resynth_roll *roll = &resynth_state_of(ui)->roll;
    ui_add(ui, &backdrop, rect, UI_NO_CONTROL);
    ui_cut_top(&rect, TITLE_HEIGHT - 10);
    rect = ui_inset(rect, 10, 10);
    roll->in.rect = ui_cut_left(&rect, (rect.width - AXIS_WIDTH) / 2);
    roll->out.rect = ui_cut_right(&rect, roll->in.rect.width);
    ui_add(ui, &pane, roll->in.rect, UI_NO_CONTROL);
    ui_add(ui, &pane, roll->out.rect, UI_NO_CONTROL);
}

void resynth_roll_release(ui_window *ui)
{
    resynth_roll *roll = &resynth_state_of(ui)->roll;
    cairo_surface_destroy(roll->in.pixels);
    cairo_surface_destroy(roll->out.pixels);
    roll->in.pixels = roll->out.pixels = NULL;
}

static void append(ui_window *ui, roll_pane *pane, const resynth_display_partials *partials)
{
    const uint32_t column = resynth_state_of(ui)->roll.next_column;
    pane->history[column] = *partials;
    if (pane->pixels) {
        cairo_surface_flush(pane->pixels);
        write_column(pane, column, ui->zoom);
    }
    ui_damage(ui, pane->rect);
}

static bool is_visible(const resynth_display_partials *partials)
{
    return count_of(partials) > 0 && brightness_of(partials->at[0]) > 0;
}

void resynth_roll_frame_arriving(ui_window *ui, const display_frame *frame)
{
    resynth_roll *roll = &resynth_state_of(ui)->roll;
    const resynth_display_data *now = (const void *)frame->display;
    for (long step = resynth_steps_in(frame); step > 0; step--) {
        if (is_visible(&now->in) || is_visible(&now->out)) {
            roll->columns_to_clear = ROLL_COLUMNS;
        } else if (roll->columns_to_clear > 0) {
            roll->columns_to_clear--;
        } else {
            return;
        }
        append(ui, &roll->in, &now->in);
        append(ui, &roll->out, &now->out);
        roll->next_column = (roll->next_column + 1) % ROLL_COLUMNS;
    }
}

/// Lines that rise from the middle for the output, and hang from it for the input.
static void draw_spectrum(cairo_t *cr, ui_rect area, const resynth_display_partials *partials,
                          bool rising, ui_colour colour)
{
    for (uint32_t i = count_of(partials); i-- > 0;) {
        const double brightness = brightness_of(partials->at[i]);
        const double height = brightness * (area.height / 2 - 2);
        const double along =
            1 - note_y((ui_rect){.height = 1}, ui_note_of_hz((double)partials->at[i].hz));
        if (brightness > 0) {
            ui_fill_box(
                cr,
                (ui_rect){along * area.width, area.height / 2 - (rising ? height : -1), 1, height},
                ui_blend(UI_WELL, colour, 0.35 + 0.65 * brightness));
        }
    }
}

void resynth_roll_draw_inline(cairo_t *cr, ui_rect area, const float *values, const void *display)
{
    (void)values;
    const resynth_display_data *now = display;
    ui_fill_box(cr, (ui_rect){0, area.height / 2, area.width, 1}, UI_LINE);
    draw_spectrum(cr, area, &now->in, false, UI_BLUE);
    draw_spectrum(cr, area, &now->out, true, UI_VIOLET);
    ui_rect room = ui_inset(area, 3, 1);
    const ui_font font = {UI_SMALL_TEXT - 1, UI_DIM_TEXT, UI_RIGHT};
    ui_text(cr, ui_cut_top(&room, 12), font, "Out");
    ui_text(cr, ui_cut_bottom(&room, 12), font, "In");
}
