#include "tests/support/probe_math.h"

GPU_KERNEL(stir, PROBE_THREADS)
{
    GPU_TAKE_JOB(job);
    const GPU_GLOBAL probe_input *input = (const GPU_GLOBAL probe_input *)job.input;
    const uint32_t key = *(const GPU_GLOBAL uint32_t *)job.constants;
    const uint32_t i = job.group * PROBE_THREADS + gpu_thread();
    ((GPU_GLOBAL uint32_t *)job.scratch)[i] = probe_stir(input->values[i], key, input->rounds);
}

GPU_KERNEL(reverse, PROBE_THREADS)
{
    GPU_TAKE_JOB(job);
    const uint32_t i = job.group * PROBE_THREADS + gpu_thread();
    const uint32_t last = job.groups * PROBE_THREADS - 1;
    ((GPU_GLOBAL uint32_t *)job.output)[i] = ((const GPU_GLOBAL uint32_t *)job.scratch)[last - i];
}
