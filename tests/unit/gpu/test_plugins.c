// Whole plugins on each device: whatever happens to it, they give what the CPU gives.
#include "tests/support/faults.h"
#include "tests/support/log.h"
#include "tests/support/probe.h"
#include "tests/support/take.h"

enum {
    RATE = 48000,
    ACT_FRAMES = 6 * 1024
};

static void the_device_does_all_the_work_and_agrees_with_the_cpu(void **state)
{
    audio music = workload_music(TAKE_ACTS * ACT_FRAMES, RATE);
    faults_begin(*state); // None of those that were injected for the device before
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        target_enter(*state);
        take got = take_record(workload_rig(&workloads[i], RATE), &music, NULL);
        take_assert_all_on(&got, ((const test_target *)*state)->backend);
        take_assert_as_on_the_cpu(&got, &workloads[i], &music);
    }
    audio_free(&music);
}

static backend_id device_backend;
static probe *witness; // It meets the fault, should the plugin be backing off just then

/// Until the device takes a job; the plugin then starts afresh.
static void wait_for_device(rig *plugin, const audio *in)
{
    audio out = audio_silence(plugin->outputs, in->frames, in->rate);
    *rig_control(plugin, "backend") = (float)device_backend;
    for (int i = 0; i < 6000 && faults.calls[CALL_POLL] == 0; i++) {
        const audio part = audio_part(in, 0, ACT_FRAMES);
        rig_run(plugin, &part, &out, TAKE_BLOCK);
        clock_sleep_ns(10000000);
    }
    assert_at_least(faults.calls[CALL_SUBMIT], 1);
    rig_activate(plugin);
    audio_free(&out);
}

static void switch_stall_and_lose(rig *plugin, int act)
{
    *rig_control(plugin, "backend") = act == 1 ? BACKEND_CPU : (float)device_backend;
    faults.stalled = act == 2;
    if (act == 4) {
        faults.failing[CALL_SUBMIT] = faults.failing[CALL_POLL] = true;
    }
    if (act == 5) {
        probe_step_until_note_says(witness, "injected");
        probe_free(witness);
    }
    clock_sleep_ns(20000000); // A device that keeps up gets to finish its jobs
}

static void switching_stalling_and_losing_the_device_change_nothing(void **state)
{
    const test_target *target = *state;
    audio music = workload_music(TAKE_ACTS * ACT_FRAMES, RATE);
    device_backend = target->backend;
    for (size_t i = 0; i < HEAVY_WORKLOADS; i++) {
        target_enter(target);
        faults_begin(target);
        rig *plugin = workload_rig(&workloads[i], RATE);
        wait_for_device(plugin, &music);
        witness = probe_new_at_work(target, 1);
        log_capture();
        take got = take_record(plugin, &music, switch_stall_and_lose);
        assert_int_equal(faults_objects_left(), 0);
        assert_int_equal(log_count_lines(), 1);
        assert_int_equal(got.active, BACKEND_CPU);
        take_assert_as_on_the_cpu(&got, &workloads[i], &music);
    }
    audio_free(&music);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_does_all_the_work_and_agrees_with_the_cpu),
        cmocka_unit_test(switching_stalling_and_losing_the_device_change_nothing),
    };
    return run_on_every_device(tests) != 0;
}
