// What every plugin must stand, at seeded random settings.
#include "tests/support/targets.h"
#include "tests/support/workloads.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    RATE = 48000,
    HUGE_BLOCK = 65536
};

static rig *shuffled_rig(const plugin_class *plugin, double rate, uint64_t seed)
{
    rig *self = rig_new_of(plugin, rate);
    workload_shuffle(self, 0.5, &seed);
    return self;
}

static void assert_same(const audio *got, const audio *wanted)
{
    for (uint32_t c = 0; c < wanted->channels; c++) {
        assert_memory_equal(got->at[c], wanted->at[c], wanted->frames * sizeof(float));
    }
}

static void assert_finite(const audio *clip)
{
    assert_at_most(audio_level_db(clip), 200);
}

/// In place, in blocks of random length from 0 up.
static audio render_roughly(rig *plugin, const audio *in, uint64_t seed)
{
    audio out = audio_silence(plugin->outputs, in->frames, in->rate);
    for (uint32_t c = 0; c < MIN(in->channels, out.channels); c++) {
        memcpy(out.at[c], in->at[c], in->frames * sizeof(float));
    }
    for (uint32_t at = 0; at < in->frames;) {
        const audio part =
            audio_part(&out, at, random_next(&seed) % (1U << random_next(&seed) % 13));
        if (part.frames == 0) {
            plugin->interface->run(plugin, 0);
        }
        rig_run(plugin, &part, &part, HUGE_BLOCK);
        at += part.frames;
    }
    return out;
}

static void block_lengths_shared_buffers_and_reactivation_change_nothing(void **state)
{
    (void)state;
    audio music = workload_music(HUGE_BLOCK + 5000, RATE);
    for (uint64_t i = 0; plugin_bundle[i]; i++) {
        rig *plugin = shuffled_rig(plugin_bundle[i], RATE, i);
        audio wanted = rig_render(plugin, &music, HUGE_BLOCK);
        rig_activate(plugin);
        audio by_frames = rig_render(plugin, &music, 1);
        rig_activate(plugin);
        audio rough = render_roughly(plugin, &music, i);
        assert_same(&by_frames, &wanted);
        assert_same(&rough, &wanted);
        audio_free(&wanted);
        audio_free(&by_frames);
        audio_free(&rough);
        rig_free(plugin);
    }
    audio_free(&music);
}

static double final_level_db(rig *plugin, const audio *in)
{
    rig_activate(plugin);
    audio out = rig_render(plugin, in, 256);
    const audio end = audio_part(&out, out.frames - RATE / 2, RATE / 2);
    const double level_db = audio_level_db(&end);
    audio_free(&out);
    return level_db;
}

static void a_burst_of_garbage_leaves_no_trace(void **state)
{
    (void)state;
    const float garbage[] = {NAN, INFINITY, -FLT_MAX, 1e20F, 60000, -60000, 1e-42F};
    audio clean = workload_music(3 * RATE, RATE);
    audio soiled = workload_music(3 * RATE, RATE);
    for (uint32_t i = 0; i < 500; i++) {
        soiled.at[i % 2][1000 + i] = garbage[i % COUNT_OF(garbage)];
    }
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        rig *plugin = workload_rig(&workloads[i], RATE);
        assert_between(final_level_db(plugin, &soiled) - final_level_db(plugin, &clean), -1, 1);
        rig_free(plugin);
    }
    audio_free(&clean);
    audio_free(&soiled);
}

static void wild_controls_keep_everything_finite(void **state)
{
    (void)state;
    const float wild[] = {NAN, INFINITY, -INFINITY, 1e30F, -1e30F, 1e-40F};
    audio music = workload_music(RATE / 8, RATE);
    uint64_t seed = 1;
    for (size_t i = 0; plugin_bundle[i]; i++) {
        rig *plugin = rig_new_of(plugin_bundle[i], RATE);
        for (int round = 0; round < 8; round++) {
            for (uint32_t c = PLUGIN_FIRST_CONTROL; c < plugin->control_count; c++) {
                plugin->values[c] = wild[random_next(&seed) % COUNT_OF(wild)];
            }
            audio out = rig_render(plugin, &music, 512);
            assert_finite(&out);
            audio_free(&out);
        }
        rig_free(plugin);
    }
    audio_free(&music);
}

static void every_supported_rate_works_within_the_declared_latency(void **state)
{
    (void)state;
    const double rates[] = {PLUGIN_MIN_RATE, 11025, 44100, 96000, PLUGIN_MAX_RATE};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        audio music = workload_music(20000, rates[r]);
        for (size_t i = 0; plugin_bundle[i]; i++) {
            rig *plugin = shuffled_rig(plugin_bundle[i], rates[r], 100 * r + i);
            audio out = rig_render(plugin, &music, 512);
            assert_finite(&out);
            assert_at_most(*rig_control(plugin, "latency"),
                           plugin_bundle[i]->controls[PLUGIN_LATENCY].maximum);
            audio_free(&out);
            rig_free(plugin);
        }
        audio_free(&music);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(block_lengths_shared_buffers_and_reactivation_change_nothing),
        cmocka_unit_test(a_burst_of_garbage_leaves_no_trace),
        cmocka_unit_test(wild_controls_keep_everything_finite),
        cmocka_unit_test(every_supported_rate_works_within_the_declared_latency),
    };
    target_enter(NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
