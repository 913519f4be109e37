// The fast logarithms against the maths library, to the limits that their header states.
#include "common/dsp/fast_log.h"
#include "common/dsp/fast_log_f64.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

#include <math.h>

enum {
    TRIALS = 100000
};

static void logarithms_keep_their_limits(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < TRIALS; i++) {
        const float x = (float)exp2(random_between(&seed, -30, 30));
        assert_at_most(fabs((double)fast_log2(x) - log2((double)x)), 2.5e-5);
        assert_at_most(fabs((double)fast_power_to_db(x) - 10 * log10((double)x)), 2e-5);
        assert_at_most(fabs(fast_log2_f64((double)x) - log2((double)x)), 2e-6);
    }
}

static void exponentials_keep_their_limits(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < TRIALS; i++) {
        const float x = (float)random_between(&seed, -126, 126), db = fabsf(x) / 4;
        assert_at_most(fabs((double)fast_exp2(x) / exp2((double)x) - 1), 4e-6);
        assert_at_most(fabs((double)fast_cut_to_gain(db) * pow(10, (double)db / 20) - 1), 1e-6);
    }
    assert_true(fast_cut_to_gain(0) == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logarithms_keep_their_limits),
        cmocka_unit_test(exponentials_keep_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
