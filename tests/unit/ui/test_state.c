// Curves and noise profiles in the windows: loading, learning, undo, and A and B.
#include "common/ui/history.h"
#include "common/ui/menu.h"
#include "common/util.h"
#include "plugins/denoise/ui/guide.h"
#include "tests/support/check.h"
#include "tests/unit/ui/desk.h"

enum {
    RATE = 48000
};

static void play_noise(desk *self, float peak, double seconds)
{
    audio in = audio_silence(1, (uint32_t)(seconds * RATE), RATE);
    audio_add_noise(&in, peak, 1);
    desk_play(self, &in);
    audio_free(&in);
}

/// The name of the curve that the plugin has.
static const char *curve_of(desk *self)
{
    play_noise(self, 0, 0.01);
    return self->ui->frame->state.name;
}

static void click(desk *self, const char *name)
{
    desk_wait(self, 1000);
    desk_click(self, desk_point_at(self, name));
}

static void load(desk *self, const char *name)
{
    curve_of(self);
    desk_pick(self, "Load a curve", name);
    curve_of(self);
}

static void curves_and_controls_are_undone_in_turn(void **state)
{
    desk *self = *state;
    load(self, "bass.txt");
    desk_drag(self, desk_point_at(self, "gain"), 0, -50);
    load(self, "treble.txt");
    desk_pick(self, "Presets", "Air");
    assert_string_equal(curve_of(self), "treble.txt");
    click(self, "Clear");
    static const char *const before[] = {"treble.txt", "treble.txt", "bass.txt", "bass.txt", ""};
    for (size_t step = 0; step < COUNT_OF(before); step++) {
        ui_undo(self->ui);
        assert_string_equal(curve_of(self), before[step]);
    }
    assert_false(ui_can_undo(self->ui));
    for (int step = 0; step < 3; step++) { // Quicker than the plugin answers
        ui_redo(self->ui);
    }
    assert_string_equal(curve_of(self), "treble.txt");
    assert_true(ui_can_redo(self->ui));
}

static void a_and_b_have_a_curve_each(void **state)
{
    desk *self = *state;
    load(self, "bass.txt");
    click(self, "B");
    load(self, "treble.txt");
    click(self, "A");
    assert_string_equal(curve_of(self), "bass.txt");
    click(self, "Copy");
    click(self, "B");
    assert_string_equal(curve_of(self), "bass.txt");
    ui_undo(self->ui);
    assert_string_equal(curve_of(self), "treble.txt");
}

static void a_wrong_file_and_the_hosts_state_make_no_undo_step(void **state)
{
    desk *self = *state;
    load(self, "wrong.txt");
    assert_non_null(strstr(self->ui->frame->state.text, "line 2"));
    static const char text[] = "Preamp: -3 dB\n";
    state_store_restore(instance_state(self->plugin->plugin),
                        &(saved_state){{text, strlen(text), 1}, "saved.txt"});
    assert_string_equal(curve_of(self), "saved.txt");
    assert_false(ui_can_undo(self->ui));
}

static void a_side_that_was_left_before_any_frame_keeps_the_curve(void **state)
{
    desk *self = *state;
    click(self, "B");
    load(self, "bass.txt");
    click(self, "A");
    assert_string_equal(curve_of(self), "bass.txt");
}

#define assert_heading(self, wanted)                                                               \
    assert_string_equal(denoise_guide_text((self)->ui).heading.text, wanted)

static void denoise_says_what_to_do_until_it_has_learnt(void **state)
{
    desk *self = *state;
    play_noise(self, 0.01F, 0.2);
    assert_heading(self, "Nothing is removed yet");
    const ui_pointer learn = desk_point_at(self, "learn");
    ui_input_press(self->ui, learn, self->ui->now_ms);
    assert_heading(self, "Waiting for sound");
    play_noise(self, 0.01F, 2.1);
    desk_wait(self, 2000);
    assert_heading(self, "Learning the noise: 2.0 s");
    ui_input_release(self->ui, learn);
    play_noise(self, 0.01F, 0.2);
    assert_non_null(strstr(denoise_guide_text(self->ui).heading.text, "Removing noise at"));
    ui_undo(self->ui);
    play_noise(self, 0.01F, 0.2);
    assert_heading(self, "Nothing is removed yet");
}

static int open_bank(void **state)
{
    *state = desk_new("bank_mono", 1);
    return 0;
}

static int open_denoise(void **state)
{
    *state = desk_new("denoise_mono", 1);
    return 0;
}

static int close_window(void **state)
{
    desk_free(*state);
    return 0;
}

#define test_with(plugin, test) cmocka_unit_test_setup_teardown(test, open_##plugin, close_window)

int main(void)
{
    desk_make_home();
    const struct CMUnitTest tests[] = {
        test_with(bank, curves_and_controls_are_undone_in_turn),
        test_with(bank, a_and_b_have_a_curve_each),
        test_with(bank, a_wrong_file_and_the_hosts_state_make_no_undo_step),
        test_with(bank, a_side_that_was_left_before_any_frame_keeps_the_curve),
        test_with(denoise, denoise_says_what_to_do_until_it_has_learnt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
