// How Denoise learns a noise profile, and what projects and presets keep of it.
#include "common/util.h"
#include "plugins/bank/scale.h"
#include "tests/unit/denoise/room.h"

#include <string.h>

static bool restore_into(void *store, const saved_state *saved)
{
    return !state_store_restore(store, saved).failed;
}

static void save_and_reopen(rig *from, rig *to)
{
    assert_true(
        state_store_save(instance_state(from->plugin), restore_into, instance_state(to->plugin)));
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
        save_and_reopen(first, second);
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
    save_and_reopen(first, second);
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
        save_and_reopen(stereo, mono);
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
    save_and_reopen(saved, reopened);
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
    save_and_reopen(saved, reopened);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
