// The worker: the session's thread that launches jobs and polls for their results. It exists while
// the device is open.
#ifndef WARPFX_GPU_SESSION_WORKER_H
#define WARPFX_GPU_SESSION_WORKER_H

#include "gpu/session/client.h"

typedef struct {
    const gpu_program *program; ///< NULL if the lane is idle
    gpu_client *clients[GPU_MAX_BATCH];
    uint32_t count;
} gpu_lane;

typedef struct {
    gpu_session *session;
    gpu_device *device;
    pthread_t thread;
    gpu_message stop;
    bool stopping;
    gpu_error error;

    gpu_message *waiting, **waiting_end; ///< Jobs, oldest first
    gpu_lane lanes[GPU_LANES];

    uint32_t untimed_jobs; ///< Done since the thread's CPU time was last read
    int64_t timed_ns;      ///< That reading
} gpu_worker;

/// Starts the thread; false if that fails.
bool gpu_worker_init(gpu_worker *self, gpu_session *session, gpu_device *device);

/// Waits for the jobs under way, unless the process is ending, and for the thread.
void gpu_worker_release(gpu_worker *self);

#endif
