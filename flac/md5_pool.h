// Hashes several streams at once, in the lanes of a vector. Each stream's bytes wait in a ring, and
// a thread that finds its ring full hashes a piece of everyone's.
#ifndef WARPFX_FLAC_MD5_POOL_H
#define WARPFX_FLAC_MD5_POOL_H

#include "common/simd/simd.h"
#include "flac/md5.h"

typedef struct flac_md5_pool flac_md5_pool;
typedef struct flac_md5_ring flac_md5_ring;

/// For so many threads, each with a stream of its own. NULL if they are too few to gain by it, or
/// if memory is short.
flac_md5_pool *flac_md5_pool_new(int threads);

/// Also takes NULL. All rings must have been left.
void flac_md5_pool_free(flac_md5_pool *pool);

// The rest is thread-safe, with one thread at a time for each ring.

/// Starts a stream. NULL if there is no pool, or no room in it.
flac_md5_ring *flac_md5_pool_join(flac_md5_pool *pool);

void flac_md5_ring_add(flac_md5_ring *ring, const uint8_t *bytes, size_t count);

/// Returns the hash of all that was added, still to be finished.
flac_md5 flac_md5_ring_leave(flac_md5_ring *ring);

typedef struct {
    int lanes;

    /// Adds `count` bytes to each of up to `lanes` hashes. All lengths are whole blocks.
    void (*add)(flac_md5 *const hashes[], const uint8_t *const bytes[], int messages, size_t count);
} flac_md5_loops;

SIMD_DECLARE(flac_md5_loops, flac_md5);

#endif
