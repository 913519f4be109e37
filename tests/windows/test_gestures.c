// Each gesture with a real pointer and keyboard on an X server, and what it does to the ports.
#include "common/util.h"
#include "plugins/bank/display.h"
#include "plugins/bank/ports.h"
#include "tests/support/check.h"
#include "tests/support/rig_lv2.h"
#include "tests/windows/hand.h"

#define assert_port(self, symbol, value)                                                           \
    assert_between(*rig_control((self)->window->plugin, symbol), value, value)

enum {
    RED = 0xff7a7a,
    AMBER = 0xffb84d
};

static void host_sets(hand *self, const char *settings)
{
    rig_set(self->window->plugin, settings);
    stage_update(self->window);
}

/// Where a slider's dot is, at a part of the way from the middle to the top of the scale.
static ui_point dot_at(hand *self, const char *symbol, double share)
{
    const ui_rect column = hand_find(self, symbol);
    return (ui_point){ui_centre(column).x, ui_centre(column).y - share * (column.height / 2 - 8)};
}

static double half_scale(hand *self)
{
    return dot_at(self, "band_20", 0).y - dot_at(self, "band_20", 1).y;
}

static void a_click_on_the_graph_changes_nothing(void **state)
{
    hand *self = *state;
    host_sets(self, "band_1000=3.3 dynamics=2 threshold=-45");
    hand_click_at(self, dot_at(self, "band_1000", 0.9));
    hand_double_click_at(self, dot_at(self, "band_1000", 0.9));
    hand_drag(self, dot_at(self, "band_1000", 0.9), 3, -4); // An unsteady hand
    hand_drag(self, dot_at(self, "band_1000", 3.3 / 24), 1, 1);
    hand_click_at(self,
                  (ui_point){dot_at(self, "band_1000", 0).x + 16, dot_at(self, "band_1000", 0).y});
    assert_int_equal(self->window->writes, 0);
}

static void a_dot_moves_alone_and_from_where_it_was(void **state)
{
    hand *self = *state;
    host_sets(self, "band_1000=6");
    ui_point near = dot_at(self, "band_1000", 0.25);
    near.y += 8;
    hand_drag(self, near, 200, -half_scale(self) / 4);
    assert_port(self, "band_1000", 12);
    assert_int_equal(self->window->touches, 1);
    hand_double_click_at(self, dot_at(self, "band_1000", 0.5));
    assert_port(self, "band_1000", 0);
}

static void a_stroke_from_empty_space_draws_and_is_one_undo_step(void **state)
{
    hand *self = *state;
    const ui_point from = dot_at(self, "band_100", -0.5), to = dot_at(self, "band_1000", 0.5);
    hand_drag(self, from, to.x - from.x, to.y - from.y);
    assert_port(self, "band_80", 0);
    assert_port(self, "band_100", -12);
    assert_port(self, "band_1000", 12);
    assert_port(self, "band_1250", 0);
    hand_click(self, "Undo");
    assert_port(self, "band_100", 0);
    assert_port(self, "band_1000", 0);
    hand_click(self, "Redo");
    assert_port(self, "band_100", -12);
    hand_click(self, "Flat");
    assert_port(self, "band_100", 0);
}

static void the_threshold_line_is_dragged_and_tilted(void **state)
{
    hand *self = *state;
    host_sets(self, "dynamics=2 threshold=-30");
    const double per_db = half_scale(self) / 45;
    hand_drag(self, dot_at(self, "band_1000", 1.0 / 3), 50, 30 * per_db);
    assert_port(self, "threshold", -60);
    const ui_point left_handle = {ui_centre(desk_find_on_graph(self->twin, "tilt")->rect).x,
                                  dot_at(self, "band_1000", -1.0 / 3).y};
    hand_drag(self, left_handle, 0, -3 * 3.5 * per_db);
    assert_port(self, "tilt", -3);
    assert_int_equal(self->window->touches, 2);
}

static void a_relative_threshold_is_dragged_where_it_acts(void **state)
{
    hand *self = *state;
    host_sets(self, "dynamics=2 threshold=-10");
    hand_pick(self, "relative_to", BANK_LOUDNESS);
    assert_port(self, "relative_to", BANK_LOUDNESS);
    hand_play(self, 0.1F, 1000, 2);
    const bank_display_data *shown =
        (const void *)((const display_frame *)(rig_lv2_received(self->window->plugin) + 1))
            ->display;
    const double line_db = (double)shown->reference_db[BANK_THIRDS / 2] - 10;
    assert_between(line_db, -36, -28);
    hand_drag(self, dot_at(self, "band_630", 1 + line_db / 45), 0, -16 * half_scale(self) / 45);
    assert_port(self, "threshold", 6);
    hand_choose(self, "listen", 1);
    assert_port(self, "listen", 1);
}

static void a_zoomed_scale_moves_sliders_finely_and_hides_none(void **state)
{
    hand *self = *state;
    host_sets(self, "band_100=-10");
    hand_choose(self, "Scale", 3);
    assert_int_equal(self->window->writes, 0);
    hand_drag(self, dot_at(self, "band_1000", 0), 0, -half_scale(self) * 0.1);
    assert_port(self, "band_1000", 0.3F);
    hand_drag(self, dot_at(self, "band_100", -1), 0, -half_scale(self) / 3);
    assert_port(self, "band_100", -9);
    hand_drag(self, dot_at(self, "band_5000", 0.5), 0, -2 * half_scale(self));
    assert_port(self, "band_5000", 3);
}

static bool host_got_key(KeySym key)
{
    bool got = false;
    for (XEvent event; XCheckTypedEvent(stage_display(), KeyPress, &event);) {
        got |= XLookupKeysym(&event.xkey, 0) == key;
    }
    return got;
}

static void ctrl_z_is_ours_only_under_the_pointer(void **state)
{
    hand *self = *state;
    hand_drag(self, ui_centre(hand_find(self, "gain")), 0, -50);
    hand_move(self, (ui_point){2000, 1000});
    hand_chord(self, XK_Control_L, XK_z);
    assert_true(host_got_key(XK_z));
    assert_port(self, "gain", 12);

    hand_move(self, (ui_point){5, 5});
    hand_chord(self, XK_Control_L, XK_z);
    assert_false(host_got_key(XK_z));
    assert_port(self, "gain", 0);
    hand_key(self, XK_Shift_L, true);
    hand_chord(self, XK_Control_L, XK_z);
    hand_key(self, XK_Shift_L, false);
    assert_port(self, "gain", 12);
    hand_chord(self, XK_Control_L, XK_s);
    assert_true(host_got_key(XK_s));
}

static void automation_makes_no_undo_step_and_survives_one(void **state)
{
    hand *self = *state;
    hand_drag(self, ui_centre(hand_find(self, "gain")), 0, -50);
    host_sets(self, "band_500=5");
    host_sets(self, "band_500=7");
    hand_click(self, "Undo");
    assert_port(self, "gain", 0);
    hand_click(self, "Undo");
    assert_port(self, "band_500", 7);
}

static void a_and_b_are_compared_and_copied(void **state)
{
    hand *self = *state;
    host_sets(self, "gain=3");
    hand_click(self, "B");
    assert_port(self, "gain", 3);
    host_sets(self, "gain=-5 enabled=0");
    hand_click(self, "A");
    assert_port(self, "gain", 3);
    assert_port(self, "enabled", 0);
    hand_click(self, "Copy");
    hand_click(self, "B");
    assert_port(self, "gain", 3);
    hand_click(self, "Undo");
    assert_port(self, "gain", -5);
}

static void a_closed_window_remembers_its_sides_its_steps_and_its_scale(void **state)
{
    hand *self = *state;
    hand_play(self, 0, 0, 0.1);
    hand_drag(self, ui_centre(hand_find(self, "gain")), 0, -50);
    hand_click(self, "B");
    hand_drag(self, ui_centre(hand_find(self, "gain")), 0, 25);
    hand_choose(self, "Scale", 3);
    hand_reopen(self);
    hand_play(self, 0, 0, 0.1);
    assert_port(self, "gain", 6);
    hand_click(self, "A");
    assert_port(self, "gain", 12);
    hand_click(self, "Undo");
    assert_port(self, "gain", 0);
    hand_drag(self, dot_at(self, "band_1000", 0), 0, -half_scale(self));
    assert_port(self, "band_1000", 3);
}

static void a_preset_is_loaded_and_undone(void **state)
{
    hand *self = *state;
    const preset_list *presets = &self->twin->ui->presets;
    host_sets(self, "band_500=7");
    hand_pick(self, "Presets", (uint32_t)(presets_find(presets, "Air") - presets->at));
    assert_port(self, "band_500", 0);
    assert_port(self, "band_16000", 4.5);
    hand_chord(self, XK_Control_L, XK_z);
    assert_port(self, "band_500", 7);
    assert_port(self, "band_16000", 0);
}

static void a_held_key_or_button_solos_the_band_under_the_pointer(void **state)
{
    hand *self = *state;
    const double whole_db = hand_play(self, 0.1F, 300, 1);
    hand_move(self, dot_at(self, "band_4000", 0.5));
    hand_key(self, XK_s, true);
    assert_at_most(hand_play(self, 0.1F, 300, 0.5), whole_db - 60);
    hand_move(self, dot_at(self, "band_315", 0.5));
    assert_between(hand_play(self, 0.1F, 300, 0.5), whole_db - 1, whole_db);
    hand_move(self, dot_at(self, "band_4000", 0.5));
    hand_key(self, XK_s, false);
    assert_between(hand_play(self, 0.1F, 300, 0.5), whole_db - 0.01, whole_db + 0.01);
    assert_false(host_got_key(XK_s));

    hand_button(self, Button2, true);
    assert_at_most(hand_play(self, 0.1F, 300, 0.5), whole_db - 60);
    hand_button(self, Button2, false);
    assert_at_least(hand_play(self, 0.1F, 300, 0.5), whole_db - 0.01);
    assert_int_equal(self->window->writes, 0);
}

static void the_clip_mark_stays_until_it_is_clicked(void **state)
{
    hand *self = *state;
    const ui_rect meter = hand_find(self, "Output");
    const int x = (int)ui_right(meter) - 2, y = (int)ui_centre(meter).y;
    hand_play(self, 0.9F, 300, 0.5);
    stage_eventually(self->window, stage_pixel(self->window, x - 58, y - 3) == AMBER);
    assert_int_not_equal(stage_pixel(self->window, x, y), RED);
    host_sets(self, "gain=3");
    hand_play(self, 0.9F, 300, 1);
    hand_play(self, 0, 300, 1);
    stage_eventually(self->window, stage_pixel(self->window, x, y) == RED);
    hand_click(self, "Output");
    stage_eventually(self->window, stage_pixel(self->window, x, y) != RED);
}

static void the_footer_opens_on_the_back_end_and_the_timing(void **state)
{
    hand *self = *state;
    hand_choose(self, "control_timing", CONTROLS_AT_ONCE);
    assert_port(self, "control_timing", CONTROLS_AT_ONCE);
    hand_choose(self, "backend", BACKEND_AUTO);
    assert_port(self, "backend", BACKEND_AUTO);
}

static void the_keyboard_turns_a_scale_into_a_custom_one(void **state)
{
    hand *self = *state;
    hand_pick(self, "key", 7);
    hand_pick(self, "scale", 1);
    assert_port(self, "key", 7);
    assert_port(self, "scale", 1);
    hand_click(self, "note_b");
    assert_port(self, "scale", 9);
    assert_port(self, "note_b", 0);
    assert_port(self, "note_f", 0);
    assert_port(self, "note_f_sharp", 1);
    hand_click(self, "note_a_sharp");
    assert_port(self, "note_a_sharp", 1);
    hand_click(self, "Undo");
    hand_click(self, "Undo");
    assert_port(self, "scale", 1);
    assert_port(self, "note_f", 1);
}

static void each_page_reaches_its_controls(void **state)
{
    hand *self = *state;
    hand_drag(self, ui_centre(hand_find(self, "harmony_2_pan")), 0, -50);
    assert_port(self, "harmony_2_pan", 50);
    hand_click(self, "freeze");
    assert_port(self, "freeze", 1);
    hand_drag(self, ui_centre(hand_find(self, "snap")), 0, -100);
    assert_port(self, "snap", 50);
    assert_int_equal(self->window->touches, 3);
}

/// The plugin's own thread loads a curve, so it is heard a little later.
#define assert_gain_comes(self, hz, gain_db)                                                       \
    stage_eventually((self)->window, fabs(hand_play(self, 0.1F, hz, 0.2) + 23.01 - (gain_db)) < 1)

static void a_curve_is_loaded_cleared_and_brought_back(void **state)
{
    enum {
        BASS_ROW = 1,
        WRONG_ROW = 3
    };
    hand *self = *state;
    host_sets(self, "precision=3");
    assert_gain_comes(self, 105, 0);
    hand_pick(self, "Load a curve", BASS_ROW);
    assert_gain_comes(self, 105, 6);
    hand_click(self, "Clear");
    assert_gain_comes(self, 105, 0);
    hand_click(self, "Undo");
    assert_gain_comes(self, 105, 6);

    const ui_rect card = hand_find(self, "The curve was not loaded");
    const int x = (int)card.x, y = (int)ui_centre(card).y;
    hand_pick(self, "Load a curve", WRONG_ROW);
    stage_eventually(self->window,
                     (hand_play(self, 0, 0, 0.1), stage_pixel(self->window, x, y) == RED));
    hand_click(self, "The curve was not loaded");
    stage_eventually(self->window, stage_pixel(self->window, x, y) != RED);
    assert_gain_comes(self, 105, 6);
    hand_click(self, "Undo");
    assert_gain_comes(self, 105, 0);
}

static void learn(hand *self, double hum_hz)
{
    hand_click(self, "learn");
    assert_port(self, "learn", 1);
    hand_play(self, 0.1F, hum_hz, 1);
    hand_click(self, "learn");
    assert_gain_comes(self, hum_hz, -20);
}

static void a_second_lesson_is_undone(void **state)
{
    hand *self = *state;
    self->hiss = 0.002F;
    assert_gain_comes(self, 300, 0);
    learn(self, 300);
    learn(self, 900);
    assert_gain_comes(self, 300, 0);
    hand_click(self, "Undo");
    assert_gain_comes(self, 300, -20);
    hand_click(self, "Forget");
    assert_gain_comes(self, 300, 0);
}

static int open_denoise(void **state)
{
    *state = hand_new("denoise_mono", 1);
    return 0;
}

static int open_resynth(void **state)
{
    *state = hand_new("resynth_stereo", 1);
    return 0;
}

static int open_bank(void **state)
{
    *state = hand_new("bank_stereo", 1);
    return 0;
}

static int close_window(void **state)
{
    hand_free(*state);
    return 0;
}

#define test_with(plugin, test) cmocka_unit_test_setup_teardown(test, open_##plugin, close_window)

int main(void)
{
    stage_start_server();
    desk_make_home();
    const struct CMUnitTest tests[] = {
        test_with(bank, a_click_on_the_graph_changes_nothing),
        test_with(bank, a_dot_moves_alone_and_from_where_it_was),
        test_with(bank, a_stroke_from_empty_space_draws_and_is_one_undo_step),
        test_with(bank, the_threshold_line_is_dragged_and_tilted),
        test_with(bank, a_relative_threshold_is_dragged_where_it_acts),
        test_with(bank, a_zoomed_scale_moves_sliders_finely_and_hides_none),
        test_with(bank, ctrl_z_is_ours_only_under_the_pointer),
        test_with(bank, automation_makes_no_undo_step_and_survives_one),
        test_with(bank, a_and_b_are_compared_and_copied),
        test_with(bank, a_closed_window_remembers_its_sides_its_steps_and_its_scale),
        test_with(bank, a_preset_is_loaded_and_undone),
        test_with(bank, a_held_key_or_button_solos_the_band_under_the_pointer),
        test_with(bank, the_clip_mark_stays_until_it_is_clicked),
        test_with(bank, the_footer_opens_on_the_back_end_and_the_timing),
        test_with(bank, a_curve_is_loaded_cleared_and_brought_back),
        test_with(denoise, a_second_lesson_is_undone),
        test_with(resynth, the_keyboard_turns_a_scale_into_a_custom_one),
        test_with(resynth, each_page_reaches_its_controls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
