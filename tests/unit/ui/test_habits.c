// What the mouse and the keyboard do to the host's ports.
#include "common/ui/frame.h"
#include "tests/support/check.h"
#include "tests/unit/ui/desk.h"

#include <string.h>

#define assert_port(self, symbol, value)                                                           \
    assert_between(*rig_control((self)->plugin, symbol), value, value)

static void every_window_has_its_plugins_ports_and_a_widget_for_each_input(void **state)
{
    (void)state;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        desk *self = desk_new((*plugin)->label, 1);
        const plugin_ports ports = plugin_list_ports(*plugin);
        const plugin_ports shown = plugin_list_ports(&self->ui->plugin);
        assert_int_equal(shown.count, ports.count);
        assert_int_equal(self->ui->view->display_bytes, (*plugin)->engine->display_bytes);
        for (uint32_t i = 0; i < ports.count; i++) {
            const port_info *port = ports.at[i].info;
            assert_ptr_equal(shown.at[i].info, port);
            assert_true(port->kind != PORT_CONTROL_IN || desk_find(self, port->symbol));
        }
        desk_free(self);
    }
}

static void a_drag_turns_a_knob_and_shift_makes_it_fine(void **state)
{
    (void)state;
    desk *self = desk_new("resynth_stereo", 1);
    ui_pointer knob = desk_point_at(self, "pitch");
    desk_drag(self, knob, 0, -50);
    assert_port(self, "pitch", 12);
    knob.fine = true;
    desk_drag(self, knob, 0, 50);
    assert_port(self, "pitch", 10.8F);
    assert_int_equal(self->touches, 2);
    assert_int_equal(self->held_count, 0);
    desk_free(self);
}

static void a_double_click_restores_the_default(void **state)
{
    (void)state;
    desk *self = desk_new("resynth_mono", 1);
    desk_set(self, "mix", 20);
    desk_click(self, desk_point_at(self, "mix"));
    desk_wait(self, 1000);
    desk_click(self, desk_point_at(self, "mix"));
    assert_port(self, "mix", 20);
    desk_wait(self, 200);
    desk_click(self, desk_point_at(self, "mix"));
    assert_port(self, "mix", 100);
    desk_free(self);
}

static void a_turn_of_the_wheel_is_one_touch(void **state)
{
    (void)state;
    desk *self = desk_new("bank_stereo", 1);
    for (int notch = 0; notch < 3; notch++) {
        ui_input_wheel(self->ui, desk_point_at(self, "band_1000"), -1);
        desk_wait(self, 100);
    }
    assert_port(self, "band_1000", -1.5);
    assert_int_equal(self->held_count, 1);
    desk_wait(self, 1000);
    assert_int_equal(self->held_count, 0);
    assert_int_equal(self->touches, 1);
    desk_free(self);
}

static void a_value_can_be_typed_corrected_or_abandoned(void **state)
{
    (void)state;
    desk *self = desk_new("bank_stereo", 1);
    ui_input_press_other(self->ui, desk_point_at(self, "threshold"));
    desk_type(self, "-41,5x\r");
    assert_true(self->ui->popup.refused);
    assert_port(self, "threshold", -30);
    desk_type(self, "\b\r");
    assert_port(self, "threshold", -41.5);
    ui_input_press_other(self->ui, desk_point_at(self, "threshold"));
    desk_type(self, "-7\x1b\r");
    assert_port(self, "threshold", -41.5);
    assert_int_equal(self->ui->popup.kind, UI_NO_POPUP);
    desk_free(self);
}

static void a_quick_stroke_sets_every_slider_that_it_crosses(void **state)
{
    (void)state;
    desk *self = desk_new("bank_mono", 1);
    desk_set(self, "band_100", -12);
    ui_pointer from = desk_point_at(self, "band_100");
    const ui_rect last = desk_find(self, "band_1000")->rect;
    const double to_top = last.y + 8 - from.at.y;
    desk_drag(self, from, ui_centre(last).x - from.at.x, to_top);
    assert_port(self, "band_80", 0);
    assert_port(self, "band_100", 0);
    assert_port(self, "band_125", 2.5);
    assert_port(self, "band_315", 12);
    assert_port(self, "band_1000", 24);
    assert_port(self, "band_1250", 0);
    assert_int_equal(self->touches, 11);

    from = desk_point_at(self, "band_315");
    from.at.y += to_top / 2;
    from.fine = true;
    desk_drag(self, from, 300, to_top / 2);
    assert_port(self, "band_315", 13.2F);
    assert_int_equal(self->touches, 12);

    desk_click(self, desk_point_at(self, "Flat"));
    assert_port(self, "band_315", 0);
    assert_port(self, "band_1000", 0);
    desk_free(self);
}

static void a_quick_click_on_reset_lasts_long_enough_to_be_heard(void **state)
{
    (void)state;
    desk *self = desk_new("flacsize_stereo", 1);
    desk_click(self, desk_point_at(self, "reset"));
    desk_wait(self, 200);
    assert_port(self, "reset", 1);
    desk_wait(self, 200);
    assert_port(self, "reset", 0);
    desk_free(self);
}

static void a_tooltip_comes_when_the_pointer_rests(void **state)
{
    (void)state;
    desk *self = desk_new("vocoder_stereo", 1);
    ui_input_move(self->ui, desk_point_at(self, "tilt"));
    desk_wait(self, 100);
    assert_int_equal(self->ui->popup.kind, UI_NO_POPUP);
    desk_wait(self, 1000);
    assert_int_equal(self->ui->popup.kind, UI_TOOLTIP);
    ui_input_leave(self->ui);
    assert_int_equal(self->ui->popup.kind, UI_NO_POPUP);
    desk_free(self);
}

static void tooltips_stay_off_the_graph_once_a_curve_is_drawn(void **state)
{
    (void)state;
    desk *self = desk_new("bank_mono", 1);
    for (int drawn = 0; drawn <= 1; drawn++) {
        ui_input_move(self->ui, desk_point_at(self, "band_1000"));
        desk_wait(self, 1000);
        assert_int_equal(self->ui->popup.kind, drawn ? UI_NO_POPUP : UI_TOOLTIP);
        desk_drag(self, desk_point_at(self, "band_100"), 50, 50);
    }
    desk_free(self);
}

static void the_footer_names_the_device_or_says_why_it_is_idle(void **state)
{
    (void)state;
    desk *self = desk_new("split_mono", 1);
    desk_set(self, "backend", BACKEND_CUDA);
    assert_false(ui_describe_engine(self->ui).is_warning);
    assert_string_equal(ui_describe_engine(self->ui).latency, "");
    desk_set(self, "latency", 480);
    strcpy(self->ui->frame->note, "no driver");
    assert_true(ui_describe_engine(self->ui).is_warning);
    assert_string_equal(ui_describe_engine(self->ui).line,
                        "Running on the CPU, not on CUDA: no driver");
    desk_set(self, "active_backend", BACKEND_CUDA);
    desk_set(self, "gpu_share", 0.97F);
    strcpy(self->ui->frame->note, "A card");
    assert_false(ui_describe_engine(self->ui).is_warning);
    assert_string_equal(ui_describe_engine(self->ui).details, "CUDA · GPU share 97% · A card");
    desk_free(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_window_has_its_plugins_ports_and_a_widget_for_each_input),
        cmocka_unit_test(a_drag_turns_a_knob_and_shift_makes_it_fine),
        cmocka_unit_test(a_double_click_restores_the_default),
        cmocka_unit_test(a_turn_of_the_wheel_is_one_touch),
        cmocka_unit_test(a_value_can_be_typed_corrected_or_abandoned),
        cmocka_unit_test(a_quick_stroke_sets_every_slider_that_it_crosses),
        cmocka_unit_test(a_quick_click_on_reset_lasts_long_enough_to_be_heard),
        cmocka_unit_test(a_tooltip_comes_when_the_pointer_rests),
        cmocka_unit_test(tooltips_stay_off_the_graph_once_a_curve_is_drawn),
        cmocka_unit_test(the_footer_names_the_device_or_says_why_it_is_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
