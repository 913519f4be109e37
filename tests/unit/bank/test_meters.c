#include "tests/unit/bank/listen.h"

/// Class 1 of IEC 61260-1 for thirds of an octave, on both sides of the centre.
static const struct {
    double ratio, least_db, most_db;
} MASK[] = {{1, -0.4, 0.4},     {1.027, -0.4, 0.5}, {1.056, -0.4, 0.7},
            {1.087, -0.4, 1.4}, {1.122, 1.2, 5.3},  {1.294, 16.6, 999},
            {1.882, 40.5, 999}, {3.054, 60, 999},   {5.392, 70, 999}};

static double level_db(rig *plugin, uint32_t third)
{
    return (double)*rig_control(plugin, bank_controls[BANK_FIRST_LEVEL + third].symbol);
}

/// It fades in, since a meter takes seconds to fall from a sudden start's splatter.
static void play_tone(rig *plugin, double rate, double hz)
{
    audio in = audio_silence(1, (uint32_t)(rate * (hz < 200 ? 3.5 : 2)), rate);
    for (uint32_t i = 0; i < in.frames; i++) {
        const double x = fmin(i / (0.3 * rate), 1);
        in.at[0][i] = (float)(x * x * (3 - 2 * x) * sin(2 * M_PI * fmod(hz / rate * i, 1)));
    }
    rig_activate(plugin);
    rig_run(plugin, &in, &in, BLOCK_FRAMES);
    audio_free(&in);
}

/// A tone checks its own band at one point of the mask, and every far band against the floor.
static void check_tone(rig *plugin, double rate, double hz)
{
    play_tone(plugin, rate, hz);
    for (uint32_t third = 0; third < BANK_THIRDS; third++) {
        const double ratio = fmax(hz / third_hz(third), third_hz(third) / hz);
        for (size_t i = 0; i < COUNT_OF(MASK); i++) {
            if (ratio > MASK[i].ratio - 1e-6) {
                assert_at_least(-level_db(plugin, third), MASK[i].least_db);
            }
            if (ratio < MASK[i].ratio + 1e-6) {
                assert_at_most(-level_db(plugin, third), MASK[i].most_db);
            }
        }
    }
}

static void check_mask(double rate, const char *settings, uint32_t first_third, uint32_t every)
{
    rig *plugin = rig_new("bank_mono", rate);
    rig_set(plugin, settings);
    for (uint32_t third = first_third; third < BANK_THIRDS; third += every) {
        for (int point = -4; point <= 4; point++) {
            const double hz = third_hz(third) * pow(MASK[abs(point)].ratio, point < 0 ? -1 : 1);
            if (hz < rate / 2) {
                check_tone(plugin, rate, hz);
            }
        }
    }
    rig_free(plugin);
}

static void the_meters_meet_class_1_at_every_precision(void **state)
{
    (void)state;
    check_mask(44100, "precision=0", 0, 1);
    check_mask(48000, "precision=1", 0, 2);
    check_mask(96000, "precision=2", 2, 7);
    check_mask(192000, "precision=1", 0, 15);
}

static void noise_reads_as_the_bands_are_wide(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_stereo", 48000);
    audio in = audio_silence(2, 4800, 48000), out = audio_silence(2, 4800, 48000);
    double power[BANK_THIRDS] = {0};
    for (uint64_t block = 0; block < 210; block++) {
        memset(in.at[0], 0, in.frames * sizeof(float));
        memset(in.at[1], 0, in.frames * sizeof(float));
        audio_add_noise(&in, 1, block);
        rig_run(plugin, &in, &out, BLOCK_FRAMES);
        for (uint32_t third = 0; third < BANK_THIRDS && block >= 10; third++) {
            power[third] += pow(10, level_db(plugin, third) / 10) / 200;
        }
    }
    for (uint32_t third = 12; third < BANK_THIRDS; third++) {
        const double width_hz = third_hz(third) * (pow(10, 0.05) - pow(10, -0.05));
        assert_between(10 * log10(power[third] / (2.0 / 3 * width_hz / 24000)), -0.4, 0.4);
    }
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

/// Narrow bands are measured in only some of the steps. The widest varies by 1.5 dB, since a tick
/// has too few looks for it.
static void a_click_reads_the_same_wherever_it_falls(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", 48000);
    double first_db[BANK_THIRDS];
    for (uint32_t frame = 0; frame < 4096; frame += 259) {
        double energy[BANK_THIRDS] = {0};
        audio in = audio_silence(1, 256 * 512, 48000);
        in.at[0][frame] = 1;
        rig_activate(plugin);
        for (uint32_t done = 0; done < in.frames; done += 512) {
            const audio part = audio_part(&in, done, 512);
            rig_run(plugin, &part, &part, BLOCK_FRAMES);
            for (uint32_t third = 0; third < BANK_THIRDS; third++) {
                energy[third] += pow(10, level_db(plugin, third) / 10);
            }
        }
        for (uint32_t third = 0; third + 1 < BANK_THIRDS; third++) {
            first_db[third] = frame == 0 ? 10 * log10(energy[third]) : first_db[third];
            assert_between(10 * log10(energy[third]) - first_db[third], -0.2, 0.2);
        }
        audio_free(&in);
    }
    rig_free(plugin);
}

static void meters_that_are_off_read_silence(void **state)
{
    (void)state;
    rig *plugin = rig_new("bank_mono", 48000);
    audio in = audio_silence(1, 48000, 48000);
    audio_add_sine(&in, 1, 1000);
    audio out = rig_render_with_change(plugin, &in, BLOCK_FRAMES, 40000, "meters=0");
    assert_between(level_db(plugin, 17), BANK_SILENCE_DB, BANK_SILENCE_DB);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
}

static void every_window_gets_levels(void **state)
{
    (void)state;
    const char *const labels[] = {"bank_stereo", "vocoder_stereo", "split_mono"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        rig *plugin = rig_new(labels[i], 48000);
        audio in = audio_silence(1, 4800, 48000), out = audio_silence(plugin->outputs, 4800, 48000);
        audio_add_sine(&in, 0.1F, 1000);
        bank_display_data shown;
        for (int frame = 0; frame < 12; frame++) {
            rig_run(plugin, &in, &out, BLOCK_FRAMES);
            instance_display(plugin->plugin, &shown);
        }
        assert_between(shown.levels_db[17], -20.1, -19.9);
        audio_free(&in);
        audio_free(&out);
        rig_free(plugin);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_meters_meet_class_1_at_every_precision),
        cmocka_unit_test(noise_reads_as_the_bands_are_wide),
        cmocka_unit_test(a_click_reads_the_same_wherever_it_falls),
        cmocka_unit_test(meters_that_are_off_read_silence),
        cmocka_unit_test(every_window_gets_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
