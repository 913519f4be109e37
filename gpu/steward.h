// A session's first thread. It does all that may take long: starting the device, building
// programs, and reserving and freeing memory. Jobs have the worker's thread, and never wait for it.
#ifndef WARPFX_GPU_STEWARD_H
#define WARPFX_GPU_STEWARD_H

#include "gpu/session.h"

/// The thread's own state, for free(). NULL if memory is short.
gpu_steward *gpu_steward_new(gpu_session *session);

/// Serves the session's requests until its stop message.
void gpu_steward_run(gpu_steward *self);

#endif
