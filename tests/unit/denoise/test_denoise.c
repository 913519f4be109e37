// Denoise on noise and tones. tests/host/test_denoise.py scores it on recordings.
#include "common/util.h"
#include "plugins/denoise/display.h"
#include "plugins/denoise/ports.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"
#include "tests/support/tone.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RATE = 48000,
    BLOCK_FRAMES = 1000
};

/// Hiss of the same density at any rate, and a mains buzz.
static audio room(uint32_t channels, double seconds, double rate, uint64_t seed)
{
    audio clip = audio_silence(channels, (uint32_t)(seconds * rate), rate);
    audio_add_noise(&clip, 0.003F * (float)sqrt(rate / RATE), seed);
    for (int harmonic = 1; harmonic < 20; harmonic += 2) {
        audio_add_sine(&clip, 0.003F / (float)harmonic, 50 * harmonic);
    }
    return clip;
}

static void play_and_free(rig *plugin, audio in)
{
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    audio_free(&in);
    audio_free(&out);
}

/// Frees the noise, and starts afresh.
static void learn(rig *plugin, audio noise)
{
    const audio after = audio_silence(1, (uint32_t)(noise.rate / 4), noise.rate);
    rig_set(plugin, "learn=1");
    rig_activate(plugin);
    play_and_free(plugin, noise);
    rig_set(plugin, "learn=0");
    play_and_free(plugin, after);
    rig_activate(plugin);
}

static rig *taught_rig(const char *label, double rate, const char *settings)
{
    rig *plugin = rig_new(label, rate);
    rig_set(plugin, settings);
    learn(plugin, room(plugin->inputs, 1.5, rate, 1));
    return plugin;
}

static uint32_t latency_of(rig *plugin)
{
    return (uint32_t)*rig_control(plugin, "latency");
}

/// How far a stretch of the input has been turned down.
static double cut_db(rig *plugin, const audio *in, const audio *out, double from, double seconds)
{
    const uint32_t first = (uint32_t)(from * in->rate), frames = (uint32_t)(seconds * in->rate);
    const audio before = audio_part(in, first, frames);
    const audio after = audio_part(out, first + latency_of(plugin), frames);
    return audio_level_db(&before) - audio_level_db(&after);
}

/// Of more of the same noise. Its sudden start is a click, which is a signal.
static double room_cut_db(rig *plugin, double rate)
{
    audio in = room(plugin->inputs, 1.2, rate, 2), out = rig_render(plugin, &in, BLOCK_FRAMES);
    const double db = cut_db(plugin, &in, &out, 0.05, 1);
    assert_at_least(cut_db(plugin, &in, &out, 0, 0.1), db - 4);
    audio_free(&in);
    audio_free(&out);
    return db;
}

static void assert_passes_unchanged(rig *plugin)
{
    audio in = room(plugin->inputs, 0.6, RATE, 3), out = rig_render(plugin, &in, BLOCK_FRAMES);
    assert_at_most(audio_error_db(&out, &in, latency_of(plugin)), -299);
    audio_free(&in);
    audio_free(&out);
}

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

static bool restore_into(void *store, const saved_state *saved)
{
    return !state_store_restore(store, saved).failed;
}

static void a_saved_profile_holds_at_another_rate_and_precision(void **state)
{
    (void)state;
    static const struct {
        double learnt_rate, rate;
        const char *learnt_with, *settings;
    } cases[] = {
        {48000, 44100, "", ""},
        {44100, 96000, "", ""},
        {16000, 48000, "", ""},
        {96000, 48000, "", "precision=0"},
        {48000, 48000, "precision=0", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig *first = taught_rig("denoise_mono", cases[i].learnt_rate, cases[i].learnt_with);
        rig *second = rig_new("denoise_mono", cases[i].rate);
        rig_set(second, cases[i].settings);
        assert_true(state_store_take_change(instance_state(first->plugin)));
        assert_true(state_store_save(instance_state(first->plugin), restore_into,
                                     instance_state(second->plugin)));
        assert_between(room_cut_db(second, cases[i].rate), 19, 20.1);
        rig_free(first);
        rig_free(second);
    }
}

static void a_saved_profile_holds_the_noise_of_each_channel(void **state)
{
    (void)state;
    rig *first = rig_new("denoise_stereo", RATE), *second = rig_new("denoise_stereo", RATE);
    audio noise = room(2, 1.5, RATE, 1), in = room(2, 1, RATE, 2);
    for (uint32_t i = 0; i < noise.frames; i++) {
        noise.at[0][i] /= 100;
    }
    learn(first, noise);
    assert_true(state_store_save(instance_state(first->plugin), restore_into,
                                 instance_state(second->plugin)));
    audio out = rig_render(second, &in, BLOCK_FRAMES);
    for (uint32_t channel = 0; channel < 2; channel++) {
        audio before = in, after = out;
        before.channels = after.channels = 1;
        before.at[0] = in.at[channel];
        after.at[0] = out.at[channel];
        assert_between(cut_db(second, &before, &after, 0.1, 0.7) - 20 * channel, -1, 0.1);
    }
    audio_free(&in);
    audio_free(&out);
    rig_free(first);
    rig_free(second);
}

static void the_mono_plugin_takes_the_noise_of_a_channel_that_had_any(void **state)
{
    (void)state;
    for (size_t silent = 0; silent < 2; silent++) {
        rig *stereo = rig_new("denoise_stereo", RATE), *mono = rig_new("denoise_mono", RATE);
        audio noise = room(2, 1.5, RATE, 1);
        memset(noise.at[silent], 0, noise.frames * sizeof(float));
        learn(stereo, noise);
        assert_true(state_store_save(instance_state(stereo->plugin), restore_into,
                                     instance_state(mono->plugin)));
        assert_between(room_cut_db(mono, RATE), 19, 20.1);
        rig_free(stereo);
        rig_free(mono);
    }
}

static bool restore_as_version_1(void *store, const saved_state *saved)
{
    assert_null(strchr(saved->text.bytes, '/'));
    return restore_into(store, &(saved_state){{saved->text.bytes, saved->text.length, 1}, ""});
}

static void a_profile_of_version_1_serves_both_channels(void **state)
{
    (void)state;
    rig *mono = taught_rig("denoise_mono", RATE, ""), *stereo = rig_new("denoise_stereo", RATE);
    assert_true(state_store_save(instance_state(mono->plugin), restore_as_version_1,
                                 instance_state(stereo->plugin)));
    assert_between(room_cut_db(stereo, RATE), 19, 20.1);
    rig_free(mono);
    rig_free(stereo);
}

static void a_project_saved_with_learn_on_keeps_its_profile_until_learn_is_pressed(void **state)
{
    (void)state;
    rig *saved = taught_rig("denoise_mono", RATE, ""), *reopened = rig_new("denoise_mono", RATE);
    state_store *store = instance_state(reopened->plugin);
    assert_true(state_store_save(instance_state(saved->plugin), restore_into, store));
    instance_run(reopened->plugin, 0); // A host may ask for the latency first
    rig_set(reopened, "learn=1");
    assert_between(room_cut_db(reopened, RATE), 19, 20.1);
    rig_activate(reopened);
    assert_between(room_cut_db(reopened, RATE), 19, 20.1);
    rig_set(reopened, "learn=0");
    play_and_free(reopened, room(1, 0.3, RATE, 4));
    assert_false(state_store_take_change(store));

    learn(reopened, room(1, 0.5, RATE, 5));
    assert_true(state_store_take_change(store));
    rig_free(saved);
    rig_free(reopened);
}

static void learn_can_be_switched_off_and_on_while_the_host_is_stopped(void **state)
{
    (void)state;
    rig *saved = taught_rig("denoise_mono", RATE, ""), *reopened = rig_new("denoise_mono", RATE);
    state_store *store = instance_state(reopened->plugin);
    assert_true(state_store_save(instance_state(saved->plugin), restore_into, store));
    for (int i = 0; i < 3; i++) {
        rig_set(reopened, i == 1 ? "learn=0" : "learn=1");
        instance_run(reopened->plugin, 0);
    }
    assert_passes_unchanged(reopened);
    rig_free(saved);
    rig_free(reopened);
}

static void a_lesson_counts_if_the_host_resets_the_plugin_before_it_ends(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        rig *plugin = rig_new("denoise_mono", RATE);
        rig_set(plugin, "learn=1");
        play_and_free(plugin, room(1, 1.5, RATE, 1));
        rig_set(plugin, i ? "learn=0 precision=0" : "learn=0");
        rig_activate(plugin);
        assert_between(room_cut_db(plugin, RATE), 19, 20.1);
        assert_true(state_store_take_change(instance_state(plugin->plugin)));
        rig_free(plugin);
    }
}

static void a_damaged_profile_is_refused(void **state)
{
    (void)state;
    char too_long[BARK_BANDS * 9 + 10] = "";
    for (size_t line = 0; line <= BARK_BANDS; line++) {
        memcpy(too_long + 9 * line, "20 -90 0\n", 10);
    }
    const char *const texts[] = {"20 -90 0\n21", "20 nan 0", "0 -90 0",      "20 1e9 0",
                                 "20 -90 -1",    "hum",      "/ 20 -90 0 /", too_long};
    rig *plugin = rig_new("denoise_mono", RATE);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const saved_state saved = {{texts[i], strlen(texts[i]), 1}, ""};
        const state_note note = state_store_restore(instance_state(plugin->plugin), &saved);
        assert_true(note.failed && strstr(note.text, "damaged"));
    }
    assert_passes_unchanged(plugin);
    rig_free(plugin);
}

static void a_tap_on_learn_or_a_lesson_of_silence_keeps_the_profile(void **state)
{
    (void)state;
    rig *plugin = taught_rig("denoise_mono", RATE, "");
    audio tap = audio_silence(1, RATE / 10, RATE);
    audio_add_noise(&tap, 1e-5F, 4);
    learn(plugin, tap);
    learn(plugin, audio_silence(1, RATE, RATE));
    assert_between(room_cut_db(plugin, RATE), 19, 20.1);
    rig_free(plugin);
}

static void a_click_in_a_lesson_of_any_length_is_not_learnt(void **state)
{
    (void)state;
    const double lengths[] = {1, 8};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        float noise_db[2];
        for (int clicks = 0; clicks < 2; clicks++) {
            rig *plugin = rig_new("denoise_mono", RATE);
            audio noise = room(1, lengths[i], RATE, 1);
            noise.at[0][RATE / 2] += (float)clicks;
            rig_set(plugin, "learn=1");
            play_and_free(plugin, noise);
            noise_db[clicks] = *rig_control(plugin, "noise_db");
            rig_free(plugin);
        }
        assert_between(noise_db[1] - noise_db[0], 0, 1.5);
    }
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
        cmocka_unit_test(a_saved_profile_holds_at_another_rate_and_precision),
        cmocka_unit_test(a_saved_profile_holds_the_noise_of_each_channel),
        cmocka_unit_test(the_mono_plugin_takes_the_noise_of_a_channel_that_had_any),
        cmocka_unit_test(a_profile_of_version_1_serves_both_channels),
        cmocka_unit_test(a_project_saved_with_learn_on_keeps_its_profile_until_learn_is_pressed),
        cmocka_unit_test(learn_can_be_switched_off_and_on_while_the_host_is_stopped),
        cmocka_unit_test(a_lesson_counts_if_the_host_resets_the_plugin_before_it_ends),
        cmocka_unit_test(a_damaged_profile_is_refused),
        cmocka_unit_test(a_tap_on_learn_or_a_lesson_of_silence_keeps_the_profile),
        cmocka_unit_test(a_click_in_a_lesson_of_any_length_is_not_learnt),
        cmocka_unit_test(a_hum_stays_down_when_the_hiss_around_it_ends),
        cmocka_unit_test(the_noise_reads_its_level),
        cmocka_unit_test(adaptive_starts_shut_and_sits_out_a_gap_of_digital_silence),
        cmocka_unit_test(adaptive_follows_a_noise_that_jumps_or_fades_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
