// What an instance costs its process on each setting of the `backend` port, live and offline, in
// percent of a core. Arguments keep the workloads whose names hold the first, and the back end
// named by the second.
#include "common/util.h"
#include "gpu/drivers/devices.h"
#include "tests/support/check.h"
#include "tests/support/live.h"
#include "tests/support/timing.h"
#include "tests/support/workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GROUP = 8 // Heavy settings also run as this many instances, which share the session's time
};

static const double LIVE_SECONDS = 1.024; // Whole steps of every plugin
static const int64_t IDLE_NS = 500000000;

static void print_row(const workload *load, uint32_t count, backend_id backend, const audio *music)
{
    rig *plugins[GROUP];
    for (uint32_t i = 0; i < count; i++) {
        plugins[i] = workload_rig(load, LIVE_RATE);
        *rig_control(plugins[i], "backend") = (float)backend;
    }
    if (backend == BACKEND_AUTO) { // It needs time to make up its mind
        live_play(&(live_run){plugins, count, 1, music, 0, 20, true});
    }
    const live_result live = live_play(&(live_run){plugins, count, 1, music, 1, LIVE_SECONDS});
    const live_result offline =
        live_play(&(live_run){plugins, count, 1, music, 0, 5.0 / count, true});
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

/// Keeps the device and its programs loaded while `backend` is timed, and then times it idle.
static void print_rows(backend_id backend, backend_id device, const char *word, const audio *music)
{
    rig *anchors[HEAVY_WORKLOADS];
    setenv("WARPFX_BACKEND", backend_names[device], 1);
    for (size_t i = 0; i < HEAVY_WORKLOADS; i++) {
        anchors[i] = workload_rig(&workloads[i], LIVE_RATE);
    }
    unsetenv("WARPFX_BACKEND");
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (strstr(workloads[i].name, word)) {
            print_row(&workloads[i], 1, backend, music);
            if ((i < HEAVY_WORKLOADS || *word) && backend != BACKEND_AUTO) {
                print_row(&workloads[i], GROUP, backend, music);
            }
        }
    }
    const int64_t before_ns = process_time_ns();
    clock_sleep_ns(IDLE_NS);
    printf("%-25s %-7s %7.3f\n", "Idle", backend_names[backend],
           100.0 * (double)(process_time_ns() - before_ns) / (double)IDLE_NS);
    for (size_t i = 0; i < HEAVY_WORKLOADS; i++) {
        rig_free(anchors[i]);
    }
}

/// A driver's threads stay for good, so each back end is timed in a process of its own.
static void time_back_end(backend_id backend, const char *word, const audio *music)
{
    fflush(stdout);
    if (fork() > 0) {
        wait(NULL);
        return;
    }
    backend_id device = BACKEND_CPU;
    for (size_t i = 0; i < GPU_DRIVER_COUNT && backend != BACKEND_CPU && device == BACKEND_CPU;
         i++) {
        gpu_device_list ranked;
        gpu_error error;
        if ((backend == BACKEND_AUTO || backend == gpu_drivers[i]->backend) &&
            gpu_devices_rank(gpu_drivers[i], "", &ranked, &error) && ranked.at[0].is_gpu) {
            device = gpu_drivers[i]->backend;
        }
    }
    if (backend == BACKEND_AUTO || backend == device) {
        print_rows(backend, device, word, music);
    }
    exit(0);
}

int main(int argc, char **argv)
{
    audio music = workload_music(4 * LIVE_RATE, LIVE_RATE);
    printf("%-33s %7s %7s %6s %4s %9s %7s %6s\n", "% of a core, each instance", "live", "in run",
           "share", "late", "offline", "in run", "share");
    for (backend_id backend = 0; backend < BACKEND_COUNT; backend++) {
        if (argc < 3 || backend_from_name(argv[2]) == backend) {
            time_back_end(backend, argc > 1 ? argv[1] : "", &music);
        }
    }
    audio_free(&music);
    return 0;
}
