// The window of Resynth: a page each for tuning, harmony and sound design, over the controls that
// all three need.
#include "common/ui/frame.h"
#include "common/ui/widgets.h"
#include "common/util.h"
#include "plugins/resynth/ui/keyboard.h"
#include "plugins/resynth/ui/state.h"

typedef enum {
    TUNING_PAGE,
    HARMONY_PAGE,
    DESIGN_PAGE,
    PAGE_COUNT
} page;

enum {
    TABS_HEIGHT = 28,
    TAB_WIDTH = 130
};

static const char *const page_names[] = {"Tuning", "Harmony", "Sound design", NULL};
static const char *const page_hints[] = {
    "Choose the song's key and scale, then turn up Snap. A slow Retune keeps the vibrato.",
    "Turn up a harmony's level. With Snap up, it keeps to the scale.",
    "Move, thin out or hold the partials that the sound is made of.",
};
static const port_info pages = {.name = "Page",
                                .comment =
                                    "All pages act at once. A dot marks each that is in use.",
                                .maximum = PAGE_COUNT - 1,
                                .choices = page_names};

#define HARMONY(number, control)                                                                   \
    (RESYNTH_FIRST_HARMONY + ((number)-1) * RESYNTH_HARMONY_STRIDE + RESYNTH_HARMONY_##control)

// clang-format off
#define HARMONY_PANEL(number)                                                                      \
    {"Harmony " #number, {{HARMONY(number, LEVEL), "Level"},                                       \
        {HARMONY(number, INTERVAL), "Interval"}, {HARMONY(number, PAN), "Pan"}}}

static const ui_panel tuning_panels[] = {
    {"Scale", {{RESYNTH_KEY, .width = 66}, {RESYNTH_SCALE, .width = 140},
        {RESYNTH_FIRST_NOTE, .width = 240, .add = resynth_keyboard_add}, {RESYNTH_TUNING}}},
    {"Correction", {{RESYNTH_SNAP}, {RESYNTH_RETUNE}, {RESYNTH_TUNE_LEAD}, {RESYNTH_MIDI}}},
};

static const ui_panel harmony_panels[] = {
    {"Lead", {{RESYNTH_LEAD_LEVEL, "Level"}, {RESYNTH_TUNE_LEAD}}},
    HARMONY_PANEL(1), HARMONY_PANEL(2), HARMONY_PANEL(3),
    {"Notes", {{RESYNTH_KEY, .width = 66}, {RESYNTH_SCALE, .width = 140}, {RESYNTH_SNAP},
        {RESYNTH_MIDI}}},
};

static const ui_panel design_panels[] = {
    {"Move", {{RESYNTH_FREQUENCY_SHIFT}, {RESYNTH_STRETCH}}},
    {"Thin out", {{RESYNTH_PARTIALS}, {RESYNTH_MAX_FREQUENCY}}},
    {"Hold", {{RESYNTH_FREEZE}, {RESYNTH_BLUR}}},
};

static const ui_panel common_panels[] = {
    {"Pitch", {{RESYNTH_PITCH}, {RESYNTH_FORMANT, .width = 76}, {RESYNTH_FORMANT_SHIFT, "Formant"}}},
    {"Unison", {{RESYNTH_VOICES}, {RESYNTH_DETUNE}, {RESYNTH_SPREAD}, {RESYNTH_HUMANISE}}},
    {"Output", {{RESYNTH_WINDOW, .width = 70}, {RESYNTH_ALIGN_DRY}, {RESYNTH_MIX}, {RESYNTH_GAIN}}},
};
// clang-format on

static bool is_changed(const ui_window *ui, uint32_t control)
{
    return ui->values[control] != ui->controls[control]->initial;
}

/// A bit for each page that now acts on the sound.
static uint64_t pages_in_use(const ui_window *ui, const ui_widget *widget)
{
    (void)widget;
    const float midi = ui->values[RESYNTH_MIDI];
    const bool tunes = is_changed(ui, RESYNTH_SNAP) || midi == RESYNTH_MIDI_TUNE;
    bool harmonises = is_changed(ui, RESYNTH_LEAD_LEVEL) || midi == RESYNTH_MIDI_HARMONISE;
    for (uint32_t number = 1; number <= RESYNTH_HARMONIES; number++) {
        harmonises |= is_changed(ui, HARMONY(number, LEVEL));
    }
    bool designs = false;
    for (size_t i = 0; i < COUNT_OF(design_panels); i++) {
        for (const ui_cell *cell = design_panels[i].cells; cell->control; cell++) {
            designs |= is_changed(ui, cell->control);
        }
    }
    return (unsigned)tunes << TUNING_PAGE | (unsigned)harmonises << HARMONY_PAGE |
           (unsigned)designs << DESIGN_PAGE;
}

static void draw_dots(ui_window *ui, const ui_widget *widget, cairo_t *cr)
{
    for (unsigned i = 0; i < PAGE_COUNT; i++) {
        const ui_point dot = {widget->rect.x + (i + 1) * TAB_WIDTH - 13, ui_centre(widget->rect).y};
        if (widget->fingerprint >> i & 1) {
            ui_fill_disc(cr, dot, 3,
                         i == (unsigned)ui->values[UI_PAGE] ? UI_WELL : ui->view->accent);
        }
    }
}

static void add_tabs(ui_window *ui, ui_rect row)
{
    static const ui_widget_type dots = {draw_dots, .fingerprint = pages_in_use};
    const ui_rect tabs =
        ui_add(ui, &ui_tabs, ui_cut_left(&row, PAGE_COUNT * TAB_WIDTH), UI_PAGE)->rect;
    ui_add(ui, &dots, tabs, UI_NO_CONTROL);
    ui_add(ui, &ui_caption, ui_inset(row, 4, 0), UI_NO_CONTROL)->label =
        page_hints[(size_t)ui->values[UI_PAGE]];
}

static void lay_out(ui_window *ui)
{
    resynth_view_state *state = ui->state;
    const page shown = (page)ui->values[UI_PAGE];
    ui_rect area = ui_add_frame(ui);
    add_tabs(ui, ui_cut_top(&area, TABS_HEIGHT));
    ui_cut_top(&area, UI_GAP);
    ui_add_panels(ui, ui_cut_panel_row(&area), common_panels, COUNT_OF(common_panels));
    const ui_rect row = ui_cut_panel_row(&area);
    state->contour.plot = state->roll.in.rect = state->roll.out.rect = (ui_rect){0};
    if (shown == TUNING_PAGE) {
        ui_add_panels(ui, row, tuning_panels, COUNT_OF(tuning_panels));
        resynth_contour_add(ui, area, false);
    } else if (shown == HARMONY_PAGE) {
        ui_add_panels(ui, row, harmony_panels, COUNT_OF(harmony_panels));
        resynth_contour_add(ui, area, true);
    } else {
        ui_add_panels(ui, row, design_panels, COUNT_OF(design_panels));
        resynth_roll_add(ui, area);
    }
}

static void release(ui_window *ui)
{
    resynth_roll_release(ui);
    ui_layer_clear(&resynth_state_of(ui)->contour.rows);
}

static void frame_arriving(ui_window *ui, const display_frame *frame)
{
    resynth_roll_frame_arriving(ui, frame);
    resynth_contour_frame_arriving(ui, frame);
}

static bool has_no_effect(const float *values, uint32_t control)
{
    if (control >= RESYNTH_FIRST_HARMONY && control < RESYNTH_VOICES) {
        const uint32_t level = control -
                               (control - RESYNTH_FIRST_HARMONY) % RESYNTH_HARMONY_STRIDE +
                               RESYNTH_HARMONY_LEVEL;
        return control != level && values[level] <= RESYNTH_MUTED_DB;
    }
    switch (control) {
    case RESYNTH_DETUNE:
        return values[RESYNTH_VOICES] <= 1 && values[RESYNTH_HUMANISE] <= 0;
    case RESYNTH_SPREAD:
        return values[RESYNTH_VOICES] <= 1;
    case RESYNTH_KEY:
        return values[RESYNTH_SCALE] == 0 ||
               values[RESYNTH_SCALE] == resynth_controls[RESYNTH_SCALE].maximum;
    case RESYNTH_RETUNE:
    case RESYNTH_TUNE_LEAD:
    case RESYNTH_TUNING:
        return values[RESYNTH_SNAP] <= 0 && values[RESYNTH_MIDI] == RESYNTH_MIDI_OFF;
    default:
        return false;
    }
}

static const char *name_value(uint32_t control, float value)
{
    if (control == RESYNTH_PARTIALS || control == RESYNTH_MAX_FREQUENCY) {
        return value >= resynth_controls[control].maximum ? "All" : NULL;
    }
    if (control == RESYNTH_RETUNE) {
        return value <= 0 ? "Instant" : NULL;
    }
    const bool is_level = control == RESYNTH_LEAD_LEVEL || control == HARMONY(1, LEVEL) ||
                          control == HARMONY(2, LEVEL) || control == HARMONY(3, LEVEL);
    return is_level && value <= RESYNTH_MUTED_DB ? "Off" : NULL;
}

const ui_view resynth_view = {
    .title = "Resynth",
    .accent = UI_VIOLET,
    .width = 1160,
    .height = 660,
    .controls = resynth_controls,
    .control_count = RESYNTH_CONTROL_COUNT,
    .pages = &pages,
    .display_bytes = sizeof(resynth_display_data),
    .state_bytes = sizeof(resynth_view_state),
    .layout = lay_out,
    .release = release,
    .frame_arriving = frame_arriving,
    .has_no_effect = has_no_effect,
    .name_value = name_value,
    .draw_inline = resynth_roll_draw_inline,
};
