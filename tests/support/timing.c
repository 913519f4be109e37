#include "tests/support/timing.h"

#include "common/util.h"
#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>

enum {
    PASSES = 5,
    MIN_JOB_RUNS = 3,
    MAX_JOB_RUNS = 2001
};

static const int64_t JOB_BUDGET_NS = 300000000;

int64_t process_time_ns(void)
{
    return clock() * (1000000000 / CLOCKS_PER_SEC);
}

static int compare_times(const void *a, const void *b)
{
    const int64_t x = *(const int64_t *)a;
    const int64_t y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

double percentile_ns(int64_t *times_ns, size_t count, double part)
{
    qsort(times_ns, count, sizeof *times_ns, compare_times);
    return (double)times_ns[(size_t)(part * (double)(count - 1))];
}

rig_timing time_rig(rig *plugin, const audio *in, uint32_t block_frames,
                    void (*before_block)(rig *plugin, uint32_t frame))
{
    const uint32_t blocks = in->frames / block_frames;
    int64_t *best_ns = must(alloc_zeroed(blocks, sizeof *best_ns));
    audio out = audio_silence(plugin->outputs, block_frames, in->rate);
    for (int pass = 0; pass < PASSES; pass++) {
        rig_activate(plugin);
        for (uint32_t b = 0; b < blocks; b++) {
            const audio part = audio_part(in, b * block_frames, block_frames);
            if (before_block) {
                before_block(plugin, b * block_frames);
            }
            const int64_t start_ns = clock_now_ns();
            rig_run(plugin, &part, &out, block_frames);
            const int64_t took_ns = clock_now_ns() - start_ns;
            best_ns[b] = pass == 0 ? took_ns : MIN(best_ns[b], took_ns);
        }
    }
    rig_timing timing = {.first_block_ns = (double)best_ns[0]};
    for (uint32_t b = 0; b < blocks; b++) {
        timing.ns_per_frame += (double)best_ns[b] / blocks / block_frames;
        timing.worst_block_ns = MAX(timing.worst_block_ns, (double)best_ns[b]);
    }
    audio_free(&out);
    free(best_ns);
    return timing;
}

double time_job_ns(gpu_queue *queue, const void *input, const gpu_job_size *size)
{
    int64_t times_ns[MAX_JOB_RUNS];
    int64_t total_ns = 0;
    size_t runs = 0;
    while (runs < MIN_JOB_RUNS || (runs < MAX_JOB_RUNS && total_ns < JOB_BUDGET_NS)) {
        memcpy(gpu_queue_input(queue), input, size->input_bytes);
        const int64_t start_ns = clock_now_ns();
        gpu_queue_submit(queue, size);
        gpu_queue_collect(queue);
        times_ns[runs] = clock_now_ns() - start_ns;
        total_ns += times_ns[runs++];
    }
    return percentile_ns(times_ns, runs, 0.5);
}
