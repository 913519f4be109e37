// Whole plugins on each device: whatever happens to it, they give what the CPU gives.
#include "tests/support/faults.h"
#include "tests/support/log.h"
#include "tests/support/workloads.h"

#include <stdlib.h>
#include <string.h>

enum {
    RATE = 48000,
    BLOCK = 256,
    ACTS = 6,
    ACT_FRAMES = 6 * 1024
};

typedef struct {
    audio sound;
    float size_mb; ///< For FLAC Size
    float gpu_share;
    backend_id active;
} performance;

/// Plays `in` in acts, and calls `between` before each. A meter then closes its total.
static performance perform(rig *plugin, const audio *in, void (*between)(rig *, int))
{
    performance result = {audio_silence(plugin->outputs, in->frames, in->rate)};
    const uint32_t act_frames = in->frames / ACTS + 1;
    for (int act = 0; act < ACTS; act++) {
        const audio part = audio_part(in, (uint32_t)act * act_frames, act_frames);
        const audio out = audio_part(&result.sound, (uint32_t)act * act_frames, act_frames);
        if (between) {
            between(plugin, act);
        }
        rig_run(plugin, &part, &out, BLOCK);
    }
    if (plugin_find_port(instance_ports(plugin->plugin), "size_mb") >= 0) {
        audio silence = audio_silence(2, (uint32_t)in->rate, in->rate);
        rig_set(plugin, "measure=0");
        rig_run(plugin, &silence, &silence, BLOCK);
        result.size_mb = *rig_control(plugin, "size_mb");
        assert_true(result.size_mb > 0);
        audio_free(&silence);
    }
    result.gpu_share = *rig_control(plugin, "gpu_share");
    result.active = (backend_id)*rig_control(plugin, "active_backend");
    rig_free(plugin);
    return result;
}

static void assert_as_on_the_cpu(performance *got, const workload *load, const audio *in)
{
    target_enter(NULL);
    performance wanted = perform(workload_rig(load, in->rate), in, NULL);
    assert_at_most(audio_error_db(&got->sound, &wanted.sound, 0), -100);
    assert_true(got->size_mb == wanted.size_mb);
    audio_free(&got->sound);
    audio_free(&wanted.sound);
}

static void assert_device_agrees(const test_target *target, const workload *load, const audio *in)
{
    target_enter(target);
    performance got = perform(workload_rig(load, in->rate), in, NULL);
    assert_int_equal(got.active, target->backend);
    assert_true(got.gpu_share == 1);
    assert_as_on_the_cpu(&got, load, in);
}

static void the_device_does_all_the_work_and_agrees_with_the_cpu(void **state)
{
    audio music = workload_music(ACTS * ACT_FRAMES, RATE);
    faults_begin(*state);
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        assert_device_agrees(*state, &workloads[i], &music);
    }
    audio_free(&music);
}

static backend_id device_backend;

/// Until the device takes a job; the plugin then starts afresh.
static void wait_for_device(rig *plugin, const audio *in)
{
    audio out = audio_silence(plugin->outputs, in->frames, in->rate);
    *rig_control(plugin, "backend") = (float)device_backend;
    for (int i = 0; i < 6000 && faults.calls[CALL_POLL] == 0; i++) {
        const audio part = audio_part(in, 0, ACT_FRAMES);
        rig_run(plugin, &part, &out, BLOCK);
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
    clock_sleep_ns(20000000); // The session's thread gets to see it
}

static void switching_stalling_and_losing_the_device_change_nothing(void **state)
{
    const test_target *target = *state;
    audio music = workload_music(ACTS * ACT_FRAMES, RATE);
    device_backend = target->backend;
    for (size_t i = 0; i < HEAVY_WORKLOADS; i++) {
        target_enter(target);
        faults_begin(target);
        rig *plugin = workload_rig(&workloads[i], RATE);
        wait_for_device(plugin, &music);
        log_capture();
        performance got = perform(plugin, &music, switch_stall_and_lose);
        assert_int_equal(log_count_lines(), 1);
        assert_int_equal(got.active, BACKEND_CPU);
        assert_int_equal(faults.objects, 0);
        assert_as_on_the_cpu(&got, &workloads[i], &music);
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
