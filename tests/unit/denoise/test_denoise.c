// Denoise on noise and tones. tests/host/test_denoise.py scores it on recordings.
#include "common/util.h"
#include "plugins/denoise/display.h"
#include "plugins/denoise/ports.h"
#include "tests/support/tone.h"
#include "tests/unit/denoise/room.h"

#include <string.h>

static void audio_passes_unchanged_without_a_profile_and_while_it_learns(void **state)
{
    (void)state;
    rig *plugin = rig_new("denoise_stereo", RATE);
    assert_passes_unchanged(plugin);
    assert_true(*rig_control(plugin, "noise_db") == DENOISE_SILENCE_DB);
    learn(plugin, room(2, 1, RATE, 1));
    rig_set(plugin, "learn=1");
    assert_passes_unchanged(plugin);
    rig_free(plugin);
}

static void learnt_noise_falls_by_the_reduction_at_any_rate(void **state)
{
    (void)state;
    const double rates[] = {8000, 22050, 44100, 48000, 96000, 384000};
    for (size_t i = 0; i < 2 * COUNT_OF(rates); i++) {
        const double rate = rates[i / 2];
        rig *plugin = taught_rig(i % 3 ? "denoise_mono" : "denoise_stereo", rate,
                                 i % 2 ? "precision=0 reduction=12" : "precision=1 reduction=20");
        assert_between(room_cut_db(plugin, rate) - (i % 2 ? 12 : 20), -0.5, 0.1);
        assert_at_most(latency_of(plugin) / rate, i % 2 ? 0.045 : 0.11);
        rig_free(plugin);
    }
}

static void a_tone_over_the_noise_is_kept_and_the_rest_is_what_listen_plays(void **state)
{
    (void)state;
    rig *plugin = taught_rig("denoise_stereo", RATE, "");
    audio in = room(2, 1, RATE, 2);
    audio_add_sine(&in, 0.01F, 1234);
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    const audio steady = audio_part(&out, RATE / 2, RATE / 2);
    assert_between(tone_measure(&steady, 1, 1234).level_db, -40.2, -39.9);

    rig_set(plugin, "listen=1");
    rig_activate(plugin);
    audio removed = rig_render(plugin, &in, BLOCK_FRAMES);
    for (uint32_t i = 0; i < 2 * in.frames; i++) {
        out.at[i % 2][i / 2] += removed.at[i % 2][i / 2];
    }
    assert_at_most(audio_error_db(&out, &in, latency_of(plugin)), -120);
    audio_free(&in);
    audio_free(&out);
    audio_free(&removed);
    rig_free(plugin);
}

static void a_hum_stays_down_when_the_hiss_around_it_ends(void **state)
{
    (void)state;
    rig *plugin = rig_new("denoise_mono", RATE);
    audio noise = room(1, 1, RATE, 1), in = audio_silence(1, 3 * RATE, RATE);
    audio_add_sine(&noise, 0.05F, 900);
    learn(plugin, noise);
    audio_add_noise(&in, 1e-4F, 2);
    audio_add_sine(&in, 0.05F, 900);
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    assert_at_least(cut_db(plugin, &in, &out, 2, 0.8), 19);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

static void the_noise_reads_its_level(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        rig *plugin = rig_new("denoise_mono", RATE);
        rig_set(plugin, i % 2 ? "precision=0" : "");
        rig_set(plugin, i / 2 ? "mode=1" : "learn=1");
        audio in = room(1, 2, 32000, 1);
        const double wanted_db = audio_level_db(&in) + 3; // A full-scale sine reads 0
        play_and_free(plugin, in);
        denoise_display_data shown;
        instance_display(plugin->plugin, &shown);
        assert_between((double)*rig_control(plugin, "noise_db") - wanted_db, -1.5, 0.5);
        assert_between(shown.noise_db[80] - shown.levels_db[80], -3, 3);
        assert_between(shown.gains_db[80], i / 2 ? -20.1 : 0, i / 2 ? -15 : 0);
        rig_free(plugin);
    }
}

static void adaptive_starts_shut_and_sits_out_a_gap_of_digital_silence(void **state)
{
    (void)state;
    rig *plugin = rig_new("denoise_mono", RATE);
    rig_set(plugin, "mode=1");
    audio in = room(1, 4, RATE, 1);
    memset(in.at[0] + 2 * RATE, 0, RATE * sizeof(float));
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    assert_at_least(cut_db(plugin, &in, &out, 0, 0.1), 19);
    assert_at_least(cut_db(plugin, &in, &out, 0, 2), 17);
    assert_at_least(cut_db(plugin, &in, &out, 3, 0.5), 17);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

static void adaptive_follows_a_noise_that_jumps_or_fades_in(void **state)
{
    (void)state;
    for (int fades = 0; fades < 2; fades++) {
        rig *plugin = rig_new("denoise_mono", RATE);
        rig_set(plugin, "mode=1");
        audio in = room(1, 5, RATE, 1);
        for (uint32_t i = 0; i < RATE / 2; i++) {
            in.at[0][i] *= fades ? 2.0F * (float)i / RATE : 0.003F;
        }
        audio out = rig_render(plugin, &in, BLOCK_FRAMES);
        assert_at_least(cut_db(plugin, &in, &out, 3.5, 1), 17);
        audio_free(&in);
        audio_free(&out);
        rig_free(plugin);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(audio_passes_unchanged_without_a_profile_and_while_it_learns),
        cmocka_unit_test(learnt_noise_falls_by_the_reduction_at_any_rate),
        cmocka_unit_test(a_tone_over_the_noise_is_kept_and_the_rest_is_what_listen_plays),
        cmocka_unit_test(a_hum_stays_down_when_the_hiss_around_it_ends),
        cmocka_unit_test(the_noise_reads_its_level),
        cmocka_unit_test(adaptive_starts_shut_and_sits_out_a_gap_of_digital_silence),
        cmocka_unit_test(adaptive_follows_a_noise_that_jumps_or_fades_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
