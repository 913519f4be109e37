// The general job, with each length of pass. A job uses one of the two.
#include "plugins/bank/fir/tile.h"

GPU_INLINE fir_tile tile_of(const gpu_job job)
{
    const fir_buffers buffers = {job.constants, (const GPU_GLOBAL float *)job.input,
                                 (GPU_GLOBAL float *)job.output};
    return fir_find_tile(buffers, job.group);
}

GPU_KERNEL(fir_short_passes, FIR_THREADS)
{
    GPU_SHARED fir_chunk chunk;
    GPU_TAKE_JOB(job);
    fir_run_tile(&chunk, tile_of(job), FIR_SHORT_PASS);
}

GPU_KERNEL(fir_long_passes, FIR_THREADS)
{
    GPU_SHARED fir_chunk chunk;
    GPU_TAKE_JOB(job);
    fir_run_tile(&chunk, tile_of(job), FIR_LONG_PASS);
}
