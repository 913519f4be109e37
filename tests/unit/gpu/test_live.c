// What a live host relies on: run() never sleeps, and a device starts when it is needed, no sooner.
#include "tests/support/faults.h"
#include "tests/support/log.h"
#include "tests/support/probe.h"
#include "tests/support/workloads.h"

enum {
    RATE = 48000,
    BLOCK = 1024, // Several steps, so a result is wanted as soon as its job is sent
    HEAVY_ROUNDS = 2000
};

static const int64_t POLL_NS = 1000000;
static const int64_t SLOW_NS = 100000000;

static _Thread_local unsigned sleeps;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int nanosleep(const struct timespec *duration, struct timespec *left)
{
    sleeps++;
    return clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left) == 0 ? 0 : -1;
}

static unsigned count_sleeps_on_a_slow_device(const test_target *target, bool offline)
{
    faults_begin(target);
    probe *client = probe_new_at_work(target, 1);
    gpu_queue_set_offline(client->queue, offline);
    client->rounds = HEAVY_ROUNDS;
    faults.delay_ns = SLOW_NS;
    sleeps = 0;
    for (int i = 0; i < 5; i++) {
        assert_true(probe_step(client));
    }
    const unsigned count = sleeps;
    probe_free(client);
    return count;
}

static void a_queue_sleeps_for_a_slow_device_only_offline(void **state)
{
    assert_int_equal(count_sleeps_on_a_slow_device(*state, false), 0);
    bool slept = false;
    for (int i = 0; i < 20 && !slept; i++) { // A busy machine may use up the wait before a sleep
        slept = count_sleeps_on_a_slow_device(*state, true) > 0;
    }
    assert_true(slept);
}

static void no_plugin_sleeps_for_a_slow_device(void **state)
{
    const test_target *target = *state;
    audio music = workload_music(RATE / 2, RATE);
    audio out = audio_silence(2, music.frames, RATE);
    for (size_t i = 0; i < HEAVY_WORKLOADS; i++) {
        faults_begin(target);
        faults.delay_ns = SLOW_NS;
        rig *plugin = workload_rig(&workloads[i], RATE);
        *rig_control(plugin, "backend") = (float)target->backend;
        for (int tries = 0; tries < 600 && faults.calls[CALL_SUBMIT] < 2; tries++) {
            sleeps = 0;
            rig_run(plugin, &music, &out, BLOCK);
            assert_int_equal(sleeps, 0);
            clock_sleep_ns(SLOW_NS);
        }
        assert_at_least(faults.calls[CALL_SUBMIT], 2);
        rig_free(plugin);
    }
    audio_free(&out);
    audio_free(&music);
}

static void a_slow_device_is_left_alone_until_it_recovers(void **state)
{
    const test_target *target = *state;
    faults_begin(target);
    probe *client = probe_new_at_work(target, 1);
    faults.calls[CALL_SUBMIT] = 0;
    for (int i = 0; i < 200; i++) { // Each result comes, but only once it is no longer wanted
        faults.hanging[CALL_SUBMIT] = true;
        assert_true(probe_step(client));
        faults.hanging[CALL_SUBMIT] = false;
        clock_sleep_ns(2 * POLL_NS);
    }
    assert_at_most(faults.calls[CALL_SUBMIT], 19);
    assert_true(probe_step_until(client, target->backend));
    probe_free(client);
}

/// Ends blocks, and submits no job, until the queue has its memory on a device.
static void assert_gets_ready_in_silence(probe *client)
{
    for (int i = 0; i < 60000 && faults.calls[CALL_ALLOCATE_CONSTANT] == 0; i++) {
        gpu_queue_end_block(client->queue);
        clock_sleep_ns(POLL_NS);
    }
    assert_int_equal(faults.calls[CALL_ALLOCATE_CONSTANT], 1);
    probe_free(client);
}

static void a_device_that_is_named_is_ready_before_the_first_job(void **state)
{
    faults_begin(*state);
    assert_gets_ready_in_silence(probe_new_on(*state, &probe_program, 1));
}

static void begin_as_a_gpu(const test_target *target)
{
    faults_begin(target);
    faults.poses_as_gpu = true;
}

static void auto_is_ready_before_the_first_job_of_heavy_settings(void **state)
{
    begin_as_a_gpu(*state);
    probe *client = probe_new(&probe_program, 1);
    gpu_queue_expect_heavy(client->queue, true);
    assert_gets_ready_in_silence(client);
}

static void auto_starts_no_device_for_light_jobs(void **state)
{
    begin_as_a_gpu(*state);
    probe *client = probe_new(&probe_program, 1);
    for (int i = 0; i < 100; i++) {
        probe_assert_stays_on_the_cpu(client);
    }
    probe_free(client);
    assert_int_equal(faults.calls[CALL_LIST], 0);
}

static void auto_takes_a_gpu_for_heavy_jobs_and_no_other_device(void **state)
{
    const test_target *target = *state;
    for (int posing = 0; posing <= 1; posing++) {
        faults_begin(target);
        faults.poses_as_gpu = posing;
        log_capture();
        probe *client = probe_new(&probe_program, 1);
        client->rounds = 200;
        if (posing || target->is_gpu) {
            assert_true(probe_step_until(client, target->backend));
        } else {
            probe_step_until_note_says(client, "no working GPU");
            assert_int_equal(faults.calls[CALL_OPEN], 0);
        }
        probe_free(client);
        assert_int_equal(log_count_lines(), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_queue_sleeps_for_a_slow_device_only_offline),
        cmocka_unit_test(no_plugin_sleeps_for_a_slow_device),
        cmocka_unit_test(a_slow_device_is_left_alone_until_it_recovers),
        cmocka_unit_test(a_device_that_is_named_is_ready_before_the_first_job),
        cmocka_unit_test(auto_is_ready_before_the_first_job_of_heavy_settings),
        cmocka_unit_test(auto_starts_no_device_for_light_jobs),
        cmocka_unit_test(auto_takes_a_gpu_for_heavy_jobs_and_no_other_device),
    };
    return run_on_every_device(tests) != 0;
}
