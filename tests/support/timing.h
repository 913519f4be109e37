// Timing for `make bench`. No test depends on it.
#ifndef WARPFX_TESTS_SUPPORT_TIMING_H
#define WARPFX_TESTS_SUPPORT_TIMING_H

#include "gpu/queue.h"
#include "tests/support/rig.h"

/// The CPU time of all the process's threads.
int64_t process_time_ns(void);

/// Sorts the times, and returns the one that this part of them (0 to 1) doesn't exceed.
double percentile_ns(int64_t *times_ns, size_t count, double part);

typedef struct {
    double ns_per_frame;
    double worst_block_ns;
    double first_block_ns; ///< It starts the engine, and is often the worst
} rig_timing;

/// Plays `in` several times from a fresh start, and takes each block at its quickest, so that
/// interruptions don't count. `before_block` may be NULL, and can move controls.
rig_timing time_rig(rig *plugin, const audio *in, uint32_t block_frames,
                    void (*before_block)(rig *plugin, uint32_t frame));

/// The median time of a job from submission to its result in host memory, back to back.
double time_job_ns(gpu_queue *queue, const void *input, const gpu_job_size *size);

#endif
