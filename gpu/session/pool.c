#include "gpu/session/pool.h"

#include "common/util.h"

#include <stdlib.h>

struct gpu_chunk {
    gpu_memory memory;
    gpu_lease *leases; ///< In order of address
    gpu_chunk *next;
};

static bool lease_first_gap(gpu_chunk *chunk, gpu_lease *lease, size_t bytes)
{
    size_t at = 0;
    gpu_lease **place = &chunk->leases;
    while (*place && (*place)->at - at < bytes) {
        at = (*place)->at + (*place)->bytes;
        place = &(*place)->next;
    }
    if (chunk->memory.bytes - at < bytes) {
        return false;
    }
    *lease = (gpu_lease){&chunk->memory, at, bytes, *place};
    *place = lease;
    return true;
}

bool gpu_pool_lease(gpu_pool *pool, gpu_lease *lease, size_t bytes, gpu_error *error)
{
    gpu_chunk **place = &pool->chunks;
    for (; *place; place = &(*place)->next) {
        if (lease_first_gap(*place, lease, bytes)) {
            return true;
        }
    }
    gpu_chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk) {
        return gpu_fail(error, "out of memory");
    }
    chunk->memory = (gpu_memory){.kind = pool->kind, .bytes = MAX(bytes, pool->chunk_bytes)};
    if (!pool->driver->allocate(pool->device, &chunk->memory, NULL, error)) {
        free(chunk);
        return false;
    }
    *place = chunk;
    return lease_first_gap(chunk, lease, bytes);
}

void gpu_pool_return(gpu_pool *pool, gpu_lease *lease)
{
    if (!lease->memory) {
        return;
    }
    gpu_chunk **chunk_place = &pool->chunks;
    while (&(*chunk_place)->memory != lease->memory) {
        chunk_place = &(*chunk_place)->next;
    }
    gpu_chunk *chunk = *chunk_place;
    gpu_lease **place = &chunk->leases;
    while (*place != lease) {
        place = &(*place)->next;
    }
    *place = lease->next;
    lease->memory = NULL;
    if (!chunk->leases) {
        *chunk_place = chunk->next;
        pool->driver->release(pool->device, &chunk->memory);
        free(chunk);
    }
}
