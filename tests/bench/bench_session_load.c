// A whole mix, live: instances on the three heavy settings in turn, on all cores but two.
// With no arguments, it doubles the mix on each back end until a block is late. With
// BACKEND SECONDS INSTANCES..., it plays mixes of those sizes.
#include "tests/support/live.h"
#include "tests/support/targets.h"
#include "tests/support/workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SPARE_CORES = 2, // For the session, the driver and the system
    MOST_THREADS = 32,
    MOST_INSTANCES = 1024
};

static const double WARM_UP_SECONDS = 2; // The device starts, and each instance attaches
static const double SEARCH_SECONDS = 3;

static rig *plugins[MOST_INSTANCES];
static uint32_t plugin_count;

static void resize_mix(uint32_t count, backend_id backend)
{
    while (plugin_count > count) {
        rig_free(plugins[--plugin_count]);
    }
    for (; plugin_count < count; plugin_count++) {
        plugins[plugin_count] = workload_rig(&workloads[plugin_count % HEAVY_WORKLOADS], LIVE_RATE);
        *rig_control(plugins[plugin_count], "backend") = (float)backend;
    }
}

/// Returns whether no block was late.
static bool play_mix(backend_id backend, uint32_t count, double seconds, const audio *music)
{
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    const uint32_t threads = MIN(count, (uint32_t)CLAMP(cores - SPARE_CORES, 1, MOST_THREADS));
    resize_mix(count, backend);
    const live_result start =
        live_play(&(live_run){plugins, count, threads, music, 0, WARM_UP_SECONDS, false});
    const live_result got =
        live_play(&(live_run){plugins, count, threads, music, 0, seconds, false});
    printf("%-7s %9u %7u %8.0f %8.0f %8.0f %6u/%-7u %6.3f %6.1f %8.1f %14u\n",
           backend_names[backend], count, threads, got.median_us, got.p999_us, got.worst_us,
           got.late_blocks, got.blocks, got.gpu_share, 100 * got.host_load, 100 * got.session_load,
           start.late_blocks);
    fflush(stdout);
    return got.late_blocks == 0;
}

static void search(backend_id backend, const audio *music)
{
    for (uint32_t count = 4; count <= MOST_INSTANCES; count *= 2) {
        if (!play_mix(backend, count, SEARCH_SECONDS, music)) {
            break;
        }
    }
    resize_mix(0, backend);
}

int main(int argc, char **argv)
{
    audio music = workload_music(4 * LIVE_RATE, LIVE_RATE);
    printf("%-7s %9s %7s %8s %8s %8s %14s %6s %6s %8s %14s\n", "", "instances", "threads", "p50 us",
           "p99.9 us", "worst us", "late/blocks", "share", "run %", "session %", "late at start");
    for (int i = 3; i < argc && backend_from_name(argv[1]) < BACKEND_COUNT; i++) {
        const unsigned long count = strtoul(argv[i], NULL, 10);
        play_mix(backend_from_name(argv[1]), (uint32_t)CLAMP(count, 1, MOST_INSTANCES),
                 strtod(argv[2], NULL), &music);
    }
    if (argc == 1) {
        search(BACKEND_CPU, &music);
        for (const test_target *target = targets_list(); *target->name; target++) {
            if (target->is_gpu) {
                search(target->backend, &music);
            }
        }
    }
    resize_mix(0, BACKEND_CPU);
    audio_free(&music);
    return 0;
}
