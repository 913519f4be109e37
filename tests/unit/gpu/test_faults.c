#include "gpu/driver.h"
#include "tests/support/faults.h"
#include "tests/support/log.h"
#include "tests/support/probe.h"

#include <stdlib.h>
#include <string.h>

static const int64_t POLL_NS = 1000000;

static probe *client_on(const test_target *target, const gpu_program *program, uint32_t seed)
{
    probe *client = probe_new(program, seed);
    gpu_queue_select(client->queue, target->backend);
    return client;
}

static probe *client_at_work(const test_target *target, uint32_t seed)
{
    probe *client = client_on(target, &probe_program, seed);
    assert_true(probe_step_until(client, target->backend));
    return client;
}

static void step_until_note_says(probe *client, const char *words)
{
    for (int i = 0; i < 60000 && !strstr(gpu_queue_status(client->queue).note, words); i++) {
        assert_true(probe_step(client));
        clock_sleep_ns(POLL_NS);
    }
    assert_non_null(strstr(gpu_queue_status(client->queue).note, words));
}

static void assert_goes_on_with_the_cpu(probe *client)
{
    for (int i = 0; i < 20; i++) {
        assert_true(probe_step(client));
        assert_int_equal(gpu_queue_status(client->queue).active, BACKEND_CPU);
    }
    assert_true(gpu_queue_status(client->queue).gpu_share == 0);
}

static void any_failing_call_means_the_cpu_and_one_line(void **state)
{
    for (driver_call call = 0; call < CALL_COUNT; call++) {
        faults_begin(*state);
        faults.failing[call] = true;
        log_capture();
        probe *clients[] = {client_on(*state, &probe_program, 1),
                            client_on(*state, &probe_program, 2)};
        for (size_t i = 0; i < COUNT_OF(clients); i++) {
            step_until_note_says(clients[i], "injected");
            assert_goes_on_with_the_cpu(clients[i]);
        }
        probe_free(clients[0]);
        probe_free(clients[1]);
        assert_int_equal(log_count_lines(), 1);
        assert_int_equal(faults.objects, 0);
    }
}

static void a_device_lost_with_jobs_in_flight_loses_no_job(void **state)
{
    faults_begin(*state);
    probe *client = client_at_work(*state, 1);
    log_capture();
    faults.failing[CALL_POLL] = true;
    probe_submit(client);
    assert_true(probe_collect(client));
    step_until_note_says(client, "injected");
    assert_goes_on_with_the_cpu(client);
    probe_free(client);
    assert_int_equal(log_count_lines(), 1);
    assert_int_equal(faults.objects, 0);
}

static void exhausted_memory_harms_only_the_newcomer(void **state)
{
    const test_target *target = *state;
    for (driver_call call = CALL_ALLOCATE_PINNED; call <= CALL_ALLOCATE_CONSTANT; call++) {
        faults_begin(target);
        probe *resident = client_at_work(target, 1);
        faults.failing[call] = true;
        log_capture();
        probe *newcomer = probe_new_with(&probe_program, 2, &(uint32_t){9}, (size_t)32 << 20);
        gpu_queue_select(newcomer->queue, target->backend);
        step_until_note_says(newcomer, "injected");
        assert_goes_on_with_the_cpu(newcomer);
        assert_true(probe_step_until(resident, target->backend));
        probe_free(newcomer);
        probe_free(resident);
        assert_int_equal(log_count_lines(), 1);
        assert_int_equal(faults.objects, 0);
    }
}

static void ride_out_a_second(const test_target *target, atomic_bool *trouble)
{
    faults_begin(target);
    probe *client = client_at_work(target, 1);
    *trouble = true;
    for (int i = 0; i < 50; i++) {
        assert_goes_on_with_the_cpu(client);
        clock_sleep_ns(20 * POLL_NS);
    }
    assert_non_null(strstr(gpu_queue_status(client->queue).note, "too late"));
    *trouble = false; // The late jobs run now, among new ones
    for (int i = 0; i < 200; i++) {
        assert_true(probe_step(client));
    }
    assert_true(probe_step_until(client, target->backend));
    probe_free(client);
}

static void a_stalled_device_changes_no_result(void **state)
{
    ride_out_a_second(*state, &faults.stalled);
}

static void a_hanging_driver_call_changes_no_result(void **state)
{
    ride_out_a_second(*state, &faults.hanging[CALL_SUBMIT]);
}

static void a_slow_build_keeps_no_other_plugin_off_the_device(void **state)
{
    const test_target *target = *state;
    const gpu_program another = probe_program;
    faults_begin(target);
    probe *resident = client_at_work(target, 1);
    faults.hanging[CALL_LOAD] = true;
    probe *newcomer = client_on(target, &another, 2);
    while (faults.calls[CALL_LOAD] < 2) {
        assert_true(probe_step(newcomer));
    }
    assert_true(probe_step_until(resident, target->backend));
    faults.hanging[CALL_LOAD] = false;
    assert_true(probe_step_until(newcomer, target->backend));
    probe_free(newcomer);
    probe_free(resident);
}

static void a_hanging_driver_cannot_hold_up_the_last_cleanup(void **state)
{
    faults_begin(*state);
    probe *client = client_at_work(*state, 1);
    faults.hanging[CALL_POLL] = true;
    probe_submit(client);
    probe_free(client);
    assert_at_least(faults.objects, 1);
    faults.hanging[CALL_POLL] = false;
    for (int i = 0; i < 60000 && faults.objects > 0; i++) {
        clock_sleep_ns(POLL_NS);
    }
    assert_int_equal(faults.objects, 0);
}

static void a_late_result_never_lands_in_a_newcomers_memory(void **state)
{
    const test_target *target = *state;
    faults_begin(target);
    probe *resident = client_at_work(target, 1);
    probe *leaver = client_at_work(target, 2);
    probe *newcomer = client_on(target, &probe_program, 3);
    probe_submit(resident);
    faults.stalled = true;
    probe_submit(leaver);
    probe_free(leaver);
    step_until_note_says(newcomer, "too late");
    probe_submit(newcomer);
    faults.stalled = false;
    clock_sleep_ns(50 * POLL_NS);
    assert_true(probe_collect(newcomer));
    assert_true(probe_collect(resident));
    probe_free(newcomer);
    probe_free(resident);
    assert_int_equal(faults.objects, 0);
}

static void a_newcomer_never_gets_the_constants_that_lay_at_its_address_before(void **state)
{
    const test_target *target = *state;
    faults_begin(target);
    target_enter(target);
    probe *resident = probe_new(&probe_program, 1);
    uint32_t key = 1;
    probe *leaver = probe_new_with(&probe_program, 2, &key, 0);
    faults.stalled = true; // Keeps the leaver's copy on the device
    probe_submit(leaver);
    probe_free(leaver);
    key = 2;
    probe *newcomer = probe_new_with(&probe_program, 3, &key, 0);
    faults.stalled = false;
    assert_true(probe_step(newcomer));
    assert_int_equal(gpu_queue_status(newcomer->queue).active, target->backend);
    probe_free(newcomer);
    probe_free(resident);
    assert_int_equal(faults.objects, 0);
}

static void waiting_jobs_share_a_context_constants_and_a_launch(void **state)
{
    const test_target *target = *state;
    faults_begin(target);
    target_enter(target);
    probe *clients[GPU_MAX_BATCH];
    for (uint32_t i = 0; i < COUNT_OF(clients); i++) {
        clients[i] = probe_new(&probe_program, 2 * i);
    }
    faults.hanging[CALL_SUBMIT] = true;
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        probe_submit(clients[i]);
    }
    faults.hanging[CALL_SUBMIT] = false;
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        assert_true(probe_collect(clients[i]));
        probe_free(clients[i]);
    }
    assert_at_most(faults.calls[CALL_SUBMIT], 3);
    assert_int_equal(faults.calls[CALL_OPEN], 1);
    assert_int_equal(faults.calls[CALL_LOAD], 1);
    assert_int_equal(faults.calls[CALL_ALLOCATE_PINNED], 1);
    assert_int_equal(faults.calls[CALL_ALLOCATE_DEVICE], 1);
    assert_int_equal(faults.calls[CALL_ALLOCATE_CONSTANT], 1);
}

static void a_broken_kernel_is_reported_in_the_compilers_words(void **state)
{
    const test_target *target = *state;
    static const uint64_t no_fatbin[16] = {0};
    const gpu_code code = {"kernel void stir(void) { undeclared_word = 1; }", no_fatbin};
    gpu_program program = probe_program;
    program.code = &code;
    faults_begin(target);
    log_capture();
    probe *client = client_on(target, &program, 1);
    step_until_note_says(client,
                         target->backend == BACKEND_CUDA ? "CUDA_ERROR_" : "undeclared_word");
    assert_goes_on_with_the_cpu(client);
    probe_free(client);
    assert_int_equal(log_count_lines(), 1);
}

static void a_device_that_is_named_is_ready_before_the_first_job(void **state)
{
    faults_begin(*state);
    probe *client = client_on(*state, &probe_program, 1);
    for (int i = 0; i < 60000 && gpu_queue_engages_session(client->queue); i++) {
        clock_sleep_ns(POLL_NS);
    }
    assert_int_equal(faults.calls[CALL_ALLOCATE_CONSTANT], 1);
    probe_free(client);
}

static void auto_starts_no_device_for_light_jobs(void **state)
{
    faults_begin(*state);
    faults.poses_as_gpu = true;
    probe *client = probe_new(&probe_program, 1);
    for (int i = 0; i < 100; i++) {
        assert_goes_on_with_the_cpu(client);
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
            step_until_note_says(client, "no working GPU");
            assert_int_equal(faults.calls[CALL_OPEN], 0);
        }
        probe_free(client);
        assert_int_equal(log_count_lines(), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_failing_call_means_the_cpu_and_one_line),
        cmocka_unit_test(a_device_lost_with_jobs_in_flight_loses_no_job),
        cmocka_unit_test(exhausted_memory_harms_only_the_newcomer),
        cmocka_unit_test(a_stalled_device_changes_no_result),
        cmocka_unit_test(a_hanging_driver_call_changes_no_result),
        cmocka_unit_test(a_slow_build_keeps_no_other_plugin_off_the_device),
        cmocka_unit_test(a_hanging_driver_cannot_hold_up_the_last_cleanup),
        cmocka_unit_test(a_late_result_never_lands_in_a_newcomers_memory),
        cmocka_unit_test(a_newcomer_never_gets_the_constants_that_lay_at_its_address_before),
        cmocka_unit_test(waiting_jobs_share_a_context_constants_and_a_launch),
        cmocka_unit_test(a_broken_kernel_is_reported_in_the_compilers_words),
        cmocka_unit_test(a_device_that_is_named_is_ready_before_the_first_job),
        cmocka_unit_test(auto_starts_no_device_for_light_jobs),
        cmocka_unit_test(auto_takes_a_gpu_for_heavy_jobs_and_no_other_device),
    };
    return run_on_every_device(tests) != 0;
}
