#include "plugins/resynth/ui/keyboard.h"

#include "common/ui/widgets.h"
#include "plugins/resynth/ports.h"
#include "plugins/resynth/ui/notes.h"

#define SCALE_NOTES(name, notes) notes,

enum {
    WHITE_KEYS = 7
};

static ui_rect key_rect(const ui_widget *widget, int note)
{
    ui_rect room = ui_inset(widget->rect, 4, 0);
    ui_cut_top(&room, UI_LABEL_HEIGHT + 2);
    const double width = room.width / WHITE_KEYS;
    const int whites_before = (note + 1 + (note > 4)) / 2;
    if (note_is_black(note)) {
        return (ui_rect){room.x + (whites_before - 0.34) * width, room.y, 0.68 * width,
                         0.58 * room.height};
    }
    return (ui_rect){room.x + whites_before * width + 0.5, room.y, width - 1, room.height};
}

static void draw_key(const ui_window *ui, const ui_widget *widget, cairo_t *cr, int note)
{
    static const unsigned scales[] = {RESYNTH_EACH_SCALE(SCALE_NOTES)};
    const int degree = (note + NOTES_IN_OCTAVE - (int)ui->values[RESYNTH_KEY]) % NOTES_IN_OCTAVE;
    const ui_rect key = key_rect(widget, note);
    const ui_colour white = ui_blend(UI_TEXT, UI_PANEL, widget->dimmed ? 0.55 : 0.06);
    const bool is_dark = note_is_black(note) && degree != 0;
    const ui_colour plain = is_dark ? UI_WELL : white;
    const ui_colour tonic = ui_blend(ui->view->accent, UI_PANEL, widget->dimmed ? 0.35 : 0);
    if (note_is_black(note)) {
        ui_fill_rounded(cr, key, 2, UI_WELL);
    }
    ui_fill_rounded(cr, note_is_black(note) ? ui_inset(key, 1, 1) : key, 2,
                    degree == 0 ? tonic : plain);
    const ui_point mark = {ui_centre(key).x, ui_bottom(key) - 9};
    if (degree == 0) {
        ui_text(cr, ui_around(mark, key.width, 14), (ui_font){UI_SMALL_TEXT, UI_WELL, .bold = true},
                "%s", ui_info(ui, widget)->choices[note]);
    } else if (scales[(int)ui->values[RESYNTH_SCALE]] >> degree & 1) {
        ui_fill_disc(cr, mark, 3, is_dark ? white : UI_WELL);
    }
}

static void draw(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    ui_draw_label(widget, cr);
    for (int black = 0; black <= 1; black++) {
        for (int note = 0; note < NOTES_IN_OCTAVE; note++) {
            if (note_is_black(note) == black) {
                draw_key(ui, widget, cr, note);
            }
        }
    }
}

static void press(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    int pressed = -1;
    for (int note = 0; note < NOTES_IN_OCTAVE; note++) {
        if (ui_contains(key_rect(widget, note), pointer.at) &&
            (pressed < 0 || note_is_black(note))) {
            pressed = note;
        }
    }
    if (pressed >= 0) {
        ui_set(ui, RESYNTH_KEY, (float)pressed);
    }
}

const ui_widget_type resynth_keyboard = {
    draw, press, .help = "Click a key to start the scale there. Dots mark its other notes."};
