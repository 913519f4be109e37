// A session's second thread, which runs the jobs. It exists while the device is open.
#ifndef WARPFX_GPU_WORKER_H
#define WARPFX_GPU_WORKER_H

#include "gpu/link.h"

typedef struct {
    const gpu_program *program; ///< NULL if the lane is idle
    gpu_slot *slots[GPU_MAX_BATCH];
    uint32_t count;
} worker_lane;

typedef struct {
    gpu_session *session;
    gpu_device *device;
    pthread_t thread;
    gpu_message stop;
    bool stopping;
    gpu_error error;

    gpu_message *waiting, **waiting_end; ///< Jobs, oldest first
    worker_lane lanes[GPU_LANES];

    uint32_t unbilled_jobs;
    int64_t billed_ns; ///< The thread's CPU time, as of the last bill
} gpu_worker;

bool gpu_worker_start(gpu_worker *self, gpu_session *session, gpu_device *device);

/// Waits for the jobs under way, unless the process is ending, and for the thread.
void gpu_worker_stop(gpu_worker *self);

#endif
