#include "tests/unit/bank/listen.h"

static const double RATE = 48000;

enum {
    SETTLED = 24000,
    FRAMES = SETTLED + 24000
};

static rig *vocoder_at_normal(void)
{
    rig *plugin = rig_new("vocoder_stereo", RATE);
    rig_set(plugin, "precision=1 attack=4 release=40");
    return plugin;
}

/// The input has a tone of -30 dB at the centre of each octave from 250 Hz up, and the side-chain
/// has one. Gives each of the input's tones' gain.
static void play(rig *plugin, const char *settings, double side_hz, float side_peak,
                 double *gains_db)
{
    audio in = audio_silence(4, FRAMES, RATE);
    audio carrier = {2, FRAMES, RATE, {in.at[0], in.at[1]}};
    audio side = {2, FRAMES, RATE, {in.at[2], in.at[3]}};
    for (uint32_t octave = 3; octave < BANK_OCTAVES; octave++) {
        audio_add_sine(&carrier, powf(10, -1.5F), bank_centre_hz(1, octave));
    }
    audio_add_sine(&side, side_peak, side_hz);
    restart(plugin, settings);
    audio out = rig_render(plugin, &in, BLOCK_FRAMES);
    const audio steady = audio_part(&out, SETTLED, FRAMES - SETTLED);
    for (uint32_t octave = 3; octave < BANK_OCTAVES; octave++) {
        gains_db[octave] = tone_measure(&steady, 1, bank_centre_hz(1, octave)).level_db + 30;
    }
    audio_free(&in);
    audio_free(&out);
}

static void assert_only(const double *gains_db, uint32_t open_octave)
{
    for (uint32_t octave = 3; octave < BANK_OCTAVES; octave++) {
        assert_true(octave == open_octave || gains_db[octave] < gains_db[open_octave] - 45);
    }
}

static void the_output_has_the_side_chains_spectrum_and_level(void **state)
{
    (void)state;
    rig *plugin = vocoder_at_normal();
    double quiet[BANK_OCTAVES], loud[BANK_OCTAVES];
    play(plugin, "", 1000, 0.005F, quiet);
    play(plugin, "", 1000, 0.05F, loud);
    assert_only(loud, 5);
    assert_between(loud[5] - quiet[5], 19.9, 20.1);
    play(plugin, "gain=-6 tilt=3", bank_centre_hz(1, 7), 0.005F, loud);
    assert_between(loud[7] - quiet[5], -0.1, 0.1);
    play(plugin, "gain=0 tilt=0", 1000, 0, quiet);
    assert_at_most(quiet[5], -120);
    play(plugin, "mix=50", 1000, 0, quiet);
    assert_between(quiet[5], -6.1, -5.9);
    rig_free(plugin);
}

static void the_formant_shift_moves_the_spectrum_at_every_resolution(void **state)
{
    (void)state;
    rig *plugin = vocoder_at_normal();
    double gains_db[BANK_OCTAVES];
    for (uint32_t per_octave = 3; per_octave <= 24; per_octave *= 2) {
        *rig_control(plugin, "resolution") = (float)per_octave;
        play(plugin, "formant_shift=12", 1000, 0.01F, gains_db);
        assert_only(gains_db, 6);
        play(plugin, "formant_shift=-7", bank_octaves_to_hz(7.0 / 12), 0.01F, gains_db);
        assert_only(gains_db, 5);
    }
    rig_free(plugin);
}

static void ducking_turns_down_only_the_side_chains_bands(void **state)
{
    (void)state;
    rig *plugin = vocoder_at_normal();
    double gains_db[BANK_OCTAVES];
    play(plugin, "mode=1 threshold=-40 ratio=2", 1000, 0.1F, gains_db);
    for (uint32_t octave = 3; octave < BANK_OCTAVES; octave++) {
        assert_between(gains_db[octave] + (octave == 5 ? 10 : 0), -0.1, 0.1);
    }
    rig_free(plugin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_output_has_the_side_chains_spectrum_and_level),
        cmocka_unit_test(the_formant_shift_moves_the_spectrum_at_every_resolution),
        cmocka_unit_test(ducking_turns_down_only_the_side_chains_bands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
