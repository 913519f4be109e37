// Resynth as a stream: latency, sample rates, blocks, bad input, memory and its display.
#include "common/simd/simd.h"
#include "common/util.h"
#include "plugins/resynth/display.h"
#include "plugins/resynth/ports.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"
#include "tests/support/tone.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EVERYTHING                                                                                 \
    "pitch=3 formant=1 snap=60 stretch=5 harmony_1_level=-3 harmony_2_level=-6 "                   \
    "harmony_3_level=-9 voices=2 blur=0.2 "

static const double RATES[] = {8000, 22050, 44100, 48000, 96000, 192000, 384000};

static rig *start(const char *label, double rate, const char *settings)
{
    rig *plugin = rig_new(label, rate);
    rig_set(plugin, "backend=1");
    rig_set(plugin, settings);
    instance_run(plugin->plugin, 0);
    return plugin;
}

static uint32_t restart_at(rig *plugin, resynth_window window)
{
    *rig_control(plugin, "window") = (float)window;
    rig_activate(plugin);
    instance_run(plugin->plugin, 0);
    return (uint32_t)*rig_control(plugin, "latency");
}

static audio tones_in_noise(uint32_t frames, double rate)
{
    audio clip = audio_silence(2, frames, rate);
    audio_add_noise(&clip, 0.1F, 1);
    audio_add_sine(&clip, 0.2F, 220);
    audio_add_sine(&clip, 0.2F, 261);
    return clip;
}

static void latency_depends_only_on_the_window_and_the_rate(void **state)
{
    (void)state;
    static const uint32_t frames_at_48k[] = {1280, 2560, 4608};
    rig *plain = start("resynth_mono", 48000, ""),
        *busy = start("resynth_stereo", 96000, EVERYTHING);
    for (resynth_window window = 0; window < RESYNTH_WINDOW_COUNT; window++) {
        assert_int_equal(restart_at(plain, window), frames_at_48k[window]);
        assert_int_equal(restart_at(busy, window), 2 * frames_at_48k[window]);
    }
    rig_free(plain);
    rig_free(busy);
}

/// A tiny frequency shift sends the sound the whole way, and hardly changes it.
static void the_input_comes_back_at_every_rate_and_window(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        rig *plugin = start("resynth_stereo", RATES[i], "");
        audio in = audio_silence(2, (uint32_t)(0.3 * RATES[i]), RATES[i]);
        audio_add_sine(&in, 0.3F, 700);
        for (uint32_t k = 0; k < in.frames; k++) {
            in.at[0][k] *= in.at[1][k] = sinf((float)M_PI * (float)k / (float)in.frames);
            in.at[1][k] *= -in.at[0][k];
        }
        for (uint32_t pass = 0; pass < 2 * RESYNTH_WINDOW_COUNT; pass++) {
            rig_set(plugin, pass % 2 ? "frequency_shift=0.0001" : "frequency_shift=0");
            const uint32_t latency = restart_at(plugin, pass / 2);
            audio out = rig_render(plugin, &in, 1000);
            assert_at_most(audio_error_db(&out, &in, latency), pass % 2 ? -55 : -150);
            audio_free(&out);
        }
        audio_free(&in);
        rig_free(plugin);
    }
}

static void a_sine_is_shifted_cleanly_at_every_rate(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        rig *plugin = start("resynth_mono", RATES[i], "pitch=-5");
        const double hz = fmin(0.3 * RATES[i], 30000);
        audio in = audio_silence(1, (uint32_t)(0.3 * RATES[i]), RATES[i]);
        audio_add_sine(&in, 0.5F, hz);
        audio out = rig_render(plugin, &in, 1000);
        const audio steady = audio_part(&out, in.frames * 3 / 4, in.frames / 4);
        const tone_fit fit = tone_measure(&steady, 0, hz * exp2(-5.0 / 12));
        assert_between(fit.level_db, -6.07, -5.97);
        assert_at_most(fit.rest_db, -65);
        audio_free(&in);
        audio_free(&out);
        rig_free(plugin);
    }
}

/// The effects come in after a third of the clip, and the window looks on if `is_watched`.
static audio play_in_blocks(rig *plugin, const audio *in, uint32_t block_frames, bool is_watched)
{
    const audio out = audio_silence(2, in->frames, in->rate);
    rig_set(plugin, "pitch=0 formant=0 snap=0 stretch=0 harmony_1_level=-60 harmony_2_level=-60 "
                    "harmony_3_level=-60 voices=1 blur=0 partials=4096");
    rig_activate(plugin);
    for (uint32_t first = 0; first < in->frames; first += 1000) {
        const audio in_part = audio_part(in, first, 1000), out_part = audio_part(&out, first, 1000);
        rig_set(plugin, first < in->frames / 3 ? "" : EVERYTHING "partials=50");
        rig_run(plugin, &in_part, &out_part, block_frames);
        if (is_watched) {
            instance_display(plugin->plugin, &(resynth_display_data){0});
        }
    }
    return out;
}

static void blocks_restarts_and_an_open_window_change_nothing(void **state)
{
    (void)state;
    static const uint32_t blocks[] = {1, 64, 333, 1000};
    rig *plugin = start("resynth_stereo", 48000, "");
    audio in = tones_in_noise(18000, 48000), wanted = play_in_blocks(plugin, &in, 1000, false);
    assert_at_least(audio_error_db(&wanted, &in, 2560), -6);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        audio got = play_in_blocks(plugin, &in, blocks[i], i % 2);
        assert_at_most(audio_error_db(&got, &wanted, 0), -300);
        audio_free(&got);
    }
    audio_free(&in);
    audio_free(&wanted);
    rig_free(plugin);
}

static void it_recovers_from_bad_samples_within_a_window(void **state)
{
    (void)state;
    rig *plugin = start("resynth_stereo", 48000, "pitch=7 formant=1 snap=100 harmony_1_level=0");
    audio in = audio_silence(2, 24000, 48000);
    audio_add_sine(&in, 0.1F, 440);
    for (uint32_t i = 2000; i < 6000; i++) {
        in.at[i % 2][i] = (const float[]){NAN, INFINITY, -3e38F, 1e30F, 1e-40F}[i % 5];
    }
    audio out = rig_render(plugin, &in, 500);
    assert_true(isfinite(audio_level_db(&out)));
    const audio later = audio_part(&out, 12000, 12000);
    assert_between(audio_level_db(&later), -21, -19);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

static void set_at_random(rig *plugin, uint64_t *seed)
{
    for (uint32_t slot = PLUGIN_FIRST_CONTROL; slot < RESYNTH_ALIGN_DRY; slot++) {
        const port_info *port = &resynth_controls[slot];
        if (slot >= RESYNTH_WINDOW && slot < RESYNTH_RETUNE) {
            continue;
        }
        const float anywhere =
            (float)random_between(seed, (double)port->minimum, (double)port->maximum);
        const float values[] = {port->initial, port->initial, port->minimum, port->maximum,
                                anywhere};
        *rig_control(plugin, port->symbol) = values[random_next(seed) % COUNT_OF(values)];
    }
    if (random_next(seed) % 8) { // Many voices are slow
        *rig_control(plugin, "voices") = (float)(1 + random_next(seed) % 3);
    }
}

/// Noise, silence, clicks, an offset, half the sample rate and a square wave.
static void fill_with_extremes(audio *clip, float peak, uint64_t *seed)
{
    const uint32_t kind = random_next(seed) % 6;
    for (uint32_t i = 0; i < clip->frames; i++) {
        const float samples[] = {0, 0, i % 700 ? 0 : 1, 1, i % 2 ? 1 : -1, i / 50 % 2 ? 1 : -1};
        clip->at[0][i] = clip->at[1][i] = peak * samples[kind];
    }
    audio_add_noise(clip, kind ? 0 : peak, *seed);
}

/// Plays random sounds at random settings. A new twin with the narrowest vectors and other blocks
/// would differ if anything of the plugin's past, or of a vector's spare lanes, were used.
static void play_beside_a_twin(rig *plugin, double rate, float peak, uint64_t *seed)
{
    setenv("WARPFX_SIMD", simd_level_name((simd_level)0), 1);
    rig *twin = rig_new("resynth_stereo", rate);
    unsetenv("WARPFX_SIMD");
    audio in = audio_silence(2, (uint32_t)(0.1 * rate), rate);
    rig_activate(plugin);
    for (uint32_t step = 0; step < 8; step++) {
        set_at_random(plugin, seed);
        memcpy(twin->values, plugin->values, sizeof twin->values);
        fill_with_extremes(&in, peak, seed);
        audio out = rig_render(plugin, &in, 777), twin_out = rig_render(twin, &in, 100);
        const double level_db = audio_level_db(&out) - 20 * log10((double)peak);
        assert_at_most(level_db, 21); // Four parts at their loudest
        assert_at_most(audio_error_db(&twin_out, &out, 0) + MIN(level_db, 0), -100);
        audio_free(&out);
        audio_free(&twin_out);
    }
    audio_free(&in);
    rig_free(twin);
}

static void any_settings_give_a_bounded_sound_that_is_always_the_same(void **state)
{
    (void)state;
    static const float peaks[] = {0.5F, 30000};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        rig *plugin = start("resynth_stereo", RATES[i], "");
        for (uint32_t window = 0; window < RESYNTH_WINDOW_COUNT; window++) {
            *rig_control(plugin, "window") = (float)window;
            play_beside_a_twin(plugin, RATES[i], peaks[(i + window) % COUNT_OF(peaks)], &seed);
        }
        rig_free(plugin);
    }
}

static size_t heap_bytes(void)
{
    const struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

static void an_instance_takes_at_most_16_megabytes(void **state)
{
    (void)state;
    const size_t before = heap_bytes();
    rig *plugin = start("resynth_stereo", PLUGIN_MAX_RATE, "window=2");
    assert_at_most(heap_bytes() - before, 16e6);
    rig_free(plugin);
}

static void assert_shown(resynth_display_partial partial, double hz, double level_db)
{
    assert_between(partial.hz, hz - 0.1, hz + 0.1);
    assert_between(partial.level_db, level_db - 0.1, level_db + 0.1);
}

static void the_display_lists_the_strongest_partials_in_and_out(void **state)
{
    (void)state;
    audio in = audio_silence(2, 12000, 48000);
    audio_add_noise(&in, 0.001F, 1);
    audio_add_sine(&in, 0.1F, 300);
    audio_add_sine(&in, 1, 1000);
    for (int octaves = 0; octaves < 2; octaves++) {
        rig *plugin =
            start(octaves ? "resynth_mono" : "resynth_stereo", 48000, octaves ? "pitch=12" : "");
        resynth_display_data shown;
        instance_display(plugin->plugin, &shown); // From now on it is watched
        audio out = rig_render(plugin, &in, 1000);
        instance_display(plugin->plugin, &shown);
        assert_int_equal(shown.in.count, RESYNTH_DISPLAY_PARTIALS);
        assert_shown(shown.in.at[0], 1000, 0);
        assert_shown(shown.in.at[1], 300, -20);
        assert_shown(shown.out.at[0], 1000 << octaves, 0);
        assert_shown(shown.out.at[1], 300 << octaves, -20);
        audio_free(&out);
        rig_free(plugin);
    }
    audio_free(&in);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(latency_depends_only_on_the_window_and_the_rate),
        cmocka_unit_test(the_input_comes_back_at_every_rate_and_window),
        cmocka_unit_test(a_sine_is_shifted_cleanly_at_every_rate),
        cmocka_unit_test(blocks_restarts_and_an_open_window_change_nothing),
        cmocka_unit_test(it_recovers_from_bad_samples_within_a_window),
        cmocka_unit_test(any_settings_give_a_bounded_sound_that_is_always_the_same),
        cmocka_unit_test(an_instance_takes_at_most_16_megabytes),
        cmocka_unit_test(the_display_lists_the_strongest_partials_in_and_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
