// Digital silence and gains at rest each take a short cut. The reference is a second plugin that is
// kept off both, by a trace of noise and by a gain that trembles in its last bit.
#include "tests/unit/bank/listen.h"

enum {
    BLOCK = 100,
    MEAN_BLOCKS_AT_REST = 20,
    SEEDS = 4
};

static const double SECONDS = 6;
static const float TRACE = 1e-12F;

static const struct {
    const char *label, *settings;
    double rate;
    const char *changes[4]; ///< They come in turn
} CASES[] = {
    {"bank_stereo",
     "precision=0 meters=0 band_20=18 band_500=-9",
     16000,
     {"band_4000=9", "band_1000=12", "band_4000=0", "band_1000=0"}},
    {"bank_mono",
     "precision=1 band_100=6",
     44100,
     {"band_8000=-12", "dynamics=2 meters=0", "band_8000=3 meters=1", "dynamics=0"}},
    {"bank_stereo",
     "precision=2 band_20=18 band_25=-18 band_2000=6",
     8000,
     {"meters=0", "band_3150=9", "meters=1", "band_3150=-9"}},
    {"bank_stereo",
     "meters=0 dynamics=2 threshold=-60 release=2000",
     8000,
     {"release=900 band_800=6", "resolution=12", "dynamics=1 attack=200",
      "dynamics=2 resolution=3"}},
    {"vocoder_stereo",
     "precision=1 threshold=-60 release=1500",
     8000,
     {"mix=70", "mode=1", "mix=100", "mode=0"}},
    {"split_stereo",
     "precision=0",
     16000,
     {"merge_500=1", "precision=1", "merge_500=0", "precision=0"}},
};

/// Bursts and gaps, from a few frames to longer than anything rings. Some bursts leave out half of
/// the inputs: a channel, or the vocoder's main input or side-chain.
static void add_bursts(const audio *in, uint64_t seed)
{
    for (uint32_t frame = 0; frame < in->frames;) {
        const uint32_t wanted = (uint32_t)(random_between(&seed, 0.001, 0.6) * in->rate);
        audio burst = audio_part(in, frame, MIN(wanted, in->frames - frame));
        const uint32_t half = random_next(&seed) % 4;
        if (half < 2 && burst.channels > 1) {
            burst.channels /= 2;
            memmove(burst.at, burst.at + half * burst.channels, burst.channels * sizeof *burst.at);
        }
        audio_add_noise(&burst, 0.3F, random_next(&seed));
        frame += wanted + (uint32_t)(2 * pow(random_between(&seed, 0, 1), 2) * in->rate);
    }
}

static void assert_same_display(rig *plugins[2])
{
    bank_display_data shown[2];
    for (size_t i = 0; i < 2; i++) {
        instance_display(plugins[i]->plugin, &shown[i]);
    }
    for (size_t third = 0; third < BANK_THIRDS; third++) {
        assert_at_most(fabsf(shown[0].levels_db[third] - shown[1].levels_db[third]), 0.01);
    }
    for (size_t band = 0; band < BANK_MAX_BANDS; band++) {
        assert_at_most(fabsf(shown[0].gains_db[band] - shown[1].gains_db[band]), 0.01);
    }
}

/// Plays a clip through each plugin; the second is the reference.
static void play_both(size_t which, rig *plugins[2], const audio in[2], const audio out[2],
                      uint64_t seed)
{
    const bool has_window = seed / 2 % 2;
    float *gain = rig_find_control(plugins[1], "gain");
    for (uint32_t frame = 0, changes = 0; frame + BLOCK <= in->frames; frame += BLOCK) {
        changes += random_next(&seed) % MEAN_BLOCKS_AT_REST == 0;
        if (gain) {
            *gain = *gain == 0 ? 1e-6F : 0;
        }
        for (size_t i = 0; i < 2; i++) {
            const audio from = audio_part(&in[i], frame, BLOCK),
                        to = audio_part(&out[i], frame, BLOCK);
            rig_set(plugins[i], CASES[which].changes[changes % COUNT_OF(CASES->changes)]);
            rig_run(plugins[i], &from, &to, BLOCK);
        }
        if (has_window && frame % (5 * BLOCK) == 0) {
            assert_same_display(plugins);
        }
    }
}

static void check_case(size_t which, uint64_t seed)
{
    const double rate = CASES[which].rate;
    rig *plugins[2];
    audio in[2], out[2];
    for (size_t i = 0; i < 2; i++) {
        plugins[i] = rig_new(CASES[which].label, rate);
        instance_set_timing(plugins[i]->plugin, seed % 2 ? CONTROLS_AT_ONCE : CONTROLS_WITH_AUDIO);
        rig_set(plugins[i], CASES[which].settings);
        in[i] = audio_silence(plugins[i]->inputs, (uint32_t)(SECONDS * rate), rate);
        out[i] = audio_silence(plugins[i]->outputs, in[i].frames, rate);
        add_bursts(&in[i], seed);
    }
    audio_add_noise(&in[1], TRACE, seed);
    play_both(which, plugins, in, out, seed);
    assert_at_most(audio_error_db(&out[0], &out[1], 0), -125);
    for (size_t i = 0; i < 2; i++) {
        audio_free(&in[i]);
        audio_free(&out[i]);
        rig_free(plugins[i]);
    }
}

static void short_cuts_change_neither_the_sound_nor_the_meters(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < COUNT_OF(CASES) * SEEDS; seed++) {
        check_case(seed / SEEDS, seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_cuts_change_neither_the_sound_nor_the_meters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
