// What an instance costs its process on each setting of the `backend` port, live and offline, in
// percent of a core. An argument keeps the workloads whose names hold it.
#include "tests/support/live.h"
#include "tests/support/targets.h"
#include "tests/support/timing.h"
#include "tests/support/workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GROUP = 8 // Heavy settings also run as this many instances, which share the session's time
};

static const int64_t IDLE_NS = 500000000;

static void print_row(const workload *load, uint32_t count, backend_id backend, const audio *music)
{
    rig *plugins[GROUP];
    for (uint32_t i = 0; i < count; i++) {
        plugins[i] = workload_rig(load, LIVE_RATE);
        *rig_control(plugins[i], "backend") = (float)backend;
    }
    const bool is_auto = backend == BACKEND_AUTO; // It needs time to make up its mind
    const live_result offline =
        live_play(&(live_run){plugins, count, 1, music, is_auto ? 20 : 1, 5.0 / count, true});
    live_result live = live_play(&(live_run){plugins, count, 1, music, is_auto ? 1.2 : 0.1, 0.4});
    for (int i = 0; i < 2; i++) { // The cheapest of three, since other work disturbs a live host
        const live_result again = live_play(&(live_run){plugins, count, 1, music, 0, 0.4});
        live = again.host_load + again.session_load < live.host_load + live.session_load ? again
                                                                                         : live;
    }
    const double percent = 100.0 / count;
    printf("%-22s x%u %-7s %7.2f %7.2f %6.2f %4u %9.2f %7.2f %6.2f\n", load->name, count,
           backend_names[backend], percent * (live.host_load + live.session_load),
           percent * live.host_load, live.gpu_share, live.late_blocks,
           percent * (offline.host_load + offline.session_load), percent * offline.host_load,
           offline.gpu_share);
    for (uint32_t i = 0; i < count; i++) {
        rig_free(plugins[i]);
    }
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

    printf("%-33s %7s %7s %6s %4s %9s %7s %6s\n", "% of a core, each instance", "live", "in run",
           "share", "late", "offline", "in run", "share");
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        for (backend_id backend = 0; backend < BACKEND_COUNT; backend++) {
            if (!usable[backend] || (argc > 1 && !strstr(workloads[i].name, argv[1]))) {
                continue;
            }
            print_row(&workloads[i], 1, backend, &music);
            if (i < HEAVY_WORKLOADS && backend != BACKEND_AUTO) {
                print_row(&workloads[i], GROUP, backend, &music);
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
