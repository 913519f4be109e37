// The window of Resynth.
#include "common/ui/frame.h"
#include "common/ui/widgets.h"
#include "common/util.h"
#include "plugins/resynth/ports.h"
#include "plugins/resynth/ui/keyboard.h"
#include "plugins/resynth/ui/roll.h"

#define HARMONY(number, control)                                                                   \
    (RESYNTH_FIRST_HARMONY + ((number)-1) * RESYNTH_HARMONY_STRIDE + RESYNTH_HARMONY_##control)

#define HARMONY_PANEL(number)                                                                      \
    {                                                                                              \
        "Harmony " #number,                                                                        \
        {                                                                                          \
            {HARMONY(number, LEVEL), "Level"}, {HARMONY(number, INTERVAL), "Interval"},            \
            {                                                                                      \
                HARMONY(number, PAN), "Pan"                                                        \
            }                                                                                      \
        }                                                                                          \
    }

static void lay_out(ui_window *ui)
{
    static const ui_panel upper[] = {
        {"Pitch",
         {{RESYNTH_PITCH},
          {RESYNTH_FREQUENCY_SHIFT, "Shift"},
          {RESYNTH_STRETCH},
          {RESYNTH_FORMANT, .width = 88},
          {RESYNTH_FORMANT_SHIFT, "Formant"}}},
        {"Scale",
         {{RESYNTH_SNAP},
          {RESYNTH_KEY, NULL, &resynth_keyboard, 160},
          {RESYNTH_SCALE, .width = 140},
          {RESYNTH_TUNING}}},
        {"Spectrum",
         {{RESYNTH_FREEZE},
          {RESYNTH_BLUR},
          {RESYNTH_PARTIALS},
          {RESYNTH_MAX_FREQUENCY, "Highest"}}},
    };
    static const ui_panel lower[] = {
        {"Voices", {{RESYNTH_VOICES, "Unison"}, {RESYNTH_DETUNE}, {RESYNTH_SPREAD}}},
        HARMONY_PANEL(1),
        HARMONY_PANEL(2),
        HARMONY_PANEL(3),
        {"Output", {{RESYNTH_WINDOW, .width = 80}, {RESYNTH_MIX}, {RESYNTH_GAIN}}},
    };
    ui_rect area = ui_add_frame(ui);
    ui_add_panels(ui, ui_cut_bottom(&area, UI_PANEL_HEIGHT), lower, COUNT_OF(lower));
    ui_cut_bottom(&area, UI_GAP);
    ui_add_panels(ui, ui_cut_bottom(&area, UI_PANEL_HEIGHT), upper, COUNT_OF(upper));
    ui_cut_bottom(&area, UI_GAP);
    resynth_roll_add(ui, area);
}

static void control_changed(ui_window *ui, uint32_t control)
{
    if (control == RESYNTH_SCALE) {
        ui_damage_control(ui, RESYNTH_KEY);
    }
}

static bool has_no_effect(const float *values, uint32_t control)
{
    if (control >= RESYNTH_FIRST_HARMONY && control < RESYNTH_VOICES) {
        const uint32_t level = control -
                               (control - RESYNTH_FIRST_HARMONY) % RESYNTH_HARMONY_STRIDE +
                               RESYNTH_HARMONY_LEVEL;
        return control != level && values[level] <= RESYNTH_MUTED_DB;
    }
    if (control == RESYNTH_DETUNE || control == RESYNTH_SPREAD) {
        return values[RESYNTH_VOICES] <= 1;
    }
    return control >= RESYNTH_KEY && control <= RESYNTH_TUNING && values[RESYNTH_SNAP] <= 0;
}

static const char *name_value(uint32_t control, float value)
{
    if (control == RESYNTH_PARTIALS || control == RESYNTH_MAX_FREQUENCY) {
        return value >= resynth_controls[control].maximum ? "All" : NULL;
    }
    const bool is_level = control == HARMONY(1, LEVEL) || control == HARMONY(2, LEVEL) ||
                          control == HARMONY(3, LEVEL);
    return is_level && value <= RESYNTH_MUTED_DB ? "Off" : NULL;
}

const ui_view resynth_view = {
    .title = "Resynth",
    .accent = UI_VIOLET,
    .width = 1040,
    .height = 620,
    .controls = resynth_controls,
    .control_count = RESYNTH_CONTROL_COUNT,
    .display_bytes = sizeof(resynth_display),
    .state_bytes = sizeof(resynth_roll),
    .layout = lay_out,
    .release = resynth_roll_release,
    .control_changed = control_changed,
    .frame_arriving = resynth_roll_frame_arriving,
    .has_no_effect = has_no_effect,
    .name_value = name_value,
    .draw_inline = resynth_roll_draw_inline,
};
