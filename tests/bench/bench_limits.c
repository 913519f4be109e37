// What the hardware can do at most: multiply-adds on one core or on a GPU, and the time of a job
// that only returns as much as the general FIR job of 16,384 frames.
#include "tests/support/limits.h"
#include "tests/support/targets.h"
#include "tests/support/timing.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DEVICE_GROUPS = 1 << 14, // Many waves of the largest GPU
    RETURNED_GROUPS = 48 * 2 * 16384 / LIMITS_THREADS,
    GROUP_BYTES = LIMITS_THREADS * sizeof(float)
};

extern const gpu_code limits_code;

static void run_on_cpu(void *context, const void *input, void *output)
{
    (void)context;
    *(float *)output = SIMD_SELECT(limits)->multiply_add(*(const float *)input);
}

static double job_ns(uint32_t computing_groups, uint32_t returning_groups)
{
    static const gpu_program program = {
        .code = &limits_code,
        .stages = {{"multiply_add", LIMITS_THREADS}, {"fill_output", LIMITS_THREADS}},
        .run_on_cpu = run_on_cpu,
    };
    const float factor = 0.5F;
    const gpu_job_size size = {
        sizeof factor, returning_groups * GROUP_BYTES, {computing_groups, returning_groups}, 1};
    gpu_queue *queue = must(gpu_queue_new(&(gpu_queue_spec){
        .program = &program,
        .input_bytes = sizeof factor,
        .output_bytes = size.output_bytes + sizeof factor,
        .scratch_bytes = computing_groups * GROUP_BYTES,
    }));
    const double ns = time_job_ns(queue, &factor, &size);
    gpu_queue_free(queue);
    return ns;
}

int main(void)
{
    printf("%-40s %22s %22s\n", "", "G multiply-adds/s", "us to return 6.3 MB");
    for (const test_target *target = targets_list(); *target->name; target++) {
        if (!target->present || (target->backend != BACKEND_CPU && !target->is_gpu)) {
            continue;
        }
        target_enter(target);
        const uint32_t groups = target->is_gpu ? DEVICE_GROUPS : 1;
        const double operations = (double)groups * LIMITS_THREADS * LIMITS_CHAINS * LIMITS_ROUNDS;
        printf("%-40.40s %22.1f", target->name, operations / job_ns(groups, 0));
        if (target->is_gpu) {
            printf(" %22.1f", job_ns(0, RETURNED_GROUPS) / 1000);
        }
        putchar('\n');
    }
    return 0;
}
