// The sliders and the dynamics at precision Zero. Many patterns are judged by the display's curve,
// which one test holds to the sound.
#include "common/dsp/svf.h"
#include "plugins/bank/cascade/equaliser.h"
#include "tests/support/targets.h"
#include "tests/unit/bank/listen.h"

enum {
    POINTS_IN_A_THIRD = 8,
    FIRST_CENTRE_POINT = 8
};

static rig *zero_rig(const char *label, double rate, const char *settings)
{
    rig *plugin = rig_new(label, rate);
    rig_set(plugin, "precision=3 meters=0");
    assert_int_equal(restart(plugin, settings), 0);
    return plugin;
}

static bank_display_data shown_afresh(rig *plugin)
{
    bank_display_data shown;
    restart(plugin, "");
    instance_display(plugin->plugin, &shown);
    return shown;
}

static void flat_sliders_return_the_input_exactly_also_after_a_move(void **state)
{
    (void)state;
    rig *plugin = zero_rig("bank_stereo", 48000, "band_100=12 dynamics=2");
    audio in = audio_silence(2, 4800, 48000);
    audio_add_noise(&in, 0.9F, 1);
    audio out = rig_render_with_change(plugin, &in, BLOCK_FRAMES, 1000, "band_100=0 dynamics=0");
    rig_run(plugin, &in, &out, BLOCK_FRAMES);
    assert_at_most(audio_error_db(&out, &in, 0), -300);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

static void the_window_shows_the_response_that_is_heard(void **state)
{
    (void)state;
    for (size_t r = 0; r < COUNT_OF(STUDIO_RATES); r++) {
        rig *plugin = zero_rig("bank_mono", STUDIO_RATES[r], "gain=-3");
        scatter_sliders(plugin, r, 24);
        const bank_display_data shown = shown_afresh(plugin);
        audio response = ringing_response(plugin, STUDIO_RATES[r], 12);
        for (uint32_t i = 0; bank_response_hz(i) < 22000; i += i < 48 ? 4 : 13) {
            const double heard_db = tone_response_db(&response, 0, bank_response_hz(i));
            assert_between((double)shown.response_db[i] - heard_db, -0.02, 0.02);
        }
        audio_free(&response);
        rig_free(plugin);
    }
}

static double worst_centre_error_db(double rate)
{
    rig *plugin = zero_rig("bank_mono", rate, "");
    double worst_db = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        scatter_sliders(plugin, seed, 24);
        const bank_display_data shown = shown_afresh(plugin);
        for (uint32_t i = 0; i < BANK_THIRDS && third_hz(i) < 0.49 * rate; i++) {
            const float db = shown.response_db[FIRST_CENTRE_POINT + POINTS_IN_A_THIRD * i];
            assert_true(isfinite(db));
            worst_db = fmax(worst_db, (double)fabsf(db - *slider(plugin, i)));
        }
    }
    rig_free(plugin);
    return worst_db;
}

static void any_sliders_are_true_at_their_centres(void **state)
{
    (void)state;
    double worst_db = worst_centre_error_db(40800); // 20 kHz lies as near to half of it as can be
    for (size_t r = 0; r < COUNT_OF(STUDIO_RATES); r++) {
        worst_db = fmax(worst_db, worst_centre_error_db(STUDIO_RATES[r]));
    }
    for (size_t r = 0; r < COUNT_OF(ODD_RATES); r++) {
        worst_db = fmax(worst_db, worst_centre_error_db(ODD_RATES[r]));
    }
    print_message("%.4f dB\n", worst_db);
    assert_at_most(worst_db, 0.01);
}

static void random_sliders_overshoot_by_at_most_half_a_db(void **state)
{
    (void)state;
    double worst_db = 0;
    for (size_t r = 0; r < COUNT_OF(STUDIO_RATES); r++) {
        rig *plugin = zero_rig("bank_mono", STUDIO_RATES[r], "");
        for (uint64_t seed = 1; seed <= 500; seed++) {
            scatter_sliders(plugin, 2 * (seed + 500 * r), 12);
            const bank_display_data shown = shown_afresh(plugin);
            for (uint32_t i = 0; i < (BANK_THIRDS - 1) * POINTS_IN_A_THIRD; i++) {
                const float a = *slider(plugin, i / POINTS_IN_A_THIRD);
                const float b = *slider(plugin, i / POINTS_IN_A_THIRD + 1);
                const float db = shown.response_db[FIRST_CENTRE_POINT + i];
                worst_db = fmax(worst_db, (double)fmaxf(db - fmaxf(a, b), fminf(a, b) - db));
            }
        }
        rig_free(plugin);
    }
    print_message("%.3f dB\n", worst_db);
    assert_at_most(worst_db, 0.5);
}

/// The sections one after the other, in float64.
static void filter_plainly(const svf_cascade *cascade, const float *in, float *out, uint32_t frames)
{
    double states[CASCADE_MAX_SECTIONS][2] = {0};
    for (uint32_t frame = 0; frame < frames; frame++) {
        double x = (double)in[frame];
        for (uint32_t i = 0; i < cascade->count; i++) {
            const svf_section *own = &cascade->sections[i];
            const double g = (double)own->tuning, e = g + (double)own->damping;
            const double high = (x - states[i][1] - e * states[i][0]) / (1 + g * e);
            const double band = states[i][0] + g * high, low = states[i][1] + g * band;
            states[i][0] = band + g * high, states[i][1] = low + g * band;
            x = (double)own->high * high + (double)own->band * band + (double)own->low * low;
        }
        out[frame] = (float)x;
    }
}

static void the_pipeline_equals_one_section_after_the_other(void **state)
{
    if (((const test_target *)*state)->backend != BACKEND_CPU) {
        return;
    }
    zero_equaliser *equaliser = must(alloc_zeroed(1, sizeof *equaliser));
    assert_true(equaliser_init(equaliser, 48000));
    uint64_t seed = 3;
    for (size_t third = 0; third < BANK_THIRDS; third++) {
        equaliser->wanted.sliders_db[third] = (float)random_between(&seed, -12, 12);
    }
    equaliser_reset(equaliser);
    audio in = audio_silence(2, 20000, 48000), got = audio_silence(2, in.frames, 48000);
    audio wanted = audio_silence(2, in.frames, 48000);
    audio_add_noise(&in, 0.5F, 1);
    for (uint32_t done = 0, frames = 0; done < in.frames; done += frames) {
        frames = (uint32_t)fmin(random_between(&seed, 1, 40), in.frames - done);
        const tick_audio part = {2,
                                 frames,
                                 0,
                                 64,
                                 {in.at[0] + done, in.at[1] + done},
                                 {got.at[0] + done, got.at[1] + done}};
        cascade_run(&equaliser->cascade, &part);
    }
    for (size_t channel = 0; channel < 2; channel++) {
        filter_plainly(&equaliser->cascade, in.at[channel], wanted.at[channel], in.frames);
    }
    assert_at_most(audio_error_db(&got, &wanted, 0), -100);
    audio_free(&in);
    audio_free(&got);
    audio_free(&wanted);
    equaliser_release(equaliser);
    free(equaliser);
}

/// Rounding differs for an input three times as large, and nothing else does.
static void rounding_noise_is_under_100_db(void **state)
{
    (void)state;
    double worst_db = -300;
    for (uint64_t seed = 0; seed < 4 * COUNT_OF(STUDIO_RATES); seed++) {
        const double rate = STUDIO_RATES[seed / 4];
        rig *plugin = zero_rig("bank_stereo", rate, "");
        scatter_sliders(plugin, seed, 24);
        audio in = audio_silence(2, (uint32_t)(rate / 2), rate);
        audio_add_noise(&in, 0.05F, seed);
        audio_add_sine(&in, 0.1F, third_hz((uint32_t)seed));
        for (uint32_t i = 0; i < in.frames; i++) {
            in.at[0][i] = rintf(in.at[0][i] * 0x1p20F) / 0x1p20F;
            in.at[1][i] = 3 * in.at[0][i];
        }
        restart(plugin, "");
        audio out = rig_render(plugin, &in, BLOCK_FRAMES);
        for (uint32_t i = 0; i < in.frames; i++) {
            out.at[0][i] *= 3;
        }
        const audio first = {1, in.frames, rate, {out.at[0]}},
                    second = {1, in.frames, rate, {out.at[1]}};
        worst_db = fmax(worst_db, audio_error_db(&first, &second, 0) - 3); // Each has its own
        audio_free(&in);
        audio_free(&out);
        rig_free(plugin);
    }
    print_message("%.1f dB\n", worst_db);
    assert_at_most(worst_db, -100);
}

/// The level of the loudest block over that of the input, while the sliders within `most_db` and
/// the threshold jump at random.
static double loudest_under_automation_db(double rate, float most_db, const char *settings)
{
    rig *plugin = zero_rig("bank_mono", rate, "attack=1 release=10 ratio=16 range=96");
    rig_set(plugin, settings);
    audio in = audio_silence(1, 4096, rate), out = audio_silence(1, in.frames, rate);
    audio_add_noise(&in, 0.1F, 1);
    const double in_db = audio_level_db(&in);
    uint64_t seed = (uint64_t)rate;
    double loudest_db = -300;
    for (uint32_t done = 0; done < 2 * rate;) {
        scatter_sliders(plugin, random_next(&seed), most_db);
        *rig_control(plugin, "threshold") = (float)random_between(&seed, -80, -10);
        *rig_control(plugin, "tilt") = (float)random_between(&seed, -12, 12);
        const uint32_t frames = 32U << random_next(&seed) % 7;
        const audio from = audio_part(&in, done % 2048, frames), to = audio_part(&out, 0, frames);
        rig_run(plugin, &from, &to, frames);
        assert_at_most(audio_level_db(&to), 100); // Fails on NaN
        loudest_db = fmax(loudest_db, audio_level_db(&to) - in_db);
        done += frames;
    }
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
    return loudest_db;
}

static void no_automation_makes_it_unstable(void **state)
{
    (void)state;
    const double rates[] = {8000, 40800, 44100, 192000};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        assert_at_most(loudest_under_automation_db(rates[r], 12, ""), 15);
        assert_at_most(loudest_under_automation_db(rates[r], 24, ""), 27);
        assert_at_most(loudest_under_automation_db(rates[r], 0, "dynamics=1"), 4);
        assert_at_most(loudest_under_automation_db(rates[r], 0, "dynamics=2 resolution=6"), 4);
        assert_at_most(
            loudest_under_automation_db(rates[r], 0, "dynamics=2 resolution=24 relative_to=4"), 4);
    }
}

static void dynamics_turn_a_tone_down_as_the_controls_say(void **state)
{
    (void)state;
    const struct {
        const char *settings;
        double level_db, gain_db;
    } cases[] = {
        {"dynamics=2 threshold=-30 ratio=2", -10, -10},
        {"dynamics=2 threshold=-30 ratio=4 range=6", -10, -6},
        {"dynamics=2 threshold=-30 ratio=4", -40, 0},
        {"dynamics=1 threshold=-30 ratio=2", -10, 0},
        {"dynamics=1 threshold=-30 ratio=2", -40, -10},
        {"dynamics=1 threshold=-30 ratio=8 range=60", -20, 0},
        {"dynamics=1 threshold=-30 ratio=8 range=60", -50, -60},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const uint32_t per_octave = i % 2 ? 6 : 3;
        rig *plugin = zero_rig("bank_mono", 44100, "attack=4 release=10");
        rig_set(plugin, cases[i / 2].settings);
        *rig_control(plugin, "resolution") = (float)per_octave;
        for (uint32_t band = 3 * per_octave; band < 10 * per_octave; band += 2 * per_octave) {
            const double level_db = cases[i / 2].level_db;
            const tone_fit fit =
                play_sine(plugin, 44100, bank_centre_hz(per_octave, band), level_db);
            assert_between(fit.level_db - level_db - cases[i / 2].gain_db, -0.1, 0.1);
        }
        rig_free(plugin);
    }
}

static void finer_dynamics_act_as_six_bands_an_octave(void **state)
{
    (void)state;
    rig *plugin = zero_rig("bank_mono", 48000, "dynamics=2 threshold=-50 resolution=6");
    audio in = audio_silence(1, 9600, 48000);
    audio_add_noise(&in, 0.3F, 1);
    audio wanted = rig_render(plugin, &in, BLOCK_FRAMES);
    restart(plugin, "resolution=24");
    audio got = rig_render(plugin, &in, BLOCK_FRAMES);
    assert_at_most(audio_error_db(&got, &wanted, 0), -300);
    assert_int_equal(shown_afresh(plugin).per_octave, 6);
    audio_free(&in);
    audio_free(&got);
    audio_free(&wanted);
    rig_free(plugin);
}

static void the_meters_read_as_at_any_precision(void **state)
{
    (void)state;
    rig *plugin = zero_rig("bank_stereo", 48000, "meters=1");
    audio in = audio_silence(1, 96000, 48000);
    audio_add_sine(&in, 0.1F, third_hz(2));
    audio_add_sine(&in, 0.01F, third_hz(25));
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    assert_between(*rig_control(plugin, "level_31"), -20.1, -19.9);
    assert_between(*rig_control(plugin, "level_6300"), -40.1, -39.9);
    assert_at_most(*rig_control(plugin, "level_1000"), -70);
    rig_set(plugin, "meters=0");
    rig_run(plugin, &in, &out, BLOCK_FRAMES);
    assert_at_most(*rig_control(plugin, "level_31"), BANK_SILENCE_DB);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_sliders_return_the_input_exactly_also_after_a_move),
        cmocka_unit_test(the_window_shows_the_response_that_is_heard),
        cmocka_unit_test(any_sliders_are_true_at_their_centres),
        cmocka_unit_test(random_sliders_overshoot_by_at_most_half_a_db),
        cmocka_unit_test(rounding_noise_is_under_100_db),
        cmocka_unit_test(no_automation_makes_it_unstable),
        cmocka_unit_test(dynamics_turn_a_tone_down_as_the_controls_say),
        cmocka_unit_test(finer_dynamics_act_as_six_bands_an_octave),
        cmocka_unit_test(the_meters_read_as_at_any_precision),
    };
    const struct CMUnitTest everywhere[] = {
        cmocka_unit_test(the_pipeline_equals_one_section_after_the_other)};
    return cmocka_run_group_tests(tests, NULL, NULL) + run_on_every_target(everywhere);
}
