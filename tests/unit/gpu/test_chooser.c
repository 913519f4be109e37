// Auto's judgement, on made-up costs.
#include "common/util.h"
#include "gpu/chooser.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

enum {
    MINUTE_JOBS = 22500 // At one job every 128 frames
};

typedef struct {
    double cost_ns;
    int switches;
} outcome;

/// Costs vary by a tenth, and one job in 500 is interrupted for long.
static outcome play(gpu_chooser *chooser, int jobs, float cpu_ns, float gpu_ns)
{
    uint64_t seed = 1;
    outcome total = {0};
    for (int i = 0; i < jobs; i++) {
        const bool on_gpu = gpu_chooser_picks_gpu(chooser, cpu_ns / 3);
        const bool wanted_gpu = chooser->wants_gpu;
        const float cost_ns = (on_gpu ? gpu_ns : cpu_ns) * (float)random_between(&seed, 0.9, 1.1);
        const float seen_ns = cost_ns + (random_next(&seed) % 500 == 0 ? 3e6F : 0);
        (on_gpu ? gpu_chooser_saw_gpu : gpu_chooser_saw_cpu)(chooser, cpu_ns / 3, seen_ns);
        total.cost_ns += (double)cost_ns;
        total.switches += chooser->wants_gpu != wanted_gpu;
    }
    return total;
}

static void auto_stays_within_a_tenth_of_the_better_and_settles(void **state)
{
    (void)state;
    const float cpu_costs_ns[] = {2e3F, 15e3F, 30e3F, 60e3F, 200e3F, 2e6F};
    const float gpu_costs_ns[] = {25e3F, 40e3F, 100e3F, 500e3F};
    for (size_t c = 0; c < COUNT_OF(cpu_costs_ns); c++) {
        for (size_t g = 0; g < COUNT_OF(gpu_costs_ns); g++) {
            gpu_chooser chooser = gpu_chooser_new();
            const outcome got = play(&chooser, 2 * MINUTE_JOBS, cpu_costs_ns[c], gpu_costs_ns[g]);
            const double best_ns = (double)MIN(cpu_costs_ns[c], gpu_costs_ns[g]) * 2 * MINUTE_JOBS;
            assert_at_most(got.cost_ns / best_ns, 1.1);
            assert_at_most(got.switches, 8);
        }
    }
}

static void auto_follows_a_change_of_settings(void **state)
{
    (void)state;
    gpu_chooser chooser = gpu_chooser_new();
    play(&chooser, 10 * MINUTE_JOBS, 30e3F, 60e3F);
    assert_false(chooser.wants_gpu);
    play(&chooser, MINUTE_JOBS / 60, 500e3F, 60e3F);
    assert_true(chooser.wants_gpu);
    play(&chooser, MINUTE_JOBS / 60, 15e3F, 30e3F);
    assert_false(chooser.wants_gpu);
}

static void a_pause_puts_no_heavy_job_back_on_the_cpu(void **state)
{
    (void)state;
    gpu_chooser chooser = gpu_chooser_new();
    play(&chooser, MINUTE_JOBS, 500e3F, 40e3F);
    for (int phrase = 0; phrase < 20; phrase++) {
        assert_at_most(play(&chooser, 400, 500, 30e3F).cost_ns, 400 * 550);
        assert_at_most(play(&chooser, 800, 500e3F, 40e3F).cost_ns, 800 * 41e3);
    }
}

static void an_interrupted_first_job_hardly_moves_the_estimate(void **state)
{
    (void)state;
    gpu_chooser chooser = gpu_chooser_new();
    gpu_chooser_saw_cpu(&chooser, 5e3F, 80e6F);
    assert_between(gpu_chooser_predict_ns(&chooser, 5e3F), 5e3, 6e3);
    assert_false(chooser.wants_gpu);
}

static void a_gpu_that_was_busy_gets_another_chance(void **state)
{
    (void)state;
    gpu_chooser chooser = gpu_chooser_new();
    play(&chooser, MINUTE_JOBS, 500e3F, 800e3F);
    assert_false(chooser.wants_gpu);
    play(&chooser, 2 * MINUTE_JOBS, 500e3F, 40e3F);
    assert_true(chooser.wants_gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_stays_within_a_tenth_of_the_better_and_settles),
        cmocka_unit_test(auto_follows_a_change_of_settings),
        cmocka_unit_test(a_pause_puts_no_heavy_job_back_on_the_cpu),
        cmocka_unit_test(an_interrupted_first_job_hardly_moves_the_estimate),
        cmocka_unit_test(a_gpu_that_was_busy_gets_another_chance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
