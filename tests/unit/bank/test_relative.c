// What each choice of `relative_to` means, and Listen. tests/host/test_dynamics.py has the presets.
#include "tests/unit/bank/listen.h"

enum {
    RATE = 16000
};

static const char *const PRECISIONS[] = {"precision=0", "precision=1", "precision=3"};

/// Frees the input.
static audio play(rig *plugin, const char *settings, audio in, uint32_t *latency)
{
    *latency = restart(plugin, settings);
    const audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    audio_free(&in);
    return out;
}

static double last_tone_db(const audio *out, double hz)
{
    const audio steady = audio_part(out, out->frames - RATE / 4, RATE / 4);
    return tone_measure(&steady, 0, hz).level_db;
}

static void a_tone_at_1_khz_is_its_own_loudness_and_all_the_bands(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4 * COUNT_OF(PRECISIONS); i++) {
        rig *plugin = rig_new(i % 2 ? "bank_mono" : "bank_stereo", RATE);
        rig_set(plugin, PRECISIONS[i / 4]);
        rig_set(plugin, i / 2 % 2 ? "relative_to=1" : "relative_to=5");
        const double level_db = i % 2 ? -6 : -70;
        audio in = audio_silence(plugin->inputs, 3 * RATE, RATE);
        audio_add_sine(&in, (float)pow(10, level_db / 20), 1000);
        uint32_t latency = 0;
        audio out = play(plugin, "dynamics=2 threshold=-12 ratio=2", in, &latency);
        assert_between(last_tone_db(&out, 1000) - level_db, -6.3, -5.5);

        bank_display_data shown;
        instance_display(plugin->plugin, &shown);
        assert_between((double)shown.reference_db[17] - level_db, -0.3, 0.8);
        audio_free(&out);
        rig_free(plugin);
    }
}

/// After a second, a tone of -40 dB; in hiss that fills the bands around it to about -60.
static audio tone_in_hiss(void)
{
    audio in = audio_silence(1, 2 * RATE, RATE);
    audio tone = audio_part(&in, RATE, RATE);
    audio_add_sine(&tone, 0.01F, 2000);
    audio_add_noise(&in, 0.005F, 1);
    return in;
}

static void a_gate_passes_what_stands_over_the_neighbours_or_the_noise_floor(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(PRECISIONS); i++) {
        rig *plugin = rig_new("bank_mono", RATE);
        rig_set(plugin, PRECISIONS[i / 2]);
        rig_set(plugin, i % 2 ? "relative_to=2" : "relative_to=3");
        uint32_t latency = 0;
        audio in = tone_in_hiss();
        const audio hiss = audio_part(&in, 0, RATE / 2);
        const double hiss_db = audio_level_db(&hiss);
        audio out = play(plugin, "dynamics=1 threshold=8 ratio=16 range=20", in, &latency);
        const audio start = audio_part(&out, latency, RATE / 2);
        assert_between(hiss_db - audio_level_db(&start), 18, 20.1);
        assert_between(last_tone_db(&out, 2000), -40.5, -39.7);
        audio_free(&out);
        rig_free(plugin);
    }
}

static void a_gate_starts_shut(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(PRECISIONS); i++) {
        rig *plugin = rig_new("bank_mono", RATE);
        rig_set(plugin, PRECISIONS[i]);
        audio in = audio_silence(1, RATE / 2, RATE);
        audio_add_noise(&in, 0.001F, 1);
        const double hiss_db = audio_level_db(&in);
        uint32_t latency = 0;
        audio out = play(plugin, "dynamics=1 release=2000", in, &latency);
        const audio start = audio_part(&out, latency, RATE / 10);
        assert_between(hiss_db - audio_level_db(&start), 23.5, 24.5);
        audio_free(&out);
        rig_free(plugin);
    }
}

/// Syllables of noise, four a second, over steady noise that is 40 dB quieter.
static float reference_after(rig *plugin, float peak, double seconds)
{
    audio in = audio_silence(1, (uint32_t)(seconds * RATE), RATE);
    for (uint32_t frame = 0; frame < in.frames && peak > 0; frame += RATE / 4) {
        audio syllable = audio_part(&in, frame, RATE / 10);
        audio_add_noise(&syllable, peak, frame + 1);
    }
    audio_add_noise(&in, 0.003F, 1);
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    audio_free(&in);
    audio_free(&out);
    bank_display_data shown;
    instance_display(plugin->plugin, &shown);
    return shown.reference_db[17];
}

static void the_loudness_leaps_to_a_voice_holds_in_a_pause_and_follows_a_quieter_one(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", RATE);
    restart(plugin, "precision=0 dynamics=2 relative_to=1");
    reference_after(plugin, 0, 3);
    const float first_db = reference_after(plugin, 0.3F, 0.25);
    const float loud_db = reference_after(plugin, 0.3F, 4);
    assert_between(first_db - loud_db, -2, 2);
    assert_between(reference_after(plugin, 0, 10) - loud_db, -1.5, 0);
    assert_between(reference_after(plugin, 0.05F, 12) - loud_db, -16.5, -13.5);
    rig_free(plugin);
}

static void what_listen_plays_and_the_output_sum_to_the_input(void **state)
{
    (void)state;
    const char *const settings[] = {"dynamics=1 threshold=-25", "band_500=6 gain=3 relative_to=2",
                                    "dynamics=2 threshold=-3 channels=2"};
    audio in = audio_silence(2, RATE, RATE);
    audio_add_noise(&in, 0.1F, 1);
    rig *plugin = rig_new("bank_stereo", RATE);
    for (size_t i = 0; i < COUNT_OF(settings) * COUNT_OF(PRECISIONS); i++) {
        rig_set(plugin, settings[i / COUNT_OF(PRECISIONS)]);
        rig_set(plugin, PRECISIONS[i % COUNT_OF(PRECISIONS)]);
        const uint32_t latency = restart(plugin, "listen=0");
        audio out = rig_render(plugin, &in, BLOCK_FRAMES);
        assert_at_least(audio_error_db(&out, &in, latency), -30);
        restart(plugin, "listen=1");
        audio removed = rig_render(plugin, &in, BLOCK_FRAMES);
        for (uint32_t n = 0; n < 2 * in.frames; n++) {
            out.at[n % 2][n / 2] += removed.at[n % 2][n / 2];
        }
        assert_at_most(audio_error_db(&out, &in, latency), -120);
        audio_free(&out);
        audio_free(&removed);
    }
    audio_free(&in);
    rig_free(plugin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tone_at_1_khz_is_its_own_loudness_and_all_the_bands),
        cmocka_unit_test(a_gate_passes_what_stands_over_the_neighbours_or_the_noise_floor),
        cmocka_unit_test(a_gate_starts_shut),
        cmocka_unit_test(the_loudness_leaps_to_a_voice_holds_in_a_pause_and_follows_a_quieter_one),
        cmocka_unit_test(what_listen_plays_and_the_output_sum_to_the_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
