// Settings that change while each plugin plays: neither the blocks nor the back end may matter.
#include "tests/support/targets.h"
#include "tests/unit/bank/listen.h"

static const struct {
    const char *label, *settings, *change;
} CASES[] = {
    {"bank_stereo", "band_100=9 band_2000=-12 dynamics=2 resolution=24 threshold=-50 link=50",
     "band_5000=6 dynamics=1 resolution=6 threshold=-40 ratio=16"},
    {"bank_mono", "precision=0 band_800=-9", "dynamics=1 gain=3 threshold=-35"},
    {"bank_stereo", "meters=0 band_20=6 band_1600=4 band_16000=9", "band_3150=-12 gain=-2"},
    {"vocoder_stereo", "precision=1 resolution=12 formant_shift=2.5", "mode=1 threshold=-50"},
    {"vocoder_stereo", "precision=0 level_from=1 unvoiced=50", "mix=60 gain=-3"},
    {"bank_stereo", "precision=3 band_100=9 band_2000=-12", "band_5000=6 gain=-2"},
    {"bank_stereo", "precision=3 channels=2 band_800=-9", "dynamics=2 threshold=-40"},
    {"bank_mono", "precision=3 dynamics=2 resolution=6 threshold=-40", "dynamics=0 band_63=3"},
    {"vocoder_stereo", "resolution=24 level_from=1 unvoiced=50", "mode=1 threshold=-50 link=0"},
    {"split_stereo", "merge_250=1", "merge_250=0 merge_4000=1"},
};

static const double SECONDS = 0.6;

static audio noise_and_tone(void)
{
    audio in = audio_silence(2, (uint32_t)(SECONDS * 44100), 44100);
    audio_add_noise(&in, 0.2F, 1);
    audio_add_sine(&in, 0.3F, 110);
    return in;
}

/// The change comes a fifth of the way in, on a frame that starts neither a step nor a tick.
static audio play(size_t which, const audio *in, uint32_t block_frames, backend_id backend)
{
    rig *plugin = rig_new(CASES[which].label, in->rate);
    rig_set(plugin, CASES[which].settings);
    audio out = audio_silence(plugin->outputs, in->frames, in->rate);
    const uint32_t ends[] = {0, in->frames / 5 | 1, in->frames};
    for (size_t half = 0; half < 2; half++) {
        const audio from = audio_part(in, ends[half], ends[half + 1] - ends[half]);
        const audio to = audio_part(&out, ends[half], from.frames);
        rig_run(plugin, &from, &to, block_frames);
        rig_set(plugin, CASES[which].change);
    }
    backend = *rig_control(plugin, "precision") == BANK_ZERO ? BACKEND_CPU : backend;
    assert_int_equal(*rig_control(plugin, "active_backend"), backend);
    assert_int_equal(*rig_control(plugin, "gpu_share"), backend != BACKEND_CPU);
    rig_free(plugin);
    return out;
}

static void block_lengths_change_nothing(void **state)
{
    (void)state;
    audio in = noise_and_tone();
    const uint32_t lengths[] = {1, 63, 512};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        audio wanted = play(i, &in, 65536, BACKEND_CPU);
        for (size_t n = 0; n < COUNT_OF(lengths); n++) {
            audio got = play(i, &in, lengths[n], BACKEND_CPU);
            assert_at_most(audio_error_db(&got, &wanted, 0), -300);
            audio_free(&got);
        }
        audio_free(&wanted);
    }
    audio_free(&in);
}

static double disagreement_db(const test_target *target, size_t which, const audio *in)
{
    target_enter(NULL);
    audio wanted = play(which, in, BLOCK_FRAMES, BACKEND_CPU);
    target_enter(target);
    audio got = play(which, in, BLOCK_FRAMES, target->backend);
    const double db = audio_error_db(&got, &wanted, 0);
    audio_free(&got);
    audio_free(&wanted);
    return db;
}

static void every_back_end_gives_the_same_sound(void **state)
{
    rig *keeps_the_device = rig_new("split_mono", 8000);
    audio in = noise_and_tone();
    double worst_db = -300;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        worst_db = fmax(worst_db, disagreement_db(*state, i, &in));
    }
    audio_free(&in);
    print_message("%.1f dB\n", worst_db);
    assert_at_most(worst_db, -100);
    rig_free(keeps_the_device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(block_lengths_change_nothing),
    };
    const struct CMUnitTest everywhere[] = {cmocka_unit_test(every_back_end_gives_the_same_sound)};
    target_enter(NULL);
    return cmocka_run_group_tests(tests, NULL, NULL) + run_on_every_target(everywhere);
}
