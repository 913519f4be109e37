// Pinned or device memory, taken from the driver in large chunks and leased out in pieces. Jobs
// can share a launch only if their device memory lies in one chunk.
#ifndef WARPFX_GPU_SESSION_POOL_H
#define WARPFX_GPU_SESSION_POOL_H

#include "gpu/drivers/driver.h"

typedef struct gpu_chunk gpu_chunk;

typedef struct {
    const gpu_driver *driver;
    gpu_device *device;
    gpu_memory_kind kind;
    size_t chunk_bytes; ///< A larger lease gets a chunk of its own size
    gpu_chunk *chunks;
} gpu_pool;

/// The pool links leases together, so a lease must not move.
typedef struct gpu_lease {
    const gpu_memory *memory; ///< NULL if nothing is leased
    size_t at, bytes;
    struct gpu_lease *next;
} gpu_lease;

/// `bytes` is a multiple of GPU_ALIGNMENT.
bool gpu_pool_lease(gpu_pool *pool, gpu_lease *lease, size_t bytes, gpu_error *error);

/// Ends the lease, if there is one. A chunk goes back to the driver with its last lease.
void gpu_pool_return(gpu_pool *pool, gpu_lease *lease);

#endif
