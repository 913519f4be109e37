// Many of one queue's jobs in flight at once, on a pipeline's threads. Each thread has a dispatcher
// and a workspace of its own, and does one whole job at a time just as a live queue would. So the
// results are the same, and a device gets as many jobs at once as there are threads.
#ifndef WARPFX_GPU_SESSION_OFFLINE_H
#define WARPFX_GPU_SESSION_OFFLINE_H

#include "gpu/queue.h"

typedef struct gpu_offline gpu_offline;

/// NULL if memory is short.
gpu_offline *gpu_offline_new(const gpu_queue_spec *spec, uint32_t threads);
void gpu_offline_free(gpu_offline *self);

/// The most jobs that may be pending.
uint32_t gpu_offline_depth(const gpu_offline *self);

/// The input must stay as it is until the job is collected.
void gpu_offline_submit(gpu_offline *self, void *input, const gpu_job_size *size,
                        backend_id backend);

/// The oldest job's output, which lasts until the next submit, and where it ran.
const void *gpu_offline_collect(gpu_offline *self, backend_status *status);

#endif
