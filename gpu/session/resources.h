// The memory that clients hold on an open device: a slot from each of two pools, and constants.
// Clients that name the same constants share one copy. Each copy is a buffer of its own, since
// OpenCL lets nothing write to a buffer that jobs are using. Only the setup thread calls these.
#ifndef WARPFX_GPU_SESSION_RESOURCES_H
#define WARPFX_GPU_SESSION_RESOURCES_H

#include "gpu/session/client.h"

typedef struct {
    const gpu_driver *driver;
    gpu_device *device;
    gpu_pool pinned, on_device;
    gpu_client *constants_users; ///< A list
} gpu_resources;

void gpu_resources_init(gpu_resources *self, const gpu_session *session, gpu_device *device);

/// Gives a client all the memory that its jobs will ever need, or sets the client's error.
bool gpu_resources_lease(gpu_resources *self, gpu_client *client);

/// Takes back whatever the client holds. Memory goes back to the driver with its last user.
void gpu_resources_return(gpu_resources *self, gpu_client *client);

#endif
