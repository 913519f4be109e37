// The build of one program for a session's device. A driver's compiler can take seconds, so each
// build has a thread of its own, and holds up no other program. Only the setup thread calls these.
#ifndef WARPFX_GPU_SESSION_BUILD_H
#define WARPFX_GPU_SESSION_BUILD_H

#include "gpu/session/session.h"

#include <pthread.h>

typedef struct gpu_build {
    const gpu_program *program;
    bool is_running;    ///< Until gpu_build_finish()
    gpu_module *module; ///< After that, NULL if the build has failed
    gpu_error error;    ///< Names the device
    struct gpu_build *next;

    gpu_session *session;
    gpu_device *device;
    pthread_t thread;
    gpu_message done;
} gpu_build;

/// Starts a build, which posts GPU_MESSAGE_BUILT to the setup thread when it ends. NULL if memory
/// or threads are short.
gpu_build *gpu_build_new(gpu_session *session, gpu_device *device, const gpu_program *program);

/// Waits for the build, if it is running.
void gpu_build_finish(gpu_build *self);

/// Unloads a finished build.
void gpu_build_free(gpu_build *self);

#endif
