// The built VST3 bundle, in a small host of our own.
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"
#include "tests/unit/vst3/host.h"

#include <math.h>

enum {
    RATE = 48000,
    PROGRAM = 1000
};

#define CALL(object, function, ...) (*(object))->function(object, __VA_ARGS__)

static host_stream stream;

static audio noisy_tone(uint32_t frames)
{
    audio clip = audio_silence(2, frames, RATE);
    audio_add_noise(&clip, 0.05F, 1);
    audio_add_sine(&clip, 0.3F, 233);
    return clip;
}

/// Frees both rigs.
static void assert_sound_the_same(rig *one, rig *other, uint32_t frames)
{
    audio in = noisy_tone(frames);
    audio got = rig_render(one, &in, 700), wanted = rig_render(other, &in, 700);
    assert_at_most(audio_error_db(&got, &wanted, 0), -299);
    audio_free(&in);
    audio_free(&got);
    audio_free(&wanted);
    rig_free(one);
    rig_free(other);
}

static void every_preset_gives_the_samples_of_lv2(void **state)
{
    (void)state;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        const preset_list *presets = factory_presets(*plugin);
        for (uint32_t i = 0; i < presets->count; i += (*plugin)->channels == 1 ? 4 : 1) {
            rig *vst3 = rig_new_vst3((*plugin)->label, RATE);
            rig *lv2 = factory_rig_lv2((*plugin)->label, RATE);
            factory_apply(lv2, *plugin, &presets->at[i]);
            if ((*plugin)->channels == 1) {
                factory_apply(vst3, *plugin, &presets->at[i]);
            } else {
                host_add_point(vst3->plugin, PROGRAM, 0, i);
            }
            rig_set(lv2, "backend=1");
            rig_set(vst3, "backend=1");
            lv2->interface->run(lv2, 0);
            assert_sound_the_same(vst3, lv2, (uint32_t)*rig_control(lv2, "latency") + RATE / 8);
        }
    }
}

static void narrow(char *text, const int16_t *wide)
{
    do {
        *text++ = (char)*wide;
    } while (*wide++);
}

static void check_parameter(const vst3_host *host, const struct v3_param_info *info)
{
    const v3_param_id id = info->param_id;
    const port_info *port = &host->plugin->controls[id];
    char title[128];
    narrow(title, info->title);
    assert_string_equal(title, id == PLUGIN_ENABLED ? "Bypass" : port->name);
    assert_int_equal(!(info->flags & V3_PARAM_READ_ONLY), port->kind == PORT_CONTROL_IN);
    assert_int_equal(!(info->flags & V3_PARAM_IS_BYPASS), id != PLUGIN_ENABLED);

    const double initial = CALL(host->controller, get_parameter_normalised, id);
    assert_true(initial == info->default_normalised_value);
    const double plain =
        CALL(host->controller, normalised_parameter_to_plain, id, (double)(float)initial);
    assert_true(plain == (id == PLUGIN_ENABLED ? 0 : (double)port->initial));
    for (int step = 0; step <= 7 && port->kind == PORT_CONTROL_IN; step++) {
        v3_str_128 text, again;
        double typed = -1;
        CALL(host->controller, get_parameter_string_for_value, id, step / 7.0, text);
        assert_int_equal(CALL(host->controller, get_parameter_value_for_string, id, text, &typed),
                         0);
        CALL(host->controller, get_parameter_string_for_value, id, typed, again);
        char shown[128], shown_again[128];
        narrow(shown, text);
        narrow(shown_again, again);
        assert_string_equal(shown, shown_again);
    }
}

/// The order of the ports is held by public_names.txt, and so these IDs are too.
static void each_control_is_a_parameter_whose_id_is_its_place_in_the_table(void **state)
{
    (void)state;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        rig *vst3 = rig_new_vst3((*plugin)->label, RATE);
        const vst3_host *host = vst3->plugin;
        struct v3_param_info info;
        for (uint32_t i = 0; i < vst3->control_count; i++) {
            assert_int_equal(CALL(host->controller, get_parameter_info, (int32_t)i, &info), V3_OK);
            assert_int_equal(info.param_id, host_parameter(host, vst3->symbols[i]));
            check_parameter(host, &info);
        }
        CALL(host->controller, get_parameter_info, (int32_t)vst3->control_count, &info);
        assert_true(info.param_id == PROGRAM && info.flags & V3_PARAM_PROGRAM_CHANGE);
        assert_int_equal(CALL(host->component, get_bus_count, V3_AUDIO, V3_OUTPUT),
                         vst3->outputs / (*plugin)->channels);
        rig_free(vst3);
    }
}

/// One block with points in it sounds like blocks that are cut where the value changes.
static void automation_is_accurate_to_the_sample(void **state)
{
    (void)state;
    rig *vst3 = rig_new_vst3("resynth_stereo", RATE), *cut = rig_new("resynth_stereo", RATE);
    const v3_param_id gain = host_parameter(vst3->plugin, "gain");
    host_add_point(vst3->plugin, gain, 5000, 0); // A jump, as VST3 writes one
    host_add_point(vst3->plugin, gain, 5001, -12);
    host_add_point(vst3->plugin, gain, 6400, -12);
    host_add_point(vst3->plugin, gain, 6400 + 96 * 64, 12);
    host_add_point(vst3->plugin, PLUGIN_ENABLED, 17777, 1);
    audio in = noisy_tone(RATE / 2), wanted = noisy_tone(RATE / 2);
    audio got = rig_render(vst3, &in, in.frames);
    for (uint32_t frame = 0; frame < in.frames; frame++) {
        const int slope_steps = CLAMP(((int)frame - 6400) / 64, 0, 96);
        *rig_control(cut, "gain") = frame <= 5000 ? 0 : -12 + 0.25F * (float)slope_steps;
        *rig_control(cut, "enabled") = frame < 17777 ? 1 : 0;
        const audio one = audio_part(&wanted, frame, 1);
        rig_run(cut, &one, &one, 1);
    }
    assert_at_most(audio_error_db(&got, &wanted, 0), -130);
    audio_free(&in);
    audio_free(&got);
    audio_free(&wanted);
    rig_free(vst3);
    rig_free(cut);
}

static void a_new_latency_is_announced_and_known_before_the_next_block(void **state)
{
    (void)state;
    rig *vst3 = rig_new_vst3("bank_stereo", 44100), *own = rig_new("bank_stereo", 44100);
    vst3_host *host = vst3->plugin;
    CALL(host->controller, set_parameter_normalised, host_parameter(host, "gain"), 1);
    assert_int_equal(host->handler.restart_flags, 0);
    CALL(host->controller, set_parameter_normalised, host_parameter(host, "precision"), 0);
    assert_int_equal(host->handler.restart_flags, V3_RESTART_LATENCY_CHANGED);
    rig_set(own, "precision=0");
    own->interface->run(own, 0);
    assert_int_equal((*host->processor)->get_latency_samples(host->processor),
                     *rig_control(own, "latency"));
    rig_free(vst3);
    rig_free(own);
}

static void the_tail_covers_what_rings(void **state)
{
    (void)state;
    rig *vst3 = rig_new_vst3("resynth_mono", RATE);
    vst3_host *host = vst3->plugin;
    CALL(host->controller, set_parameter_normalised, host_parameter(host, "blur"), 0.25); // 4 s
    assert_between((*host->processor)->get_tail_samples(host->processor), 6 * RATE, 12 * RATE);
    CALL(host->controller, set_parameter_normalised, host_parameter(host, "freeze"), 1);
    assert_int_equal((*host->processor)->get_tail_samples(host->processor), UINT32_MAX);
    rig_free(vst3);
}

static void meters_reach_the_host_and_follow_its_transport(void **state)
{
    (void)state;
    rig *vst3 = rig_new_vst3("flacsize_stereo", RATE);
    audio clip = noisy_tone(RATE);
    rig_run(vst3, &clip, &clip, 4800);
    ((vst3_host *)vst3->plugin)->context.state = 0;
    rig_run(vst3, &clip, &clip, 4800);
    assert_between(*rig_control(vst3, "seconds"), 0.9, 1.1);
    audio_free(&clip);
    rig_free(vst3);
}

static void assert_chunk_has(const vst3_host *host, const char *line)
{
    host_stream_init(&stream, "");
    assert_int_equal(CALL(host->component, get_state, host_stream_of(&stream)), V3_OK);
    assert_non_null(strstr(stream.bytes, line));
}

static void a_saved_chunk_keeps_the_changes_made_to_a_preset(void **state)
{
    (void)state;
    rig *first = rig_new_vst3("resynth_stereo", RATE),
        *second = rig_new_vst3("resynth_stereo", 8000);
    vst3_host *saving = first->plugin, *loading = second->plugin;
    const double program = CALL(saving->controller, plain_parameter_to_normalised, PROGRAM, 1);
    CALL(saving->controller, set_parameter_normalised, PROGRAM, program);
    assert_int_equal(saving->handler.restart_flags, V3_RESTART_PARAM_VALUES_CHANGED);
    rig_set(first, "pitch=-3.21 window=0");
    first->interface->run(first, 0);
    assert_chunk_has(saving, "\nprogram=octave_down\n");

    assert_int_equal(CALL(loading->component, set_state, host_stream_of(&stream)), V3_OK);
    assert_int_equal(loading->handler.restart_flags, V3_RESTART_LATENCY_CHANGED);
    host_set_rate(loading, RATE);
    CALL(loading->controller, set_parameter_normalised, PROGRAM, program);
    host_add_point(loading, PROGRAM, 0, 1);
    assert_sound_the_same(first, second, RATE / 4);
}

static void a_chunk_has_the_latest_value_whether_it_was_edited_or_played(void **state)
{
    (void)state;
    rig *vst3 = rig_new_vst3("bank_mono", RATE);
    vst3_host *host = vst3->plugin;
    CALL(host->controller, set_parameter_normalised, host_parameter(host, "gain"), 0.25);
    assert_chunk_has(host, "\ngain=-12\n");
    rig_set(vst3, "gain=3");
    vst3->interface->run(vst3, 0);
    assert_chunk_has(host, "\ngain=3\n");
    rig_free(vst3);
}

static void a_damaged_chunk_changes_nothing_and_an_unknown_control_is_passed_over(void **state)
{
    (void)state;
    const char *const damaged[] = {"", "warpfx 1 00000099\npitch=5\n", "RIFF and more than a head",
                                   "warpfx 2 00000008\npitch=5\n", "warpfx 1 -0000001\npitch=5\n"};
    rig *vst3 = rig_new_vst3("resynth_mono", RATE), *own = rig_new("resynth_mono", RATE);
    const vst3_host *host = vst3->plugin;
    host_stream_init(&stream, "warpfx 1 00000037\nlater=1\npitch=7\ngain=nan\nmix=1e9\n\nno\n");
    assert_int_equal(CALL(host->component, set_state, host_stream_of(&stream)), V3_OK);
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        host_stream_init(&stream, damaged[i]);
        assert_int_equal(CALL(host->component, set_state, host_stream_of(&stream)), V3_FALSE);
    }
    rig_set(own, "pitch=7");
    assert_sound_the_same(vst3, own, RATE / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_preset_gives_the_samples_of_lv2),
        cmocka_unit_test(each_control_is_a_parameter_whose_id_is_its_place_in_the_table),
        cmocka_unit_test(automation_is_accurate_to_the_sample),
        cmocka_unit_test(a_new_latency_is_announced_and_known_before_the_next_block),
        cmocka_unit_test(the_tail_covers_what_rings),
        cmocka_unit_test(meters_reach_the_host_and_follow_its_transport),
        cmocka_unit_test(a_saved_chunk_keeps_the_changes_made_to_a_preset),
        cmocka_unit_test(a_chunk_has_the_latest_value_whether_it_was_edited_or_played),
        cmocka_unit_test(a_damaged_chunk_changes_nothing_and_an_unknown_control_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
