#include "plugins/resynth/ui/keyboard.h"

#include "common/ui/widgets.h"
#include "common/util.h"
#include "plugins/resynth/display.h"

enum {
    WHITE_KEYS = 7
};

static int note_of(const ui_widget *widget)
{
    return (int)widget->control - RESYNTH_FIRST_NOTE;
}

static bool is_in_scale(const ui_window *ui, int note)
{
    return resynth_scale_of(ui->values) >> note & 1;
}

static bool is_target(const ui_window *ui, int note)
{
    const resynth_display_data *display = ui->display;
    const float target = display ? display->notes.target_note : 0;
    return target > 0 && lrintf(MIN(target, 999)) % NOTES_IN_OCTAVE == note;
}

static uint64_t fingerprint(const ui_window *ui, const ui_widget *widget)
{
    return (unsigned)is_in_scale(ui, note_of(widget)) << 1 | is_target(ui, note_of(widget));
}

static void draw(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    const int note = note_of(widget);
    const bool is_black = resynth_is_black_key(note), is_in = is_in_scale(ui, note);
    const ui_colour white = ui_blend(UI_TEXT, UI_PANEL, is_in ? 0.06 : 0.62);
    ui_colour face = is_black ? (is_in ? UI_WELL : UI_RAISED) : white;
    face = is_target(ui, note) ? ui->view->accent : face;
    face = ui_blend(face, ui->view->accent, ui_is_hovered(ui, widget) ? 0.3 : 0);
    ui_fill_rounded(cr, widget->rect, 3, is_black ? UI_WELL : UI_PANEL);
    ui_rect key = ui_inset(widget->rect, is_black ? 1.5 : 0.5, is_black ? 1.5 : 0);
    ui_fill_rounded(cr, key, 2, face);
    if (is_in) {
        const ui_colour ink = is_black && !is_target(ui, note) ? UI_TEXT : UI_WELL;
        ui_text(cr, ui_cut_bottom(&key, 20), (ui_font){UI_SMALL_TEXT, ink, .bold = true}, "%s",
                ui->controls[RESYNTH_KEY]->choices[note]);
    }
}

static void press(ui_window *ui, const ui_widget *widget, ui_pointer pointer)
{
    (void)pointer;
    const uint32_t scale = resynth_scale_of(ui->values) ^ 1U << note_of(widget);
    for (uint32_t note = 0; note < NOTES_IN_OCTAVE; note++) {
        const float wanted = (float)(scale >> note & 1);
        if (wanted != ui->values[RESYNTH_FIRST_NOTE + note]) {
            ui_set(ui, RESYNTH_FIRST_NOTE + note, wanted);
        }
    }
    ui_set(ui, RESYNTH_SCALE, ui->controls[RESYNTH_SCALE]->maximum); // Custom
}

static ui_rect key_rect(ui_rect keys, int note)
{
    const double width = keys.width / WHITE_KEYS;
    const int whites_before = (note + 1 + (note > 4)) / 2;
    if (resynth_is_black_key(note)) {
        return (ui_rect){keys.x + (whites_before - 0.34) * width, keys.y, 0.68 * width,
                         0.48 * keys.height};
    }
    return (ui_rect){keys.x + whites_before * width, keys.y, width, keys.height};
}

void resynth_keyboard_add(ui_window *ui, ui_rect rect)
{
    static const ui_widget_type type = {
        draw, press, .help = "Click a key to add its note to the scale, or to take it out.",
        .fingerprint = fingerprint, .ignores_wheel = true};
    for (int black = 0; black <= 1; black++) {
        for (int note = 0; note < NOTES_IN_OCTAVE; note++) {
            if (resynth_is_black_key(note) == black) {
                ui_add(ui, &type, key_rect(ui_inset(rect, UI_GAP, 0), note),
                       (uint32_t)(RESYNTH_FIRST_NOTE + note));
            }
        }
    }
}
