#include "common/ui/widgets.h"
#include "common/util.h"
#include "plugins/resynth/ui/keyboard.h"
#include "plugins/resynth/ui/state.h"

enum {
    LEAD_SPAN_NOTES = 13,
    HARMONY_SPAN_NOTES = 34,
    FIRST_CENTRE_NOTE = 62,
    HIGHEST_NOTE = 127,
    PAUSE_FRAMES = 12,  // The gap that is left between phrases
    OUTSIDE_FRAMES = 4, // Of a steady pitch; a stray note or a creak does not move the view
    POINTS_PER_FRAME = 3,
    LEGEND_HEIGHT = 28,
    AXIS_WIDTH = 40,
    TUNER_WIDTH = 170,
    NEEDLE_CENTS = 50,
    IN_TUNE_CENTS = 10
};

_Static_assert(POINTS_PER_FRAME *CONTOUR_FRAMES <= UI_TRACE_MAX_POINTS, "a trace holds it");

static const double TARGET_OPACITY = 0.2;
static const double STEADY_NOTES = 0.4; // From one frame to the next
static const double SCROLL_SHARE = 0.3; // Of the way to the new centre, in each frame

/// A line in the picture: the offset of its note in resynth_display_notes.
#define SUNG offsetof(resynth_display_notes, sung_note)
#define TARGET offsetof(resynth_display_notes, target_note)
#define LEAD offsetof(resynth_display_notes, lead_note)
#define HARMONY(i) (offsetof(resynth_display_notes, harmony_notes) + (i) * sizeof(float))
#define HARMONY_COUNT (RESYNTH_HARMONIES + RESYNTH_KEY_VOICES)

/// NAN where there is none.
static double note_in(const resynth_display_notes *notes, size_t line)
{
    float note = 0;
    memcpy(&note, (const char *)notes + line, sizeof note);
    return note > 0 && note <= HIGHEST_NOTE ? (double)note : (double)NAN;
}

static double span_notes(const resynth_contour *self)
{
    return self->shows_harmonies ? HARMONY_SPAN_NOTES : LEAD_SPAN_NOTES;
}

static double centre_note(const resynth_contour *self)
{
    return self->centre_note > 0 ? self->centre_note : FIRST_CENTRE_NOTE;
}

static double note_y(const resynth_contour *self, double note)
{
    return ui_centre(self->plot).y -
           (note - centre_note(self)) * self->plot.height / span_notes(self);
}

static void follow_voice(resynth_contour *self, const resynth_display_notes *notes)
{
    double low = note_in(notes, SUNG), high = low;
    for (size_t i = 0; i < HARMONY_COUNT && self->shows_harmonies; i++) {
        low = fmin(low, note_in(notes, HARMONY(i)));
        high = fmax(high, note_in(notes, HARMONY(i)));
    }
    const double reach = span_notes(self) / 2 - 1, centre = self->wanted_centre_note;
    const bool is_outside = low < centre - reach || high > centre + reach;
    const double before = note_in(&self->history[CONTOUR_FRAMES - 2], SUNG);
    const bool is_steady = fabs(note_in(notes, SUNG) - before) < STEADY_NOTES;
    self->frames_outside = is_outside ? self->frames_outside + is_steady : 0;
    if (self->frames_outside >= OUTSIDE_FRAMES) {
        // It moves no further than it must, which keeps the rest of the phrase in sight.
        const double nearest = CLAMP(centre, high - reach + 1, low + reach - 1);
        const bool has_leapt = fabs(nearest - centre) > reach;
        self->wanted_centre_note = round(has_leapt ? (low + high) / 2 : nearest);
    }
    const double way = self->wanted_centre_note - self->centre_note;
    self->centre_note += self->centre_note > 0 && fabs(way) > 0.1 ? SCROLL_SHARE * way : way;
}

void resynth_contour_frame_arriving(ui_window *ui, const display_frame *frame)
{
    resynth_contour *self = &resynth_state_of(ui)->contour;
    const resynth_display_notes *notes = &((const resynth_display_data *)frame->display)->notes;
    for (long step = resynth_steps_in(frame); step > 0; step--) {
        if (!isnan(note_in(notes, SUNG))) {
            self->frames_to_rest = PAUSE_FRAMES;
        } else if (self->frames_to_rest > 0) {
            self->frames_to_rest--;
        } else {
            return;
        }
        memmove(self->history, self->history + 1, sizeof self->history - sizeof *notes);
        self->history[CONTOUR_FRAMES - 1] = *notes;
        follow_voice(self, notes);
        ui_damage(ui, self->plot);
    }
}

static uint64_t rows_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    const double centre = centre_note(&resynth_state_of(ui)->contour);
    return ui_hash(1 + resynth_scale_of(ui->values), &centre, sizeof centre);
}

/// Calls `draw` for each note in sight that has its bit in `notes`.
static void for_each_row(const ui_window *ui, cairo_t *cr, unsigned notes,
                         void (*draw)(const resynth_contour *self, cairo_t *cr, int note))
{
    const resynth_contour *self = &resynth_state_of(ui)->contour;
    const int lowest = (int)(centre_note(self) - span_notes(self) / 2);
    for (int note = MAX(lowest, 0); note <= lowest + span_notes(self) + 1; note++) {
        if (notes >> note % NOTES_IN_OCTAVE & 1) {
            draw(self, cr, note);
        }
    }
}

static void draw_row(const resynth_contour *self, cairo_t *cr, int note)
{
    const double top = note_y(self, note + 0.5), bottom = note_y(self, note - 0.5);
    ui_fill_box(cr, (ui_rect){self->plot.x, top + 0.5, self->plot.width, bottom - top - 1},
                ui_blend(UI_WELL, UI_PANEL, resynth_is_black_key(note) ? 0.55 : 0.9));
}

static void draw_rows(ui_window *ui, cairo_t *cr)
{
    ui_fill_box(cr, resynth_state_of(ui)->contour.plot, UI_WELL);
    for_each_row(ui, cr, resynth_scale_of(ui->values), draw_row);
}

static void draw_name(const resynth_contour *self, cairo_t *cr, int note)
{
    const ui_rect box = {ui_right(self->plot) + 6, note_y(self, note) - 6, AXIS_WIDTH - 6, 12};
    if (box.y >= self->plot.y && ui_bottom(box) <= ui_bottom(self->plot)) {
        ui_text(cr, box, (ui_font){UI_SMALL_TEXT - self->shows_harmonies, UI_DIM_TEXT, UI_LEFT},
                "%s", ui_note_text(note).text);
    }
}

/// The notes of a scale that can be named where two neighbours' names would touch.
static unsigned spaced_out(unsigned scale)
{
    static const unsigned by_rank[] = {0, 5, 2, 7, 9, 4, 11, 1, 3, 6, 8, 10}; // White keys first
    unsigned named = 0;
    for (size_t i = 0; i < COUNT_OF(by_rank); i++) {
        const unsigned note = by_rank[i], above = (note + 1) % NOTES_IN_OCTAVE;
        const unsigned below = (note + NOTES_IN_OCTAVE - 1) % NOTES_IN_OCTAVE;
        named |= named & (1U << above | 1U << below) ? 0 : scale & 1U << note;
    }
    return named;
}

static void draw_axis(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    (void)widget;
    const unsigned scale = resynth_scale_of(ui->values);
    const bool is_crowded = resynth_state_of(ui)->contour.shows_harmonies;
    for_each_row(ui, cr, is_crowded ? spaced_out(scale) : scale, draw_name);
}

static double frame_x(const resynth_contour *self, double frame)
{
    return self->plot.x + self->plot.width * frame / (CONTOUR_FRAMES - 1);
}

/// A Catmull-Rom spline from `b` to `c`. Frames alone would draw a vibrato as a zigzag.
static double interpolate(double a, double b, double c, double d, double t)
{
    a = fabs(a - b) < 1 ? a : b; // Neither a gap nor a leap bends it
    d = fabs(d - c) < 1 ? d : c;
    return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

static void stroke_line(const resynth_contour *self, const ui_canvas *canvas, size_t line,
                        double width, ui_colour colour)
{
    ui_trace trace;
    trace.count = 0;
    trace.line_width = width;
    const resynth_display_notes *at = self->history;
    for (int frame = 0; frame + 1 < CONTOUR_FRAMES; frame++) {
        const double b = note_in(&at[frame], line), c = note_in(&at[frame + 1], line);
        const bool is_joined = fabs(c - b) < LEAD_SPAN_NOTES / 2.0;
        if (!is_joined && (trace.count == 0 || isnan(trace.at[trace.count - 1].y))) {
            continue;
        }
        const double a = note_in(&at[MAX(frame - 1, 0)], line);
        const double d = note_in(&at[MIN(frame + 2, CONTOUR_FRAMES - 1)], line);
        for (int i = 0; i < POINTS_PER_FRAME; i++) {
            const double t = (double)i / POINTS_PER_FRAME;
            const double note = is_joined ? interpolate(a, b, c, d, t) : (double)NAN;
            trace.at[trace.count++] =
                (ui_point){frame_x(self, frame + t), note_y(self, i ? note : b)};
        }
    }
    ui_trace_stroke(&trace, canvas, colour);
}

static void add_targets(const resynth_contour *self, ui_alpha_rects *rects, double height)
{
    for (int first = 0, end = 1; first < CONTOUR_FRAMES; first = end++) {
        const double note = note_in(&self->history[first], TARGET);
        while (end < CONTOUR_FRAMES && note_in(&self->history[end], TARGET) == note) {
            end++;
        }
        if (!isnan(note)) {
            const double left = frame_x(self, first - 0.5), top = note_y(self, note) - height / 2;
            ui_alpha_rects_add(rects,
                               (ui_rect){left, top, frame_x(self, end - 0.5) - left, height});
        }
    }
}

static void draw_plot(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    resynth_contour *self = &resynth_state_of(ui)->contour;
    if (self->rows_fingerprint != widget->fingerprint) {
        self->rows_fingerprint = widget->fingerprint;
        ui_layer_clear(&self->rows);
    }
    const ui_image rows = ui_layer_image(&self->rows, ui, self->plot, draw_rows);
    ui_alpha_rects *rects = ui_alpha_rects_new(self->plot, ui->zoom);
    if (!rects) {
        return;
    }
    ui_canvas canvas = ui_canvas_begin(cr);
    ui_alpha_rects_use(rects, ui->view->accent, TARGET_OPACITY);
    add_targets(self, rects, self->plot.height / span_notes(self));
    ui_alpha_rects_use(rects, UI_TEXT, 0.35);
    add_targets(self, rects, 1);
    ui_alpha_rects_paint(rects, &canvas, rows);
    ui_alpha_rects_free(rects);
    for (size_t i = 0; i < HARMONY_COUNT && self->shows_harmonies; i++) {
        stroke_line(self, &canvas, HARMONY(i), 1.5, UI_GREEN);
    }
    stroke_line(self, &canvas, LEAD, 2.2, ui->view->accent);
    stroke_line(self, &canvas, SUNG, 1.5, UI_BLUE);
    ui_canvas_end(&canvas);
}

static void draw_backdrop(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const resynth_contour *self = &resynth_state_of(ui)->contour;
    ui_fill_rounded(cr, widget->rect, UI_CORNER, UI_WELL);
    ui_rect row = {self->plot.x, widget->rect.y, self->plot.width, LEGEND_HEIGHT};
    ui_fill_box(cr, ui_inset(ui_draw_legend(cr, &row, "Sung"), 0, 5), UI_BLUE);
    ui_fill_box(cr, ui_draw_legend(cr, &row, "Target"),
                ui_blend(UI_PANEL, ui->view->accent, TARGET_OPACITY));
    ui_fill_box(cr, ui_inset(ui_draw_legend(cr, &row, "Lead"), 0, 5), ui->view->accent);
    if (self->shows_harmonies) {
        ui_fill_box(cr, ui_inset(ui_draw_legend(cr, &row, "Harmonies"), 0, 5), UI_GREEN);
    }
}

static const resynth_display_notes *latest_notes(const ui_window *ui)
{
    return &resynth_state_of(ui)->contour.history[CONTOUR_FRAMES - 1];
}

/// NAN in a pause.
static double cents_off(const ui_window *ui)
{
    return round(100 * (note_in(latest_notes(ui), SUNG) - note_in(latest_notes(ui), TARGET)));
}

static uint64_t name_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    return isnan(cents_off(ui)) ? 0 : (uint64_t)lrint(note_in(latest_notes(ui), TARGET));
}

static void draw_note_name(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const bool has_note = !isnan(cents_off(ui));
    ui_text(cr, widget->rect, (ui_font){52, has_note ? UI_TEXT : UI_LINE, .bold = true}, "%s",
            has_note ? ui_note_text(note_in(latest_notes(ui), TARGET)).text : UI_MINUS);
}

static uint64_t needle_fingerprint(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    return isnan(cents_off(ui)) ? INT64_MAX : (uint64_t)lrint(cents_off(ui));
}

static void draw_needle(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const double cents = cents_off(ui);
    ui_rect room = widget->rect;
    ui_fill_box(cr, room, UI_WELL);
    const ui_rect words = ui_cut_bottom(&room, 26), scale = ui_inset(room, 3, 0);
    const double per_cent = scale.width / (2 * NEEDLE_CENTS);
    ui_fill_box(cr, ui_inset(scale, 0, 9), UI_PANEL);
    ui_fill_box(cr, ui_around(ui_centre(scale), 2 * IN_TUNE_CENTS * per_cent, scale.height - 18),
                ui_blend(UI_PANEL, UI_GREEN, 0.3));
    if (isnan(cents)) {
        ui_text(cr, words, (ui_font){UI_NORMAL_TEXT, UI_DIM_TEXT}, "No note");
        return;
    }
    const ui_colour colour = fabs(cents) <= IN_TUNE_CENTS ? UI_GREEN : UI_AMBER;
    const double x = ui_centre(scale).x + CLAMP(cents, -NEEDLE_CENTS, NEEDLE_CENTS) * per_cent;
    ui_fill_box(cr, ui_around((ui_point){x, ui_centre(scale).y}, 4, scale.height), colour);
    const ui_font font = {UI_NORMAL_TEXT, colour};
    if (fabs(cents) <= 1) {
        ui_text(cr, words, font, "In tune");
    } else {
        ui_text(cr, words, font, "%.0f cents %s", fabs(cents), cents < 0 ? "flat" : "sharp");
    }
}

void resynth_contour_add(ui_window *ui, ui_rect rect, bool shows_harmonies)
{
    static const ui_widget_type backdrop = {draw_backdrop};
    static const ui_widget_type plot = {draw_plot, .fingerprint = rows_fingerprint,
                                        .is_opaque = true};
    static const ui_widget_type axis = {draw_axis, .fingerprint = rows_fingerprint};
    static const ui_widget_type name = {draw_note_name, .fingerprint = name_fingerprint};
    static const ui_widget_type needle = {draw_needle, .fingerprint = needle_fingerprint,
                                          .is_opaque = true};
    resynth_contour *self = &resynth_state_of(ui)->contour;
    ui_add(ui, &backdrop, rect, UI_NO_CONTROL);
    ui_rect tuner = ui_around(ui_centre(ui_cut_right(&rect, TUNER_WIDTH)), TUNER_WIDTH - 30, 130);
    ui_add(ui, &name, ui_cut_top(&tuner, 74), UI_NO_CONTROL);
    ui_add(ui, &needle, tuner, UI_NO_CONTROL);
    ui_cut_top(&rect, LEGEND_HEIGHT);
    ui_cut_bottom(&rect, 10);
    ui_cut_left(&rect, 10);
    ui_add(ui, &axis, ui_cut_right(&rect, AXIS_WIDTH), UI_NO_CONTROL);
    ui_add(ui, &plot, rect, UI_NO_CONTROL);
    self->plot = rect;
    self->rows.is_opaque = true;
    self->shows_harmonies = shows_harmonies;
}
