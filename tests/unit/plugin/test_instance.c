// The shared instance, around a toy engine: a gain on the dry signal, with a choice of latency.
#include "common/plugin/instance.h"
#include "tests/support/log.h"
#include "tests/support/rig.h"
#include "tests/support/targets.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    TOY_GAIN = PLUGIN_FIRST_CONTROL,
    TOY_DELAY,
    TOY_CONTROL_COUNT,
    RATE = 48000
};

static const port_info toy_controls[] = {
    PLUGIN_STANDARD_CONTROLS(3000),
    [TOY_GAIN] = {"gain", .minimum = -2, .maximum = 2, .initial = 1},
    [TOY_DELAY] = {"delay", .flags = PORT_INTEGER | PORT_SETS_LATENCY, .maximum = 3000,
                   .initial = 100, .longest_at = 3000},
};

static void *create(const plugin_class *plugin, double rate)
{
    (void)plugin, (void)rate;
    return malloc(sizeof(float));
}

static void configure(void *gain, const float *controls)
{
    *(float *)gain = controls[TOY_GAIN];
}

static uint32_t reset(void *gain, const float *controls, control_timing timing)
{
    (void)timing;
    configure(gain, controls);
    return (uint32_t)controls[TOY_DELAY];
}

static void process(void *gain, const plugin_block *block)
{
    assert_in_range(block->frames, 1, PLUGIN_MAX_BLOCK);
    for (size_t c = 0; c < 2; c++) {
        for (uint32_t i = 0; i < block->frames; i++) {
            block->out[c][i] = *(float *)gain * block->dry[c][i];
        }
    }
}

static backend_status report(void *gain, float *controls)
{
    controls[TOY_GAIN] = *(float *)gain;
    return (backend_status){BACKEND_CPU, 0, ""};
}

static const plugin_engine toy_engine = {create, free, reset, configure, process, report};
static const plugin_class toy = {"toy", .channels = 2, .controls = toy_controls,
                                 .control_count = TOY_CONTROL_COUNT, .engine = &toy_engine};

static audio tone(void)
{
    audio clip = audio_silence(2, RATE / 2, RATE);
    audio_add_sine(&clip, 0.5F, 200);
    return clip;
}

static void the_dry_signal_is_the_input_delayed_by_any_latency(void **state)
{
    (void)state;
    const uint32_t delays[] = {0, 1, 1023, 1024, 1025, 3000};
    audio in = audio_silence(2, RATE / 2, RATE);
    audio_add_noise(&in, 1, 1);
    rig *plugin = rig_new_of(&toy, RATE);
    for (size_t i = 0; i < COUNT_OF(delays); i++) {
        *rig_control(plugin, "delay") = (float)delays[i];
        rig_activate(plugin);
        audio out = rig_render(plugin, &in, 777 * (uint32_t)i + 1);
        assert_true(*rig_control(plugin, "latency") == (float)delays[i]);
        assert_at_most(audio_error_db(&out, &in, delays[i]), -299);
        audio_free(&out);
    }
    rig_free(plugin);
    audio_free(&in);
}

/// Plays a tone, with a change in the middle. No step may be larger than the tone's own, and
/// the end must be the input, `delay` frames late.
static void assert_changes_smoothly(const char *before, const char *after, uint32_t delay)
{
    audio in = tone();
    audio out = tone();
    rig *plugin = rig_new_of(&toy, RATE);
    const audio halves[] = {audio_part(&out, 0, 10021), audio_part(&out, 10021, RATE)};
    rig_set(plugin, before);
    rig_run(plugin, &halves[0], &halves[0], 64);
    rig_set(plugin, after);
    rig_run(plugin, &halves[1], &halves[1], 4096);
    for (uint32_t i = 1; i < out.frames; i++) {
        assert_at_most(fabsf(out.at[0][i] - out.at[0][i - 1]), 1.05 * M_PI * 200 / RATE);
    }
    const audio in_end = audio_part(&in, 16000, RATE);
    const audio out_end = audio_part(&out, 16000, RATE);
    assert_at_most(audio_error_db(&out_end, &in_end, delay), -299);
    assert_true(*rig_control(plugin, "latency") == (float)delay);
    rig_free(plugin);
    audio_free(&in);
    audio_free(&out);
}

static void bypass_fades_to_the_aligned_input(void **state)
{
    (void)state;
    assert_changes_smoothly("gain=-1", "enabled=0", 100);
}

static void a_change_of_latency_fades_out_and_in(void **state)
{
    (void)state;
    assert_changes_smoothly("delay=50", "delay=2000", 2000);
    assert_changes_smoothly("delay=3000 enabled=0", "delay=7", 7);
}

static void wild_samples_become_silence(void **state)
{
    (void)state;
    const float wild[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -1e6F, 1e-40F};
    audio clip = audio_silence(2, 99, RATE);
    for (uint32_t i = 0; i < clip.frames; i++) {
        clip.at[0][i] = wild[i % COUNT_OF(wild)];
        clip.at[1][i] = -30; // Far over full scale, and still audio
    }
    rig *plugin = rig_new_of(&toy, RATE);
    rig_set(plugin, "delay=0");
    rig_run(plugin, &clip, &clip, clip.frames);
    for (uint32_t i = 0; i < clip.frames; i++) {
        assert_true(clip.at[0][i] == 0 && clip.at[1][i] == -30);
    }
    rig_free(plugin);
    audio_free(&clip);
}

static void controls_are_brought_to_the_nearest_legal_value(void **state)
{
    (void)state;
    static const char *const names[] = {"3", "6", "24", NULL};
    static const float values[] = {3, 6, 24};
    const port_info choice = {
        .minimum = 3, .maximum = 24, .choices = names, .choice_values = values};
    assert_true(port_clean(&choice, 14) == 6 && port_clean(&choice, 16) == 24);
    assert_true(port_clean(&toy_controls[TOY_GAIN], NAN) == 1);
    assert_true(port_clean(&toy_controls[TOY_GAIN], -INFINITY) == -2);
    assert_true(port_clean(&toy_controls[TOY_DELAY], 6.6F) == 7);
    assert_true(port_clean(&toy_controls[PLUGIN_ENABLED], 0.1F) == 1);
}

static void the_hosts_float_mode_is_restored(void **state)
{
    (void)state;
    audio clip = tone();
    rig *plugin = rig_new_of(&toy, RATE);
    rig_run(plugin, &clip, &clip, 64);
    volatile float smallest_normal = FLT_MIN;
    assert_int_equal(fpclassify(smallest_normal / 4), FP_SUBNORMAL);
    rig_free(plugin);
    audio_free(&clip);
}

static void an_unsupported_rate_is_refused_with_a_message(void **state)
{
    (void)state;
    const double rates[] = {0, 7999, 384001, (double)NAN};
    log_capture();
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        assert_null(instance_new(&toy, rates[i]));
    }
    assert_int_equal(log_count_lines(), COUNT_OF(rates));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dry_signal_is_the_input_delayed_by_any_latency),
        cmocka_unit_test(bypass_fades_to_the_aligned_input),
        cmocka_unit_test(a_change_of_latency_fades_out_and_in),
        cmocka_unit_test(controls_are_brought_to_the_nearest_legal_value),
        cmocka_unit_test(the_hosts_float_mode_is_restored),
        cmocka_unit_test(an_unsupported_rate_is_refused_with_a_message),
    };
    const struct CMUnitTest simd_tests[] = {cmocka_unit_test(wild_samples_become_silence)};
    return cmocka_run_group_tests(tests, NULL, NULL) + run_on_every_target(simd_tests) != 0;
}
