#include "tests/unit/bank/listen.h"

static double sum_error_db(double rate, const char *settings)
{
    rig *plugin = rig_new("split_stereo", rate);
    const uint32_t latency = restart(plugin, settings);
    audio in = audio_silence(2, 2 * latency + 4000, rate);
    audio_add_noise(&in, 0.5F, 1);
    audio_add_sine(&in, 0.3F, 50);
    audio out = rig_render_with_change(plugin, &in, BLOCK_FRAMES, latency,
                                       "merge_63=1 merge_1000=1 merge_2000=1");
    for (uint32_t output = 2; output < out.channels; output++) {
        for (uint32_t i = 0; i < out.frames; i++) {
            out.at[output % 2][i] += out.at[output][i];
        }
    }
    const audio sum = {2, out.frames, rate, {out.at[0], out.at[1]}};
    const double error_db = audio_error_db(&sum, &in, latency);
    audio_free(&in);
    audio_free(&out);
    rig_free(plugin);
    return error_db;
}

static void the_outputs_sum_to_the_input_also_while_they_merge(void **state)
{
    (void)state;
    double worst_db = -300;
    for (size_t i = 0; i < COUNT_OF(STUDIO_RATES) + COUNT_OF(ODD_RATES); i++) {
        const double rate =
            i < COUNT_OF(ODD_RATES) ? ODD_RATES[i] : STUDIO_RATES[i - COUNT_OF(ODD_RATES)];
        worst_db = fmax(worst_db, sum_error_db(rate, "precision=0"));
        worst_db = fmax(worst_db, sum_error_db(rate, "precision=1"));
    }
    print_message("%.1f dB\n", worst_db);
    assert_at_most(worst_db, -135);
}

/// `outputs` says where each octave should come out.
static void check_routes(double rate, const char *settings, const uint32_t *outputs)
{
    rig *plugin = rig_new("split_mono", rate);
    rig_set(plugin, settings);
    audio responses = impulse_response(plugin, rate);
    for (uint32_t i = 0; i < BANK_OCTAVES * BANK_OCTAVES; i++) {
        const uint32_t octave = i / BANK_OCTAVES, output = i % BANK_OCTAVES;
        const double db = tone_response_db(&responses, output, bank_centre_hz(1, octave));
        if (output == outputs[octave]) {
            assert_between(db, -0.01, 0.01);
        } else {
            assert_at_most(db, -75);
        }
    }
    audio_free(&responses);
    rig_free(plugin);
}

static void each_octave_comes_out_of_its_own_output(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(STUDIO_RATES); i++) {
        check_routes(STUDIO_RATES[i], "", (const uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
    }
}

static void merged_octaves_come_out_of_the_lowest_one(void **state)
{
    (void)state;
    check_routes(48000, "merge_63=1 merge_125=1 merge_1000=1 merge_16000=1",
                 (const uint32_t[]){0, 0, 0, 3, 4, 4, 6, 7, 8, 8});
}

static void neighbours_cross_half_an_octave_from_their_centres(void **state)
{
    (void)state;
    rig *plugin = rig_new("split_mono", 44100);
    audio responses = impulse_response(plugin, 44100);
    for (uint32_t octave = 0; octave + 1 < BANK_OCTAVES; octave++) {
        const double hz = sqrt(bank_centre_hz(1, octave) * bank_centre_hz(1, octave + 1));
        assert_between(tone_response_db(&responses, octave, hz), -6.1, -5.9);
        assert_between(tone_response_db(&responses, octave + 1, hz), -6.1, -5.9);
    }
    audio_free(&responses);
    rig_free(plugin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_outputs_sum_to_the_input_also_while_they_merge),
        cmocka_unit_test(each_octave_comes_out_of_its_own_output),
        cmocka_unit_test(merged_octaves_come_out_of_the_lowest_one),
        cmocka_unit_test(neighbours_cross_half_an_octave_from_their_centres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
