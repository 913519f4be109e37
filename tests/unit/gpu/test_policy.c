// The policy, on made-up costs.
#include "common/util.h"
#include "gpu/session/policy.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

enum {
    MINUTE_JOBS = 22500 // At one job every 128 frames
};

typedef struct {
    double cost_ns;
    int switches;
} outcome;

static _Atomic int64_t shared_heavy_ns;

/// That of the only queue in a process.
static gpu_policy policy_alone(void)
{
    gpu_policy policy;
    shared_heavy_ns = 0;
    gpu_policy_init(&policy, &shared_heavy_ns, MINUTE_JOBS / 60.0F);
    return policy;
}

/// Costs vary by a tenth, and one job in 500 is interrupted for long.
static outcome play(gpu_policy *policy, int jobs, float cpu_ns, float gpu_ns)
{
    uint64_t seed = 1;
    outcome total = {0};
    for (int i = 0; i < jobs; i++) {
        const bool on_gpu = gpu_policy_picks_gpu(policy, cpu_ns / 3);
        const bool wanted_gpu = policy->wants_gpu;
        const float cost_ns = (on_gpu ? gpu_ns : cpu_ns) * (float)random_between(&seed, 0.9, 1.1);
        const float seen_ns = cost_ns + (random_next(&seed) % 500 == 0 ? 3e6F : 0);
        (on_gpu ? gpu_policy_saw_gpu : gpu_policy_saw_cpu)(policy, cpu_ns / 3, seen_ns);
        total.cost_ns += (double)cost_ns;
        total.switches += policy->wants_gpu != wanted_gpu;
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
            gpu_policy policy = policy_alone();
            const outcome got = play(&policy, 2 * MINUTE_JOBS, cpu_costs_ns[c], gpu_costs_ns[g]);
            const double best_ns = (double)MIN(cpu_costs_ns[c], gpu_costs_ns[g]) * 2 * MINUTE_JOBS;
            assert_at_most(got.cost_ns / best_ns, 1.1);
            assert_at_most(got.switches, 8);
        }
    }
}

static void auto_follows_a_change_of_settings(void **state)
{
    (void)state;
    gpu_policy policy = policy_alone();
    play(&policy, 10 * MINUTE_JOBS, 30e3F, 60e3F);
    assert_false(policy.wants_gpu);
    play(&policy, MINUTE_JOBS / 60, 500e3F, 60e3F);
    assert_true(policy.wants_gpu);
    play(&policy, MINUTE_JOBS / 60, 15e3F, 30e3F);
    assert_false(policy.wants_gpu);
}

static void a_pause_puts_no_heavy_job_back_on_the_cpu(void **state)
{
    (void)state;
    gpu_policy policy = policy_alone();
    play(&policy, MINUTE_JOBS, 500e3F, 40e3F);
    for (int phrase = 0; phrase < 20; phrase++) {
        assert_at_most(play(&policy, 400, 500, 30e3F).cost_ns, 400 * 550);
        assert_at_most(play(&policy, 800, 500e3F, 40e3F).cost_ns, 800 * 41e3);
    }
}

static void an_interrupted_first_job_hardly_moves_the_estimate(void **state)
{
    (void)state;
    gpu_policy policy = policy_alone();
    gpu_policy_saw_cpu(&policy, 5e3F, 80e6F);
    assert_between(gpu_policy_predict_ns(&policy, 5e3F), 5e3, 6e3);
    assert_false(policy.wants_gpu);
}

static void a_gpu_that_was_busy_gets_another_chance(void **state)
{
    (void)state;
    gpu_policy policy = policy_alone();
    play(&policy, MINUTE_JOBS, 500e3F, 800e3F);
    assert_false(policy.wants_gpu);
    play(&policy, 2 * MINUTE_JOBS, 500e3F, 40e3F);
    assert_true(policy.wants_gpu);
}

static void a_heavy_mix_wants_the_gpu_within_a_tenth_of_a_second(void **state)
{
    (void)state;
    gpu_policy mix[64];
    for (size_t i = 0; i < COUNT_OF(mix); i++) {
        mix[i] = policy_alone();
    }
    for (int step = 0; step < MINUTE_JOBS / 600; step++) {
        for (size_t i = 0; i < COUNT_OF(mix); i++) {
            play(&mix[i], 1, 50e3F, 10e3F);
        }
    }
    for (size_t i = 0; i < COUNT_OF(mix); i++) {
        assert_true(mix[i].wants_gpu);
    }
}

static void a_short_file_starts_no_gpu_but_uses_one_that_a_long_file_has(void **state)
{
    (void)state;
    gpu_policy threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        threads[i] = policy_alone();
        threads[i].is_patient = true;
    }
    for (size_t i = 1; i < COUNT_OF(threads); i++) {
        play(&threads[i], 500, 1e6F, 50e3F);
        assert_false(threads[i].wants_gpu);
    }
    play(&threads[1], 250, 1e6F, 50e3F);
    play(&threads[0], 1, 1e6F, 50e3F);
    assert_true(threads[1].wants_gpu && threads[0].wants_gpu);
}

static void heavy_settings_do_not_reopen_a_lost_trial(void **state)
{
    (void)state;
    gpu_policy policy = policy_alone();
    gpu_policy_expect_heavy(&policy);
    assert_true(policy.wants_gpu);
    play(&policy, 200, 100e3F, 500e3F);
    gpu_policy_expect_heavy(&policy);
    assert_false(policy.wants_gpu);
}

/// Of so many jobs, how many go to a device whose results are all late, or all punctual.
static int count_sent(gpu_policy *policy, int jobs, bool punctual)
{
    int sent = 0;
    for (int i = 0; i < jobs; i++) {
        if (!gpu_policy_backs_off(policy)) {
            gpu_policy_saw_result(policy, punctual);
            sent++;
        }
    }
    return sent;
}

// A late job costs twice its time on the CPU at most: the wait, and then the job.
static void a_slow_device_gets_under_a_tenth_of_the_jobs_and_is_forgiven(void **state)
{
    (void)state;
    gpu_policy policy = policy_alone();
    assert_at_most(count_sent(&policy, 100, false), 9);
    assert_at_most(count_sent(&policy, MINUTE_JOBS, false), MINUTE_JOBS / 500.0);
    assert_at_least(count_sent(&policy, MINUTE_JOBS, true), 0.9 * MINUTE_JOBS);
    count_sent(&policy, 1, false);
    assert_int_equal(count_sent(&policy, 100, true), 100);
}

// A host that runs faster than real time makes any device late.
static void rare_jobs_return_to_the_device_within_seconds(void **state)
{
    (void)state;
    gpu_policy policy = policy_alone();
    policy.jobs_per_second = 3;
    assert_at_most(count_sent(&policy, 1000, false), 100);
    assert_at_least(count_sent(&policy, 6 * 3, true), 1);
}

/// The mean wait for a job.
static float race_ns(uint32_t rounds, float cpu_ns, float gpu_ns)
{
    gpu_race race = {0};
    float sum_ns = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        const bool on_device = gpu_race_wants_gpu(&race);
        const float wait_ns = (on_device ? gpu_ns : cpu_ns) * (round % 50 == 49 ? 3.0F : 1);
        gpu_race_saw_round(&race, on_device, 256 * wait_ns, 256);
        sum_ns += on_device ? gpu_ns : cpu_ns;
    }
    return sum_ns / (float)rounds;
}

static void jobs_that_carry_state_go_where_a_long_file_is_sooner_done(void **state)
{
    (void)state;
    const float waits_ns[] = {5e3F, 30e3F, 80e3F, 150e3F, 600e3F};
    for (size_t c = 0; c < COUNT_OF(waits_ns); c++) {
        for (size_t g = 1; g < COUNT_OF(waits_ns); g++) {
            const float best_ns = MIN(waits_ns[c], waits_ns[g]);
            assert_at_most(race_ns(2000, waits_ns[c], waits_ns[g]) / best_ns, 1.1);
        }
    }
    assert_at_least(race_ns(10, 150e3F, 30e3F), 149e3); // A short one starts no device
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_stays_within_a_tenth_of_the_better_and_settles),
        cmocka_unit_test(auto_follows_a_change_of_settings),
        cmocka_unit_test(a_pause_puts_no_heavy_job_back_on_the_cpu),
        cmocka_unit_test(an_interrupted_first_job_hardly_moves_the_estimate),
        cmocka_unit_test(a_gpu_that_was_busy_gets_another_chance),
        cmocka_unit_test(a_heavy_mix_wants_the_gpu_within_a_tenth_of_a_second),
        cmocka_unit_test(a_short_file_starts_no_gpu_but_uses_one_that_a_long_file_has),
        cmocka_unit_test(heavy_settings_do_not_reopen_a_lost_trial),
        cmocka_unit_test(a_slow_device_gets_under_a_tenth_of_the_jobs_and_is_forgiven),
        cmocka_unit_test(rare_jobs_return_to_the_device_within_seconds),
        cmocka_unit_test(jobs_that_carry_state_go_where_a_long_file_is_sooner_done),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
