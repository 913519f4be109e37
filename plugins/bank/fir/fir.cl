// The general job, with each length of tile. A job uses one of the two.
#include "plugins/bank/fir/tile.h"

GPU_INLINE fir_buffers buffers_of(const gpu_job job)
{
    const fir_buffers buffers = {job.constants, (const GPU_GLOBAL float *)job.input,
                                 (GPU_GLOBAL float *)job.output};
    return buffers;
}

GPU_KERNEL(fir_short_tiles, FIR_THREADS)
{
    GPU_SHARED fir_chunk chunk;
    GPU_TAKE_JOB(job);
    fir_run_tiles(&chunk, buffers_of(job), job.group, job.groups, FIR_SHORT_TILE);
}

GPU_KERNEL(fir_long_tiles, FIR_THREADS)
{
    GPU_SHARED fir_chunk chunk;
    GPU_TAKE_JOB(job);
    fir_run_tiles(&chunk, buffers_of(job), job.group, job.groups, FIR_LONG_TILE);
}
