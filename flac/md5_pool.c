#include "flac/md5_pool.h"

#include "common/util.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    PIECE_BYTES = 1 << 18,
    RING_BYTES = 6 * PIECE_BYTES,
    MOST_RINGS = 64,
    STAGGER_BYTES = 5 * CACHE_LINE_BYTES, // keeps the lanes from sharing a set of the cache
    LEAST_LANES = 4                       // a vector takes up to twice as long as one stream
};

struct flac_md5_ring {
    flac_md5_pool *pool; ///< NULL while it is free
    uint8_t *memory, *bytes;
    uint64_t added, hashed;
    bool is_taken; ///< A thread is hashing its next piece
    flac_md5 md5;
};

struct flac_md5_pool {
    const flac_md5_loops *loops;
    int least_lanes;
    pthread_mutex_t lock;
    pthread_cond_t released;
    flac_md5_ring rings[MOST_RINGS];
};

flac_md5_pool *flac_md5_pool_new(int threads)
{
    flac_md5_pool *pool = threads >= LEAST_LANES ? malloc(sizeof *pool) : NULL;
    if (pool) {
        *pool = (flac_md5_pool){SIMD_SELECT(flac_md5), 0, PTHREAD_MUTEX_INITIALIZER,
                                PTHREAD_COND_INITIALIZER};
        // Threads that share a few streams would wait for the slower lanes.
        pool->least_lanes = CLAMP(MIN(threads, pool->loops->lanes) / 2, LEAST_LANES, threads);
    }
    return pool;
}

void flac_md5_pool_free(flac_md5_pool *pool)
{
    for (int i = 0; pool && i < MOST_RINGS; i++) {
        free(pool->rings[i].memory);
    }
    free(pool);
}

flac_md5_ring *flac_md5_pool_join(flac_md5_pool *pool)
{
    if (!pool) {
        return NULL;
    }
    flac_md5_ring *joined = NULL;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < MOST_RINGS && !joined; i++) {
        flac_md5_ring *ring = &pool->rings[i];
        ring->memory = ring->memory ? ring->memory : malloc(RING_BYTES + i * STAGGER_BYTES);
        if (ring->memory && !ring->pool) {
            *ring = (flac_md5_ring){pool, ring->memory, ring->memory + i * STAGGER_BYTES,
                                    .md5 = FLAC_MD5_INITIALIZER};
            joined = ring;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return joined;
}

/// The free ring with the most bytes waiting, if they are a piece or more.
static flac_md5_ring *fullest_ring(flac_md5_pool *pool)
{
    flac_md5_ring *fullest = NULL;
    uint64_t most = PIECE_BYTES - 1;
    for (flac_md5_ring *ring = pool->rings; ring < pool->rings + MOST_RINGS; ring++) {
        if (!ring->is_taken && ring->added - ring->hashed > most) {
            most = ring->added - ring->hashed;
            fullest = ring;
        }
    }
    return fullest;
}

/// Hashes the ring's next piece with those of others. Needs the lock, and lets go of it meanwhile.
static void hash_piece(flac_md5_pool *pool, flac_md5_ring *own)
{
    flac_md5_ring *rings[SIMD_MAX_LANES];
    flac_md5 *hashes[SIMD_MAX_LANES];
    const uint8_t *pieces[SIMD_MAX_LANES];
    int count = 0;
    for (flac_md5_ring *ring = own; ring && count < pool->loops->lanes; ring = fullest_ring(pool)) {
        ring->is_taken = true;
        rings[count] = ring;
        hashes[count] = &ring->md5;
        pieces[count++] = ring->bytes + ring->hashed % RING_BYTES;
    }
    for (const int kept = count < pool->least_lanes ? 1 : count; count > kept;) {
        rings[--count]->is_taken = false;
    }
    pthread_mutex_unlock(&pool->lock);
    if (count > 1) {
        pool->loops->add(hashes, pieces, count, PIECE_BYTES);
    } else {
        flac_md5_add(&own->md5, own->bytes + own->hashed % RING_BYTES, PIECE_BYTES);
    }
    pthread_mutex_lock(&pool->lock);
    for (int i = 0; i < count; i++) {
        rings[i]->hashed += PIECE_BYTES;
        rings[i]->is_taken = false;
    }
    pthread_cond_broadcast(&pool->released);
}

/// Counts bytes as added, and returns once no more than `most_waiting` wait.
static void drain(flac_md5_ring *ring, size_t added, size_t most_waiting)
{
    flac_md5_pool *pool = ring->pool;
    pthread_mutex_lock(&pool->lock);
    ring->added += added;
    while (ring->added - ring->hashed > most_waiting) {
        if (ring->is_taken) {
            pthread_cond_wait(&pool->released, &pool->lock);
        } else {
            hash_piece(pool, ring);
        }
    }
    pthread_mutex_unlock(&pool->lock);
}

void flac_md5_ring_add(flac_md5_ring *ring, const uint8_t *bytes, size_t count)
{
    for (size_t done = 0, part = 0; done < count; done += part) {
        part = MIN(count - done, PIECE_BYTES - ring->added % PIECE_BYTES);
        memcpy(ring->bytes + ring->added % RING_BYTES, bytes + done, part);
        drain(ring, part, RING_BYTES - PIECE_BYTES);
    }
}

flac_md5 flac_md5_ring_leave(flac_md5_ring *ring)
{
    flac_md5_pool *pool = ring->pool;
    drain(ring, 0, PIECE_BYTES - 1);
    flac_md5 md5 = ring->md5;
    flac_md5_add(&md5, ring->bytes + ring->hashed % RING_BYTES, ring->added - ring->hashed);
    pthread_mutex_lock(&pool->lock);
    ring->pool = NULL;
    pthread_mutex_unlock(&pool->lock);
    return md5;
}
