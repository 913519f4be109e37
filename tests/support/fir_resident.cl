// The general job with its data already on the device: the audio follows the taps in the constants,
// at the float that the input names, and the results stay in scratch memory.
#include "plugins/bank/fir/tile.h"

GPU_KERNEL(fir_resident, FIR_THREADS)
{
    GPU_SHARED fir_chunk chunk;
    GPU_TAKE_JOB(job);
    const uint32_t audio_at = *(const GPU_GLOBAL uint32_t *)job.input;
    const fir_buffers buffers = {job.constants, (const GPU_GLOBAL float *)job.constants + audio_at,
                                 (GPU_GLOBAL float *)job.scratch};
    fir_run_tile(&chunk, fir_find_tile(buffers, job.group), FIR_LONG_PASS);
}
