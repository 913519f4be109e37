// Undo, redo and presets, in every window.
#include "common/ui/history.h"
#include "common/ui/menu.h"
#include "common/ui/widgets.h"
#include "tests/support/check.h"
#include "tests/unit/ui/desk.h"

#include <string.h>

enum {
    GESTURES = 150
};

typedef struct {
    float at[PLUGIN_MAX_CONTROLS];
} sound;

/// As the host has it.
static sound sound_of(desk *self)
{
    sound now = {0};
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS; control++) {
        if (ui_is_sound_control(self->ui, control)) {
            now.at[control] = *rig_control(self->plugin, self->ui->controls[control]->symbol);
        }
    }
    return now;
}

static bool sounds_like(desk *self, const sound *wanted)
{
    const sound now = sound_of(self);
    bool is_same = true;
    for (uint32_t control = 0; control < PLUGIN_MAX_CONTROLS; control++) {
        is_same &= now.at[control] == wanted->at[control];
    }
    return is_same;
}

static void make_any_gesture(desk *self, uint64_t *seed)
{
    const ui_rect undo = desk_find(self, "Undo")->rect;
    const ui_pointer from = {{random_between(seed, 0, self->ui->bounds.width),
                              random_between(seed, ui_bottom(undo) + 1, self->ui->bounds.height)}};
    if (random_next(seed) % 3 == 0) {
        ui_input_wheel(self->ui, from, 1);
        ui_input_wheel(self->ui, from, 1);
    } else {
        desk_drag(self, from, random_between(seed, -200, 200), random_between(seed, -50, 50));
    }
    ui_input_key(self->ui, UI_KEY_ESCAPE);
    desk_wait(self, 1000);
}

static void undo_and_redo_retrace_any_gestures(void **state)
{
    (void)state;
    static sound steps[GESTURES + 1];
    uint64_t seed = 1;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        desk *self = desk_new((*plugin)->label, 1);
        uint32_t count = 0;
        steps[0] = sound_of(self);
        for (int i = 0; i < GESTURES && count < UI_UNDO_STEPS; i++) {
            make_any_gesture(self, &seed);
            if (!sounds_like(self, &steps[count])) {
                steps[++count] = sound_of(self);
            }
        }
        assert_at_least(count, 1);
        for (uint32_t step = count; step-- > 0;) {
            ui_input_key(self->ui, UI_KEY_UNDO);
            assert_true(sounds_like(self, &steps[step]));
        }
        assert_false(ui_can_undo(self->ui));
        for (uint32_t step = 1; step <= count; step++) {
            ui_input_key(self->ui, UI_KEY_REDO);
            assert_true(sounds_like(self, &steps[step]));
        }
        desk_free(self);
    }
}

static void the_oldest_steps_go_first_and_a_new_one_ends_redo(void **state)
{
    (void)state;
    desk *self = desk_new("bank_mono", 1);
    desk_set(self, "threshold", -120);
    for (int i = 0; i < UI_UNDO_STEPS + 5; i++) {
        ui_input_wheel(self->ui, desk_point_at(self, "threshold"), 1);
        desk_wait(self, 1000);
    }
    while (ui_can_undo(self->ui)) {
        ui_undo(self->ui);
    }
    assert_between(*rig_control(self->plugin, "threshold"), -115, -115);
    desk_drag(self, desk_point_at(self, "gain"), 0, 50);
    assert_false(ui_can_redo(self->ui));
    desk_free(self);
}

static void the_menu_loads_each_preset_and_then_marks_it(void **state)
{
    (void)state;
    static preset_list presets;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        desk *self = desk_new((*plugin)->label, 1);
        assert_true(presets_read(&presets, *plugin));
        for (uint32_t row = 0; row < presets.count; row++) {
            desk_pick(self, "Presets", presets.at[row].name.text);
            const sound now = sound_of(self);
            for (uint32_t control = 0; control < (*plugin)->control_count; control++) {
                assert_true(!ui_is_sound_control(self->ui, control) ||
                            now.at[control] == presets.at[row].values[control]);
            }
            desk_wait(self, 1000);
            desk_click(self, desk_point_at(self, "Presets"));
            assert_between(self->ui->popup.menu->marked, 0, row); // Two may be alike in mono
            assert_string_equal(self->ui->popup.menu->rows[row].remark, presets.at[row].comment);
            ui_input_key(self->ui, UI_KEY_ESCAPE);
        }
        desk_free(self);
    }
}

static void a_changed_preset_keeps_its_name_until_it_is_undone(void **state)
{
    (void)state;
    desk *self = desk_new("resynth_mono", 1);
    desk_pick(self, "Presets", "Natural Tune");
    assert_string_equal(ui_preset_title(self->ui).text, "Natural Tune");
    desk_pick(self, "scale", "Minor");
    assert_string_equal(ui_preset_title(self->ui).text, "Natural Tune, changed");
    ui_undo(self->ui);
    ui_undo(self->ui);
    assert_string_equal(ui_preset_title(self->ui).text, "Presets");
    desk_free(self);
}

static void a_double_click_in_a_menu_leaves_the_graph_under_it_alone(void **state)
{
    (void)state;
    desk *self = desk_new("bank_mono", 1);
    const ui_pointer dot = desk_point_at(self, "band_4000");
    desk_click(self, desk_point_at(self, "Presets"));
    desk_click(self, dot);
    const unsigned touches = self->touches;
    desk_click(self, dot);
    assert_int_equal(self->touches, touches);
    desk_free(self);
}

int main(void)
{
    desk_make_home();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(undo_and_redo_retrace_any_gestures),
        cmocka_unit_test(the_oldest_steps_go_first_and_a_new_one_ends_redo),
        cmocka_unit_test(the_menu_loads_each_preset_and_then_marks_it),
        cmocka_unit_test(a_changed_preset_keeps_its_name_until_it_is_undone),
        cmocka_unit_test(a_double_click_in_a_menu_leaves_the_graph_under_it_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
