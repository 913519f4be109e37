// What an open window gets from an equaliser besides its display: the spectra, and a solo.
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

#include <math.h>
#include <stdlib.h>

enum {
    RATE = 48000,
    THIRD_AT_1000 = 17
};

static void request(rig *plugin, bool is_open, float solo_hz)
{
    instance_watch(plugin->plugin, &(display_request){is_open, solo_hz});
}

static display_frame *frame_after_a_second(const char *settings, double hz, double rate)
{
    rig *plugin = rig_new("bank_stereo", rate);
    rig_set(plugin, settings);
    request(plugin, true, 0);
    audio in = audio_silence(2, (uint32_t)rate, rate);
    audio_add_sine(&in, 0.1F, hz);
    for (uint32_t i = 0; i < in.frames; i++) {
        in.at[1][i] = -in.at[1][i]; // A sum of the channels would lose it
    }
    rig_run(plugin, &in, &in, PLUGIN_MAX_BLOCK);
    display_frame *frame = must(malloc(display_frame_bytes(rig_find_class("bank_stereo"))));
    instance_take_frame(plugin->plugin, frame);
    audio_free(&in);
    rig_free(plugin);
    return frame;
}

static void the_fine_spectrum_finds_a_tone_at_any_rate(void **state)
{
    (void)state;
    static const double rates[] = {8000, 44100, 192000}, tones_hz[] = {233, 1000, 3517};
    for (size_t i = 0; i < COUNT_OF(rates) * COUNT_OF(tones_hz); i++) {
        const double hz = tones_hz[i / COUNT_OF(rates)];
        display_frame *frame = frame_after_a_second("", hz, rates[i % COUNT_OF(rates)]);
        const float *fine_db = frame->input.fine_db;
        uint32_t top = 0;
        for (uint32_t point = 0; point < DISPLAY_SPECTRUM_POINTS; point++) {
            top = fine_db[point] > fine_db[top] ? point : top;
        }
        assert_between(display_point_hz(top), hz * 0.985, hz * 1.015);
        assert_between(fine_db[top], -21.5, -19.9);
        assert_at_most(fine_db[top - 16], -70);
        free(frame);
    }
}

static void the_thirds_show_what_a_slider_does(void **state)
{
    (void)state;
    display_frame *frame = frame_after_a_second("band_1000=-9", 1000, RATE);
    assert_between(frame->input.thirds_db[THIRD_AT_1000], -20.1, -19.9);
    assert_between(frame->output.thirds_db[THIRD_AT_1000], -29.1, -28.9);
    free(frame);
}

/// Of a tone's second half second, while the third at 1 kHz is soloed.
static double gain_db(rig *plugin, double hz)
{
    audio tone = audio_silence(1, RATE, RATE);
    audio_add_sine(&tone, 0.1F, hz);
    const double before_db = audio_level_db(&tone);
    rig_run(plugin, &tone, &tone, 256);
    const audio end = audio_part(&tone, RATE / 2, RATE / 2);
    const double gain = audio_level_db(&end) - before_db;
    audio_free(&tone);
    return gain;
}

static void a_solo_passes_one_third_of_an_octave(void **state)
{
    (void)state;
    static const double cases[][3] = {{1000, -0.1, 0.1},
                                      {891, -3.5, -2.5},
                                      {1122, -3.5, -2.5},
                                      {500, -40, -30},
                                      {4000, -99, -50}};
    rig *plugin = rig_new("bank_mono", RATE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        request(plugin, true, 1000);
        assert_between(gain_db(plugin, cases[i][0]), cases[i][1], cases[i][2]);
    }
    rig_free(plugin);
}

static void a_solo_ends_with_its_window_and_is_never_exported(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", RATE);
    request(plugin, true, 1000);
    gain_db(plugin, 200);
    assert_at_most(gain_db(plugin, 200), -40);
    assert_between(gain_db(plugin, 200), -0.01, 0.01); // No request has come for two seconds
    request(plugin, true, 1000);
    instance_set_offline(plugin->plugin, true);
    assert_between(gain_db(plugin, 200), -0.01, 0.01);
    rig_free(plugin);
}

static void a_solo_that_jumps_about_makes_no_click(void **state)
{
    (void)state;
    static const float centres_hz[] = {0, 100, 0, 20000, 20, 125, NAN, 1e9F, 100, 0};
    const uint32_t step = RATE / 10;
    rig *plugin = rig_new("bank_mono", RATE);
    audio tone = audio_silence(1, (uint32_t)(4 + COUNT_OF(centres_hz)) * step, RATE);
    audio_add_sine(&tone, 0.5F, 100);
    for (uint32_t i = 0; i * step < tone.frames; i++) {
        const audio part = audio_part(&tone, i * step, step);
        request(plugin, true, i < 4 ? 0 : centres_hz[i - 4]);
        rig_run(plugin, &part, &part, 64);
    }
    for (uint32_t i = 4 * step; i < tone.frames; i++) {
        assert_at_most(fabsf(tone.at[0][i] - tone.at[0][i - 1]), 0.02); // The tone's own is 0.007
    }
    audio_free(&tone);
    rig_free(plugin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fine_spectrum_finds_a_tone_at_any_rate),
        cmocka_unit_test(the_thirds_show_what_a_slider_does),
        cmocka_unit_test(a_solo_passes_one_third_of_an_octave),
        cmocka_unit_test(a_solo_ends_with_its_window_and_is_never_exported),
        cmocka_unit_test(a_solo_that_jumps_about_makes_no_click),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
