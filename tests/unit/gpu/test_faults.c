#include "tests/support/faults.h"
#include "tests/support/log.h"
#include "tests/support/probe.h"

#include <string.h>

static const int64_t POLL_NS = 1000000;

static void any_failing_call_means_the_cpu_and_one_line(void **state)
{
    for (driver_call call = 0; call < CALL_COUNT; call++) {
        faults_begin(*state);
        faults.failing[call] = true;
        log_capture();
        probe *clients[] = {probe_new_on(*state, &probe_program, 1),
                            probe_new_on(*state, &probe_program, 2)};
        for (size_t i = 0; i < COUNT_OF(clients); i++) {
            probe_step_until_note_says(clients[i], "injected");
            probe_assert_stays_on_the_cpu(clients[i]);
        }
        probe_free(clients[0]);
        probe_free(clients[1]);
        assert_int_equal(faults_objects_left(), 0);
        assert_int_equal(log_count_lines(), 1);
    }
}

static void a_device_lost_with_jobs_in_flight_loses_no_job(void **state)
{
    faults_begin(*state);
    probe *client = probe_new_at_work(*state, 1);
    log_capture();
    faults.failing[CALL_POLL] = true;
    probe_submit(client);
    assert_true(probe_collect(client));
    probe_step_until_note_says(client, "injected");
    probe_assert_stays_on_the_cpu(client);
    probe_free(client);
    assert_int_equal(faults_objects_left(), 0);
    assert_int_equal(log_count_lines(), 1);
}

static void exhausted_memory_harms_only_the_newcomer(void **state)
{
    const test_target *target = *state;
    for (driver_call call = CALL_ALLOCATE_PINNED; call <= CALL_ALLOCATE_CONSTANT; call++) {
        faults_begin(target);
        probe *resident = probe_new_at_work(target, 1);
        faults.failing[call] = true;
        log_capture();
        probe *newcomer = probe_new_with(&probe_program, 2, &(uint32_t){9}, (size_t)64 << 20);
        gpu_queue_select(newcomer->queue, target->backend);
        probe_step_until_note_says(newcomer, "injected");
        probe_assert_stays_on_the_cpu(newcomer);
        assert_true(probe_step_until(resident, target->backend));
        probe_free(newcomer);
        probe_free(resident);
        assert_int_equal(faults_objects_left(), 0);
        assert_int_equal(log_count_lines(), 1);
    }
}

static void ride_out_a_second(const test_target *target, atomic_bool *trouble)
{
    faults_begin(target);
    probe *client = probe_new_at_work(target, 1);
    *trouble = true;
    for (int i = 0; i < 50; i++) {
        probe_assert_stays_on_the_cpu(client);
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
    faults.hanging_build = &another;
    probe *first = probe_new_on(target, &another, 1);
    probe *leaver = probe_new_on(target, &another, 2);
    probe *later = probe_new_at_work(target, 3);
    probe_free(leaver);
    probe_assert_stays_on_the_cpu(first);
    faults.hanging_build = NULL;
    assert_true(probe_step_until(first, target->backend));
    probe_free(first);
    probe_free(later);
    assert_int_equal(faults.calls[CALL_LOAD], 2);
    assert_int_equal(faults_objects_left(), 0);
}

static void a_client_can_leave_while_the_device_starts(void **state)
{
    for (uint32_t i = 0; i < 3; i++) {
        faults_begin(*state);
        faults.hanging[CALL_OPEN] = true;
        probe *client = probe_new_on(*state, &probe_program, i);
        probe_assert_stays_on_the_cpu(client);
        faults.hanging[CALL_OPEN] = false;
        probe_free(client);
        assert_int_equal(faults_objects_left(), 0);
    }
}

static void a_hanging_driver_cannot_hold_up_the_last_cleanup(void **state)
{
    faults_begin(*state);
    probe *client = probe_new_at_work(*state, 1);
    faults.hanging[CALL_POLL] = true;
    probe_submit(client);
    probe_free(client);
    assert_at_least(faults.objects, 1);
    faults.hanging[CALL_POLL] = false;
    assert_int_equal(faults_objects_left(), 0);
}

static void a_late_result_never_lands_in_a_newcomers_memory(void **state)
{
    const test_target *target = *state;
    faults_begin(target);
    probe *resident = probe_new_at_work(target, 1);
    probe *leaver = probe_new_at_work(target, 2);
    probe *newcomer = probe_new_on(target, &probe_program, 3);
    probe_submit(resident);
    faults.stalled = true;
    probe_submit(leaver);
    probe_free(leaver);
    probe_step_until_note_says(newcomer, "too late");
    probe_submit(newcomer);
    faults.stalled = false;
    clock_sleep_ns(50 * POLL_NS);
    assert_true(probe_collect(newcomer));
    assert_true(probe_collect(resident));
    probe_free(newcomer);
    probe_free(resident);
    assert_int_equal(faults_objects_left(), 0);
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
    assert_int_equal(faults_objects_left(), 0);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_failing_call_means_the_cpu_and_one_line),
        cmocka_unit_test(a_device_lost_with_jobs_in_flight_loses_no_job),
        cmocka_unit_test(exhausted_memory_harms_only_the_newcomer),
        cmocka_unit_test(a_stalled_device_changes_no_result),
        cmocka_unit_test(a_hanging_driver_call_changes_no_result),
        cmocka_unit_test(a_slow_build_keeps_no_other_plugin_off_the_device),
        cmocka_unit_test(a_client_can_leave_while_the_device_starts),
        cmocka_unit_test(a_hanging_driver_cannot_hold_up_the_last_cleanup),
        cmocka_unit_test(a_late_result_never_lands_in_a_newcomers_memory),
        cmocka_unit_test(a_newcomer_never_gets_the_constants_that_lay_at_its_address_before),
        cmocka_unit_test(waiting_jobs_share_a_context_constants_and_a_launch),
    };
    return run_on_every_device(tests) != 0;
}
