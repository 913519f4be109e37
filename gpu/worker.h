// The session's thread, which makes every driver call.
#ifndef WARPFX_GPU_WORKER_H
#define WARPFX_GPU_WORKER_H

/// Serves a gpu_session until its stop message.
void *gpu_worker_main(void *session);

#endif
