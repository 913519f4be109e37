// What the session itself costs: a nearly empty job, from submission to result.
#include "tests/support/probe.h"
#include "tests/support/targets.h"
#include "tests/support/timing.h"

#include <stdio.h>

static double round_trip_us(bool streams_input, uint32_t stages)
{
    gpu_program program = probe_program;
    program.streams_input = streams_input;
    probe *client = probe_new(&program, 1);
    const probe_input job = {PROBE_MAX_VALUES, 1};
    const uint32_t groups = PROBE_MAX_VALUES / PROBE_THREADS;
    const gpu_job_size size = {sizeof job, sizeof job.values, {stages > 1 ? groups : 0, groups}, 1};
    const double ns = time_job_ns(client->queue, &job, &size);
    probe_free(client);
    return ns / 1000;
}

int main(void)
{
    printf("%-40s %10s %10s %10s\n", "4 kB in and out, us", "streamed", "copied", "2 stages");
    for (const test_target *target = targets_list(); *target->name; target++) {
        if (target->present && target->backend != BACKEND_CPU) {
            target_enter(target);
            printf("%-40.40s %10.1f", target->name, round_trip_us(true, 1));
            printf(" %10.1f", round_trip_us(false, 1));
            printf(" %10.1f\n", round_trip_us(false, 2));
        }
    }
    return 0;
}
