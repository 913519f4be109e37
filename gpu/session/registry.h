// The process's sessions, one for each driver. A session lives as long as it has a client, and
// gives up its device when the process forks or exits.
#ifndef WARPFX_GPU_SESSION_REGISTRY_H
#define WARPFX_GPU_SESSION_REGISTRY_H

#include "gpu/session/client.h"

/// A new client of the session of gpu_drivers[driver]. NULL if memory is short.
gpu_client *gpu_registry_join(size_t driver, const gpu_queue_spec *spec);

/// Hands a client to its session, which frees it after its job. The last client to leave waits for
/// the device to close, for three seconds at most.
void gpu_registry_leave(gpu_client *client);

#endif
