// When a change of a control is heard: as soon as the engine can make it, or with the audio that
// came in with it where the host reads automation at the time of the input.
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"
#include "tests/support/rig_lv2.h"

#include <lv2/buf-size/buf-size.h>
#include <lv2/options/options.h>
#include <lv2/time/time.h>

#include <math.h>

enum {
    RATE = 48000,
    SINE_HZ = 1000,
    JUMP_FRAME = 2 * RATE + 333,
    BOUNCE_FRAMES = 8192
};

static const LV2_Feature ardours_own = {"http://ardour.org/lv2/bankpatch#notify", &(int){0}};

static const struct {
    const char *label, *settings;
    const char *change; ///< Takes the sine on the first output to a tenth or less
    double soonest_ms;  ///< The most that it takes when it acts at once
} CASES[] = {
    {"resynth_mono", "window=0", "gain=-24", 8},
    {"resynth_stereo", "window=1 pitch=12", "gain=-24", 13},
    {"resynth_stereo", "window=2", "gain=-24", 13},
    {"bank_mono", "precision=0", "band_800=-24 band_1000=-24 band_1250=-24", 26},
    {"bank_stereo", "precision=1", "band_1000=-24", 41},
    {"bank_stereo", "precision=2", "band_1000=-24", 64},
};

/// The time from the change until the output is half way there, and the latency.
typedef struct {
    double heard_ms, latency_ms;
} delays;

static void announce_blocks(const rig *host, int32_t frames)
{
    LilvInstance *instance = rig_lv2_instance(host);
    const LV2_Options_Interface *interface =
        lilv_instance_get_extension_data(instance, LV2_OPTIONS__interface);
    const LV2_Options_Option options[2] = {{.key = rig_map(LV2_BUF_SIZE__nominalBlockLength),
                                            .size = sizeof frames,
                                            .type = rig_map(LV2_ATOM__Int),
                                            .value = &frames}};
    assert_int_equal(interface->set(lilv_instance_get_handle(instance), options), 0);
}

static void send_position(rig *host, bool freewheeling)
{
    const LV2_Atom_Object position = {{sizeof position.body, rig_map(LV2_ATOM__Object)},
                                      {.otype = rig_map(LV2_TIME__Position)}};
    rig_lv2_freewheel(host, freewheeling);
    rig_lv2_send(host, &position.atom);
    host->interface->run(host, 0);
}

static rig *in_ardour(size_t index)
{
    char uri[64];
    snprintf(uri, sizeof uri, PLUGIN_URI_PREFIX "%s", CASES[index].label);
    return must(rig_new_lv2_with(uri, RATE, &ardours_own));
}

/// Frees the rig.
static delays measure(size_t index, rig *host, uint32_t block_frames)
{
    audio in = audio_silence(host->inputs, JUMP_FRAME + RATE, RATE);
    audio_add_sine(&in, 0.5F, SINE_HZ);
    rig_set(host, CASES[index].settings);
    audio out = rig_render_with_change(host, &in, block_frames, JUMP_FRAME, CASES[index].change);
    const audio after = audio_part(&out, JUMP_FRAME, RATE);

    uint32_t last_loud = 0;
    for (uint32_t i = 0; i < after.frames; i++) {
        last_loud = fabsf(after.at[0][i]) > 0.5F * (1 + 0.063F) / 2 ? i : last_loud;
    }
    const delays found = {1000.0 * last_loud / RATE,
                          1000.0 * (double)*rig_control(host, "latency") / RATE};
    audio_free(&in);
    audio_free(&out);
    rig_free(host);
    return found;
}

static void assert_at_once(size_t index, rig *host, uint32_t block_frames)
{
    assert_between(measure(index, host, block_frames).heard_ms, 5, CASES[index].soonest_ms);
}

static void assert_with_the_audio(size_t index, rig *host, uint32_t block_frames)
{
    const delays found = measure(index, host, block_frames);
    assert_between(found.heard_ms - found.latency_ms, -2, 10); // Resynth's glide trails
}

static void a_knob_does_not_wait_for_the_latency(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_at_once(i, factory_rig_lv2(CASES[i].label, RATE), 64);
        assert_at_once(i, rig_new_ladspa(CASES[i].label, RATE), 4096);
    }
}

static void in_ardour_a_bounce_and_a_region_fx_go_with_the_audio(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        rig *bounce = in_ardour(i), *region_fx = in_ardour(i), *export = in_ardour(i);
        announce_blocks(bounce, BOUNCE_FRAMES);
        assert_with_the_audio(i, bounce, BOUNCE_FRAMES);
        send_position(region_fx, true);
        assert_with_the_audio(i, region_fx, 256);

        send_position(export, false);
        announce_blocks(export, BOUNCE_FRAMES);
        announce_blocks(export, 256);
        send_position(export, true);
        assert_at_once(i, export, 256);
    }
}

static void control_timing_overrides_what_the_host_seems_to_do(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        rig *bounce = in_ardour(i), *ladspa = rig_new_ladspa(CASES[i].label, RATE);
        announce_blocks(bounce, BOUNCE_FRAMES);
        *rig_control(bounce, "control_timing") = CONTROLS_AT_ONCE;
        assert_at_once(i, bounce, BOUNCE_FRAMES);
        *rig_control(ladspa, "control_timing") = CONTROLS_WITH_AUDIO;
        assert_with_the_audio(i, ladspa, 256);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_knob_does_not_wait_for_the_latency),
        cmocka_unit_test(in_ardour_a_bounce_and_a_region_fx_go_with_the_audio),
        cmocka_unit_test(control_timing_overrides_what_the_host_seems_to_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
