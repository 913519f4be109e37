// The session's thread, which makes every driver call.
#ifndef WARPFX_GPU_WORKER_H
#define WARPFX_GPU_WORKER_H

#include "gpu/session.h"

/// The thread's own state, for free(). NULL if memory is short.
gpu_worker *gpu_worker_new(gpu_session *session);

/// Serves the worker's session until its stop message.
void *gpu_worker_main(void *worker);

#endif
