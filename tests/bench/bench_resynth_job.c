// Resynth's oscillator job on each back end, from submission to the result in host memory.
#include "common/util.h"
#include "tests/reference/resynth.h"
#include "tests/support/targets.h"
#include "tests/support/timing.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_OSCILLATORS = 16384
};

static const reference_resynth_size SIZES[] = {
    {128, 1, {1024}, 0.5F},
    {256, 64, {1024}, 0.5F},
    {256, 64, {MAX_OSCILLATORS}, 0.5F},
};

static void time_target(const test_target *target)
{
    target_enter(target);
    printf("%-40.40s", target->name);
    resynth_synth *synth = must(resynth_synth_new(256, MAX_OSCILLATORS));
    gpu_queue *queue = must(resynth_queue_new(synth, 200, (gpu_step_hooks){0}));
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        const resynth_builder builder = reference_resynth_random_job(synth, queue, &SIZES[i], 1);
        const gpu_job_size size = resynth_builder_finish(&builder);
        void *job = memcpy(must(malloc(size.input_bytes)), builder.job, size.input_bytes);
        printf("%18.1f", time_job_ns(queue, job, &size) / 1000);
        free(job);
    }
    putchar('\n');
    gpu_queue_free(queue);
    resynth_synth_free(synth);
}

int main(void)
{
    printf("%-40s", "us for partials x voices x frames");
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        printf("%7u x %2u x %u", SIZES[i].oscillators[0], SIZES[i].voices, 2 * SIZES[i].hop_frames);
    }
    putchar('\n');
    for (const test_target *target = targets_list(); *target->name; target++) {
        if (target->present) {
            time_target(target);
        }
    }
    return 0;
}
