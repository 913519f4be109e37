// Filtering by transforms against the plain sum, however a run falls into blocks, with each
// instruction set.
#include "plugins/bank/job/overlap_save.h"

#include "tests/support/audio.h"
#include "tests/support/check.h"

#include <math.h>

enum {
    MOST_HALF_TAPS = OVERLAP_SAVE_MAX_SIZE / 2 - 16,
    MOST_SAMPLES = 4096,
    CASES = 200
};

static uint32_t even_up_to(uint32_t most, uint64_t *seed)
{
    return 2 * (uint32_t)lround(pow(most / 2.0, random_between(seed, 0.3, 1)));
}

static void check_run(overlap_save_plan *plan, const audio *noise, uint64_t seed)
{
    static overlap_save filter;
    static float out[MOST_SAMPLES];
    const uint32_t count = even_up_to(MOST_HALF_TAPS, &seed);
    const uint32_t samples = even_up_to(MOST_SAMPLES, &seed);
    const float *in = noise->at[0] + count, *half_taps = noise->at[1];
    overlap_save_design(&filter, plan, half_taps, count);
    overlap_save_run(&filter, plan, in, out, samples);
    for (const float *centre = in; centre < in + samples; centre++) {
        double wanted = 0;
        for (ptrdiff_t n = 0; n < count; n++) {
            wanted += (double)half_taps[n] * ((double)centre[n] + (double)centre[-n]);
        }
        assert_at_most(fabs((double)out[centre - in] - wanted), 1e-6 * sqrt(count));
    }
}

static void any_filter_and_run_give_the_plain_sum(void **state)
{
    (void)state;
    static overlap_save_plan plan;
    audio noise = audio_silence(2, MOST_SAMPLES + 2 * MOST_HALF_TAPS, 48000);
    audio_add_noise(&noise, 1, 1);
    for (simd_level level = 0; level < SIMD_LEVEL_COUNT && level <= simd_best_level(); level++) {
        overlap_save_plan_init(&plan, SIMD_AT_LEVEL(overlap_save, level));
        for (uint64_t seed = 0; seed < CASES; seed++) {
            check_run(&plan, &noise, seed);
        }
    }
    audio_free(&noise);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_filter_and_run_give_the_plain_sum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
