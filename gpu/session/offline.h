// Many of one queue's steps under way at once, on a pipeline's threads: first the engine's build
// stages, then the job. Each thread has a dispatcher and a workspace of its own, and does a job
// just as a live queue would. So the results are the same, and a device gets as many jobs at once
// as there are threads.
//
// Jobs that carry state are done in the program's three parts, of which only the middle one waits
// for the job before. A device does them one at a time, which beats only a few cores.
#ifndef WARPFX_GPU_SESSION_OFFLINE_H
#define WARPFX_GPU_SESSION_OFFLINE_H

#include "gpu/queue.h"

typedef struct gpu_offline gpu_offline;

/// NULL if memory is short.
gpu_offline *gpu_offline_new(const gpu_queue_spec *spec, uint32_t threads);
void gpu_offline_free(gpu_offline *self);

/// The most steps that may be pending. The queue's ring has one place more.
uint32_t gpu_offline_depth(const gpu_offline *self);

/// The input must stay as it is until the step after this one is collected.
void gpu_offline_submit(gpu_offline *self, const gpu_step *step, bool is_first, backend_id backend);

/// Waits for all steps so far, and collects none.
void gpu_offline_catch_up(gpu_offline *self);

/// The oldest step's output, which lasts until the next submit. If it had a job, tells where that
/// ran.
const void *gpu_offline_collect(gpu_offline *self, backend_status *status);

#endif
