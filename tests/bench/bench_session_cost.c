// What one instance costs its host on each setting of the `backend` port, live and offline, in
// percent of a core. Arguments, if any, keep the workloads whose names hold the first.
#include "tests/support/live.h"
#include "tests/support/targets.h"
#include "tests/support/timing.h"
#include "tests/support/workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t IDLE_NS = 500000000;

static live_result measure(const workload *load, backend_id backend, const audio *music,
                           bool offline)
{
    rig *plugin = workload_rig(load, LIVE_RATE);
    *rig_control(plugin, "backend") = (float)backend;
    const double live_warm_up_seconds = backend == BACKEND_AUTO ? 1.5 : 0.3;
    const live_result result = live_play(&(live_run){
        &plugin, 1, 1, music, offline ? 5 : live_warm_up_seconds, offline ? 5 : 1, offline});
    rig_free(plugin);
    return result;
}

static void print_row(const workload *load, backend_id backend, const audio *music)
{
    const live_result live = measure(load, backend, music, false);
    const live_result offline = measure(load, backend, music, true);
    printf("%-22s %-7s %7.2f %7.2f %6.2f %8.0f %4u %9.2f %6.2f\n", load->name,
           backend_names[backend], 100 * (live.host_load + live.session_load), 100 * live.host_load,
           live.gpu_share, live.worst_us, live.late_blocks, 100 * offline.host_load,
           offline.gpu_share);
}

int main(int argc, char **argv)
{
    audio music = workload_music(4 * LIVE_RATE, LIVE_RATE);
    bool usable[BACKEND_COUNT] = {[BACKEND_AUTO] = true, [BACKEND_CPU] = true};
    rig *anchors[BACKEND_COUNT][HEAVY_WORKLOADS] = {0}; // They keep each device and program loaded
    for (const test_target *target = targets_list(); *target->name; target++) {
        for (size_t i = 0; target->is_gpu && !usable[target->backend] && i < HEAVY_WORKLOADS; i++) {
            setenv("WARPFX_BACKEND", backend_names[target->backend], 1);
            anchors[target->backend][i] = workload_rig(&workloads[i], LIVE_RATE);
        }
        usable[target->backend] |= target->is_gpu;
    }
    unsetenv("WARPFX_BACKEND");

    printf("%-30s %7s %7s %6s %8s %4s %9s %6s\n", "% of a core", "live", "in run", "share",
           "worst us", "late", "offline", "share");
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        for (backend_id backend = 0; backend < BACKEND_COUNT; backend++) {
            if (usable[backend] && (argc < 2 || strstr(workloads[i].name, argv[1]))) {
                print_row(&workloads[i], backend, &music);
            }
        }
    }
    const int64_t before_ns = process_time_ns();
    clock_sleep_ns(IDLE_NS);
    printf("Idle sessions: %.3f\n",
           100.0 * (double)(process_time_ns() - before_ns) / (double)IDLE_NS);

    for (size_t i = 0; i < (size_t)BACKEND_COUNT * HEAVY_WORKLOADS; i++) {
        if (anchors[i / HEAVY_WORKLOADS][i % HEAVY_WORKLOADS]) {
            rig_free(anchors[i / HEAVY_WORKLOADS][i % HEAVY_WORKLOADS]);
        }
    }
    audio_free(&music);
    return 0;
}
