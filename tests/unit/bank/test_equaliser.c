#include "tests/unit/bank/listen.h"

#define NOMINAL(third, id, hz, label) hz,
static const double NOMINAL_HZ[BANK_THIRDS] = {BANK_EACH_THIRD(NOMINAL)};

static const char *const PRECISIONS[] = {"precision=0", "precision=1", "precision=2"};

static void check_null(double rate)
{
    rig *plugin = rig_new("bank_stereo", rate);
    for (size_t p = 0; p < COUNT_OF(PRECISIONS); p++) {
        const uint32_t latency = restart(plugin, PRECISIONS[p]);
        assert_at_most(latency / rate, ((double[]){0.045, 0.180, 0.700})[p]);
        audio in = audio_silence(2, latency + 5000, rate);
        audio_add_noise(&in, 0.9F, 1);
        audio out = rig_render(plugin, &in, BLOCK_FRAMES);
        assert_at_most(audio_error_db(&out, &in, latency), -300);
        audio_free(&in);
        audio_free(&out);
    }
    rig_free(plugin);
}

static void flat_sliders_return_the_input_exactly_at_every_rate(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(STUDIO_RATES); i++) {
        check_null(STUDIO_RATES[i]);
    }
    for (size_t i = 0; i < COUNT_OF(ODD_RATES); i++) {
        check_null(ODD_RATES[i]);
    }
}

static double worst_slider_error_db(double rate, const char *settings, uint32_t first_third,
                                    uint64_t patterns)
{
    rig *plugin = rig_new("bank_mono", rate);
    rig_set(plugin, settings);
    double worst_db = 0;
    for (uint64_t seed = 0; seed < patterns; seed++) {
        scatter_sliders(plugin, seed, 18);
        audio response = impulse_response(plugin, rate);
        for (uint32_t i = first_third; i < BANK_THIRDS && third_hz(i) < 0.49 * rate; i++) {
            const double wanted_db = (double)*slider(plugin, i);
            worst_db =
                fmax(worst_db, fabs(tone_response_db(&response, 0, third_hz(i)) - wanted_db));
            worst_db =
                fmax(worst_db, fabs(tone_response_db(&response, 0, NOMINAL_HZ[i]) - wanted_db));
        }
        audio_free(&response);
    }
    rig_free(plugin);
    return worst_db;
}

static void sliders_tell_the_truth(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(STUDIO_RATES); i++) {
        const double full_db = worst_slider_error_db(STUDIO_RATES[i], "precision=2", 0, 5);
        const double normal_db = worst_slider_error_db(STUDIO_RATES[i], "precision=1", 6, 12);
        print_message("%.0f Hz: %.3f dB at Full, %.3f dB at Normal\n", STUDIO_RATES[i], full_db,
                      normal_db);
        assert_at_most(full_db, 0.1);
        assert_at_most(normal_db, 0.1);
    }
    for (size_t i = 0; i < COUNT_OF(ODD_RATES); i++) {
        assert_at_most(worst_slider_error_db(ODD_RATES[i], "precision=2", 0, 1), 0.1);
    }
}

/// The output is linear in the sliders' gains. So the worst pattern for a centre has its own slider
/// at -18 dB, and at +18 dB all those whose bands leak into it with one sign.
static double worst_possible_error_db(double rate, const char *settings)
{
    rig *plugin = rig_new("bank_mono", rate);
    rig_set(plugin, "precision=2 meters=0");
    rig_set(plugin, settings);
    double leaks[BANK_THIRDS][2] = {0}, worst_leak = 0;
    for (uint32_t from = 0; from < BANK_THIRDS; from++) {
        *slider(plugin, from) = 20;
        audio response = impulse_response(plugin, rate);
        for (uint32_t to = 0; to < BANK_THIRDS && third_hz(to) < 0.49 * rate; to++) {
            const double leak =
                (pow(10, tone_response_db(&response, 0, NOMINAL_HZ[to]) / 20) - 1) / 9;
            leaks[to][leak < 0] += to == from ? 0 : fabs(leak);
            worst_leak = fmax(worst_leak, leaks[to][leak < 0]);
        }
        *slider(plugin, from) = 0;
        audio_free(&response);
    }
    rig_free(plugin);
    return -20 * log10(1 - worst_leak * (pow(10, 36.0 / 20) - 1));
}

static void no_pattern_at_all_moves_a_centre_at_full_precision(void **state)
{
    (void)state;
    const double plain_db = worst_possible_error_db(44100, "");
    const double fine_db = fmax(worst_possible_error_db(11025, "dynamics=1 range=0 resolution=6"),
                                worst_possible_error_db(8000, "dynamics=1 range=0 resolution=24"));
    print_message("%.3f dB, and %.3f dB under dynamics\n", plain_db, fine_db);
    assert_at_most(fmax(plain_db, fine_db), 0.1);
}

static void sliders_stay_true_under_idle_dynamics(void **state)
{
    (void)state;
    const char *const settings[] = {
        "dynamics=2 ratio=1 resolution=3", "dynamics=2 ratio=1 resolution=6",
        "dynamics=1 ratio=1 resolution=12", "dynamics=1 range=0 resolution=24"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        assert_at_most(worst_slider_error_db(44100, settings[i], 6, 4), 0.5);
        char full[80];
        snprintf(full, sizeof full, "%s precision=2", settings[i]);
        assert_at_most(worst_slider_error_db(48000, full, 0, 2), 0.1);
    }
}

static void fine_bands_keep_the_shape_of_the_curve(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", 48000);
    scatter_sliders(plugin, 0, 6);
    audio plain = impulse_response(plugin, 48000);
    for (uint32_t per_octave = 6; per_octave <= 24; per_octave *= 2) {
        rig_set(plugin, "dynamics=2 range=0");
        *rig_control(plugin, "resolution") = (float)per_octave;
        audio fine = impulse_response(plugin, 48000);
        double worst_db = 0;
        for (uint32_t point = 0; bank_response_hz(point) < 24000; point++) {
            const double hz = bank_response_hz(point);
            worst_db = fmax(worst_db,
                            fabs(tone_response_db(&fine, 0, hz) - tone_response_db(&plain, 0, hz)));
        }
        assert_at_most(worst_db, 30.0 / per_octave);
        audio_free(&fine);
    }
    audio_free(&plain);
    rig_free(plugin);
}

static void sliders_are_true_from_the_reported_frequency_up(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", 44100);
    for (size_t p = 0; p < COUNT_OF(PRECISIONS); p++) {
        restart(plugin, PRECISIONS[p]);
        const double resolved_hz = (double)*rig_control(plugin, "resolved_hz");
        assert_at_most(resolved_hz, ((double[]){630, 80, 20})[p] * 1.01);
        const uint32_t third = (uint32_t)lround(10 * log10(resolved_hz / third_hz(0)));
        assert_at_most(worst_slider_error_db(44100, PRECISIONS[p], third, 4), 0.5);
    }
    rig_free(plugin);
}

static void the_curve_runs_from_centre_to_centre_without_overshoot(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", 48000);
    rig_set(plugin, "precision=2");
    for (uint64_t seed = 0; seed < 3; seed++) {
        scatter_sliders(plugin, seed, 18);
        audio response = impulse_response(plugin, 48000);
        for (uint32_t i = 0; i + 1 < BANK_THIRDS; i++) {
            const double from_db = (double)*slider(plugin, i),
                         to_db = (double)*slider(plugin, i + 1);
            double before_db = from_db;
            for (int point = 1; point < 12; point++) {
                const double db =
                    tone_response_db(&response, 0, third_hz(i) * pow(10, point / 120.0));
                assert_between(db, fmin(before_db, to_db) - 0.1, fmax(before_db, to_db) + 0.1);
                before_db = db;
            }
        }
        audio_free(&response);
    }
    rig_free(plugin);
}

static void a_ramp_of_sliders_is_a_straight_line(void **state)
{
    (void)state;
    const char *const settings[] = {"precision=0",
                                    "precision=1",
                                    "precision=2",
                                    "precision=3",
                                    "precision=1 dynamics=2 range=0",
                                    "precision=0 dynamics=1 threshold=0 ratio=16 range=24 gain=24"};
    rig *plugin = rig_new("bank_mono", 48000);
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        *slider(plugin, third) = 1.5F * ((float)third - 15);
    }
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        rig_set(plugin, settings[i]);
        audio response = ringing_response(plugin, 48000, 0.5);
        double worst_db = 0;
        for (uint32_t point = 14 * 12; point < 28 * 12; point++) {
            const double db = tone_response_db(&response, 0, third_hz(0) * pow(10, point / 120.0));
            worst_db = fmax(worst_db, fabs(db - 1.5 * (point / 12.0 - 15)));
        }
        print_message("%.3f dB\n", worst_db);
        assert_at_most(worst_db, i == BANK_ZERO ? 0.35 : 0.12); // Steps would be 0.4 dB off
        audio_free(&response);
    }
    rig_free(plugin);
}

static void a_slider_leaves_its_neighbours_centres_alone(void **state)
{
    (void)state;
    double worst_db = -300;
    for (size_t r = 0; r < COUNT_OF(STUDIO_RATES); r++) {
        rig *plugin = rig_new("bank_mono", STUDIO_RATES[r]);
        const uint32_t latency = restart(plugin, "precision=2 meters=0");
        for (uint32_t i = 0; i < BANK_THIRDS; i++) {
            *slider(plugin, i) = 20 * log10f(2);
            audio band = impulse_response(plugin, STUDIO_RATES[r]);
            band.at[0][latency] -= 1;
            worst_db = fmax(worst_db, tone_response_db(&band, 0, third_hz(i > 0 ? i - 1 : 1)));
            worst_db = fmax(worst_db, tone_response_db(&band, 0, third_hz(i < 30 ? i + 1 : 29)));
            *slider(plugin, i) = 0;
            audio_free(&band);
        }
        rig_free(plugin);
    }
    print_message("%.1f dB\n", worst_db);
    assert_at_most(worst_db, -75);
}

static void a_sine_comes_out_with_no_aliases(void **state)
{
    (void)state;
    double worst_db = -300;
    uint64_t seed = 5;
    for (size_t r = 0; r < COUNT_OF(STUDIO_RATES); r++) {
        rig *plugin = rig_new("bank_mono", STUDIO_RATES[r]);
        for (uint64_t i = 0; i < 30; i++) {
            rig_set(plugin, PRECISIONS[i % COUNT_OF(PRECISIONS)]);
            scatter_sliders(plugin, i, 24);
            // The tree's filters are weakest at a third of each tier's rate.
            const double edge_hz =
                STUDIO_RATES[r] / 3 / (1 << (i / 3)) * random_between(&seed, 0.9, 1.1);
            worst_db = fmax(worst_db, play_sine(plugin, STUDIO_RATES[r], edge_hz, 0).rest_db);
        }
        rig_free(plugin);
    }
    print_message("%.1f dB\n", worst_db);
    assert_at_most(worst_db, -98);
}

static void sliders_above_half_the_rate_do_nothing(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", 16000);
    const uint32_t latency = restart(plugin, "band_8000=24 band_10000=-24 band_20000=24");
    audio in = audio_silence(1, 8000, 16000);
    audio_add_noise(&in, 0.5F, 3);
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    assert_at_most(audio_error_db(&out, &in, latency), -300);
    assert_between(*rig_control(plugin, "level_10000"), BANK_SILENCE_DB, BANK_SILENCE_DB);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

static void the_window_shows_the_response_that_is_heard(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", 48000);
    scatter_sliders(plugin, 1, 12);
    const char *const settings[] = {"precision=0", "precision=1 dynamics=1 resolution=12 range=0"};
    for (size_t s = 0; s < COUNT_OF(settings); s++) {
        rig_set(plugin, settings[s]);
        audio response = impulse_response(plugin, 48000);
        bank_display_data shown;
        instance_display(plugin->plugin, &shown);
        for (uint32_t i = 0; bank_response_hz(i) < 24000; i++) {
            const double heard_db = tone_response_db(&response, 0, bank_response_hz(i));
            assert_between(shown.response_db[i], heard_db - 0.05, heard_db + 0.05);
        }
        audio_free(&response);
    }
    rig_free(plugin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_sliders_return_the_input_exactly_at_every_rate),
        cmocka_unit_test(sliders_tell_the_truth),
        cmocka_unit_test(no_pattern_at_all_moves_a_centre_at_full_precision),
        cmocka_unit_test(sliders_stay_true_under_idle_dynamics),
        cmocka_unit_test(fine_bands_keep_the_shape_of_the_curve),
        cmocka_unit_test(sliders_are_true_from_the_reported_frequency_up),
        cmocka_unit_test(the_curve_runs_from_centre_to_centre_without_overshoot),
        cmocka_unit_test(a_ramp_of_sliders_is_a_straight_line),
        cmocka_unit_test(a_slider_leaves_its_neighbours_centres_alone),
        cmocka_unit_test(a_sine_comes_out_with_no_aliases),
        cmocka_unit_test(sliders_above_half_the_rate_do_nothing),
        cmocka_unit_test(the_window_shows_the_response_that_is_heard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
