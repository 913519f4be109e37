#include "common/dsp/ring.h"
#include "tests/unit/bank/listen.h"

static const double RATE = 48000;
static const char *const RESOLUTIONS[] = {"resolution=3", "resolution=6", "resolution=12",
                                          "resolution=24"};

static double gain_db(rig *plugin, const char *settings, double hz, double level_db)
{
    rig_set(plugin, settings);
    return play_sine(plugin, RATE, hz, level_db).level_db - level_db;
}

#define assert_gain(plugin, settings, hz, level_db, wanted_db)                                     \
    assert_between(gain_db(plugin, settings, hz, level_db) - (wanted_db), -0.1, 0.1)

static void gains_follow_threshold_ratio_range_and_tilt(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", RATE);
    rig_set(plugin, "attack=5 release=10 threshold=-30 range=24");
    assert_gain(plugin, "dynamics=2 ratio=4", 1000, -40, 0);
    assert_gain(plugin, "", 1000, -10, -15);
    assert_gain(plugin, "", third_hz(8), -10, -15);
    assert_gain(plugin, "", third_hz(29), -10, -15);
    assert_gain(plugin, "range=6", 1000, -10, -6);
    assert_gain(plugin, "range=24 tilt=-4", third_hz(23), -10, -21);
    assert_gain(plugin, "band_1000=6", 1000, -10, -9);
    assert_gain(plugin, "gain=4", 1000, -10, -5);
    assert_gain(plugin, "gain=0 band_1000=0 tilt=0 dynamics=1 ratio=3", 1000, -20, 0);
    assert_gain(plugin, "", 1000, -40, -20);
    assert_gain(plugin, "", 1000, -60, -24);
    rig_free(plugin);
}

static void a_loud_band_leaves_a_quiet_one_alone(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", RATE);
    rig_set(plugin, "dynamics=2 threshold=-40 ratio=4 range=40");
    for (uint32_t i = 0; i < COUNT_OF(RESOLUTIONS); i++) {
        const uint32_t per_octave = 3U << i, band = 7 * per_octave;
        const double loud_hz = bank_centre_hz(per_octave, band);
        const double quiet_hz = bank_centre_hz(per_octave, band + 2);
        const uint32_t latency = restart(plugin, RESOLUTIONS[i]);
        audio in = audio_silence(1, latency + 72000, RATE);
        audio_add_sine(&in, 0.1F, loud_hz);
        audio_add_sine(&in, 0.005F, quiet_hz);
        audio out = rig_render(plugin, &in, BLOCK_FRAMES);
        const audio steady = audio_part(&out, latency + 24000, 48000);
        assert_between(tone_measure(&steady, 0, loud_hz).level_db, -35.2, -34.8);
        assert_between(tone_measure(&steady, 0, quiet_hz).level_db, -46.3, -45.7);

        bank_display_data shown;
        instance_display(plugin->plugin, &shown);
        assert_int_equal(shown.gain_count, bank_band_count(per_octave));
        assert_between(shown.gains_db[band], -15.2, -14.8);
        assert_between(shown.gains_db[band + 2], -0.2, 0);
        audio_free(&in);
        audio_free(&out);
    }
    rig_free(plugin);
}

static void dynamics_that_do_not_act_return_the_input_with_the_same_latency(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_stereo", RATE);
    const uint32_t latency = restart(plugin, "");
    audio in = audio_silence(2, latency + 10000, RATE);
    audio_add_noise(&in, 0.1F, 1);
    for (size_t i = 0; i < COUNT_OF(RESOLUTIONS); i++) {
        rig_set(plugin, "dynamics=2 threshold=0");
        assert_int_equal(restart(plugin, RESOLUTIONS[i]), latency);
        audio out = rig_render(plugin, &in, BLOCK_FRAMES);
        assert_at_most(audio_error_db(&out, &in, latency), -300);
        audio_free(&out);
    }
    audio_free(&in);
    rig_free(plugin);
}

static void the_link_shares_its_part_of_the_louder_channels_cut(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_stereo", RATE);
    audio in = audio_silence(2, 30000, RATE);
    audio_add_sine(&in, 0.01F, 1000);
    for (uint32_t i = 0; i < in.frames; i++) {
        in.at[1][i] *= 10;
    }
    for (int percent = 0; percent <= 100; percent += 25) {
        *rig_control(plugin, "link") = (float)percent;
        restart(plugin, "dynamics=2 threshold=-36");
        audio out = rig_render(plugin, &in, BLOCK_FRAMES);
        const audio steady = audio_part(&out, 20000, 10000);
        assert_between(tone_measure(&steady, 0, 1000).level_db + 0.12 * percent, -40.1, -39.9);
        assert_between(tone_measure(&steady, 1, 1000).level_db, -32.1, -31.9);
        audio_free(&out);
    }
    audio_free(&in);
    rig_free(plugin);
}

/// When, after a tone steps from one level to another, its gain has gone 1 - 1/e of the way from
/// one value to another. The two channels are a quarter turn apart, which gives the amplitude.
static double time_constant_ms(rig *plugin, double hz, const float *amplitudes, const double *gains)
{
    const uint32_t step = 48000, latency = restart(plugin, "");
    audio in = audio_silence(2, step + latency + 24000, RATE);
    for (uint32_t i = 0; i < in.frames; i++) {
        in.at[0][i] = amplitudes[i >= step] * (float)sin(2 * M_PI * hz / RATE * i);
        in.at[1][i] = amplitudes[i >= step] * (float)cos(2 * M_PI * hz / RATE * i);
    }
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    uint32_t i = out.frames - 1;
    for (; i > step + latency; i--) {
        const double gain = (double)(hypotf(out.at[0][i], out.at[1][i]) / amplitudes[1]);
        if ((gain - gains[1]) / (gains[0] - gains[1]) > exp(-1)) {
            break;
        }
    }
    audio_free(&in);
    audio_free(&out);
    return (i - step - latency) / RATE * 1000;
}

static void attack_and_release_take_their_time_at_every_level_of_the_tree(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_stereo", RATE);
    // The threshold lies half way up the step, which a band's filter passes at the step's own time.
    rig_set(plugin,
            "precision=2 dynamics=2 threshold=-17.5 ratio=16 range=2 attack=60 release=120");
    const float rise[] = {0.1F, 0.2F}, fall[] = {0.2F, 0.1F};
    const double down[] = {1, pow(10, -0.1)}, up[] = {pow(10, -0.1), 1};
    for (uint32_t third = 8; third < BANK_THIRDS; third += 3) {
        const double attack_ms = time_constant_ms(plugin, third_hz(third), rise, down);
        const double release_ms = time_constant_ms(plugin, third_hz(third), fall, up);
        assert_between(attack_ms, 58, 65);
        assert_between(release_ms, 118, 126);
    }
    rig_free(plugin);
}

/// A tone whose level swings by 40 dB through the threshold. Moving gains widen it, and all that
/// lies further off than that is an alias or an image.
static double spurious_db(rig *plugin, double rate, double hz)
{
    const uint32_t frames = ring_length_for((uint32_t)(rate / 2)),
                   settled = 2 * restart(plugin, "");
    audio in = audio_silence(1, settled + frames, rate);
    for (uint32_t i = 0; i < in.frames; i++) {
        const double turn = 2 * M_PI * i / rate;
        in.at[0][i] = (float)(pow(10, sin(4 * turn) - 1) * sin(hz * turn));
    }
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    const audio steady = audio_part(&out, settled, frames);
    const double db = tone_far_level_db(&steady, 0, frames, hz, 300) - audio_level_db(&steady) - 3;
    audio_free(&in);
    audio_free(&out);
    return db;
}

static void moving_gains_make_no_aliases(void **state)
{
    (void)state;
    uint64_t seed = 1;
    double worst_db = -300;
    for (size_t r = 0; r < COUNT_OF(STUDIO_RATES); r++) {
        rig *plugin = rig_new("bank_mono", STUDIO_RATES[r]);
        for (uint32_t i = 0; i < 32; i++) {
            rig_set(plugin, RESOLUTIONS[i % 4]);
            rig_set(plugin, i / 4 % 2 ? "dynamics=1" : "dynamics=2");
            rig_set(plugin,
                    i < 16 ? "attack=16 release=160 ratio=4" : "attack=1 release=10 ratio=16");
            *rig_control(plugin, "precision") = (float)(i % 3);
            const double hz = 100 * pow(10, random_between(&seed, 0, 2.25));
            const double db = spurious_db(plugin, STUDIO_RATES[r], hz);
            worst_db = fmax(worst_db, db);
        }
        rig_free(plugin);
    }
    print_message("%.1f dB\n", worst_db);
    assert_at_most(worst_db, -75);
}

static void a_tone_near_half_the_rate_does_not_beat_with_its_image(void **state)
{
    (void)state;
    const double rates[] = {8000, 32400, 40800, 44100, 48000};
    double worst_db = -300;
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        rig *plugin = rig_new("bank_mono", rates[r]);
        rig_set(plugin, "precision=0 meters=0 attack=1 release=10 ratio=16");
        for (uint32_t i = 0; i < 40; i++) {
            rig_set(plugin, RESOLUTIONS[i % 4]);
            rig_set(plugin, i / 4 % 2 ? "dynamics=1" : "dynamics=2");
            const double hz = rates[r] * (0.5 - 0.1 * pow(0.88, i));
            worst_db = fmax(worst_db, spurious_db(plugin, rates[r], hz));
        }
        rig_free(plugin);
    }
    print_message("%.1f dB\n", worst_db);
    assert_at_most(worst_db, -75);
}

static void a_steep_gate_that_barely_opens_makes_no_images(void **state)
{
    (void)state;
    double worst_db = -300;
    for (size_t r = 0; r < COUNT_OF(ODD_RATES) - 1; r++) {
        rig *plugin = rig_new("bank_mono", ODD_RATES[r]);
        rig_set(plugin, "precision=0 dynamics=1 attack=1 release=10 ratio=16");
        for (int db = -12; db <= 0; db += 2) {
            *rig_control(plugin, "threshold") = (float)db;
            worst_db = fmax(worst_db, spurious_db(plugin, ODD_RATES[r], third_hz(21)));
        }
        rig_free(plugin);
    }
    print_message("%.1f dB\n", worst_db);
    assert_at_most(worst_db, -75);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gains_follow_threshold_ratio_range_and_tilt),
        cmocka_unit_test(a_loud_band_leaves_a_quiet_one_alone),
        cmocka_unit_test(dynamics_that_do_not_act_return_the_input_with_the_same_latency),
        cmocka_unit_test(the_link_shares_its_part_of_the_louder_channels_cut),
        cmocka_unit_test(attack_and_release_take_their_time_at_every_level_of_the_tree),
        cmocka_unit_test(moving_gains_make_no_aliases),
        cmocka_unit_test(a_steep_gate_that_barely_opens_makes_no_images),
        cmocka_unit_test(a_tone_near_half_the_rate_does_not_beat_with_its_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
