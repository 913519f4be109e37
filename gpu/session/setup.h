// The setup thread: it does all of a session's work that may take long, so that no job waits for
// that. It opens the device, starts builds, and reserves and frees its clients' memory.
#ifndef WARPFX_GPU_SESSION_SETUP_H
#define WARPFX_GPU_SESSION_SETUP_H

#include "gpu/session/build.h"
#include "gpu/session/resources.h"
#include "gpu/session/worker.h"

typedef struct {
    gpu_session *session;
    bool has_listed, stopping;
    gpu_device_list candidates; ///< The devices that may be opened, best first
    gpu_error error;            ///< Why there is none, or why none would open

    gpu_device *device; ///< NULL while none is open
    gpu_resources resources;
    gpu_worker worker;
    gpu_build *builds;   ///< A list. Those that failed stay, so that none is tried twice.
    gpu_client *waiting; ///< A list of the clients whose programs are being built
} gpu_setup;

/// The thread's body. It takes a zeroed struct, and serves the session until its stop message.
void gpu_setup_run(gpu_setup *self, gpu_session *session);

#endif
