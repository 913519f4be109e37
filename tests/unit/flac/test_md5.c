// Streams that share the pool get the hashes that they get alone. The command's tests hold those to
// flac's.
#include "common/util.h"
#include "flac/md5_pool.h"
#include "tests/support/audio.h"
#include "tests/support/targets.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    THREADS = 19,
    MOST_BYTES = 4000000
};

static uint8_t noise[MOST_BYTES + THREADS];

typedef struct {
    flac_md5_pool *pool;
    uint64_t seed;
    bool agrees;
} streams;

static bool agree(flac_md5 a, flac_md5 b)
{
    uint8_t digests[2][FLAC_MD5_BYTES];
    flac_md5_finish(&a, digests[0]);
    flac_md5_finish(&b, digests[1]);
    return memcmp(digests[0], digests[1], FLAC_MD5_BYTES) == 0;
}

/// A long stream, a short one and an empty one, in pieces of any length.
static void *hash_streams(void *context)
{
    streams *self = context;
    const uint8_t *bytes = noise + self->seed;
    const size_t counts[] = {MOST_BYTES - 999 * self->seed, 63 + self->seed, 0};
    self->agrees = true;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        flac_md5_ring *ring = flac_md5_pool_join(self->pool);
        for (size_t done = 0, piece = 0; done < counts[i]; done += piece) {
            piece = random_next(&self->seed) % 700000;
            piece = MIN(piece, counts[i] - done);
            flac_md5_ring_add(ring, bytes + done, piece);
        }
        flac_md5 alone = FLAC_MD5_INITIALIZER;
        flac_md5_add(&alone, bytes, counts[i]);
        self->agrees &= agree(flac_md5_ring_leave(ring), alone);
    }
    return NULL;
}

static void threads_share_the_pool(void **state)
{
    (void)state;
    flac_md5_pool *pool = must(flac_md5_pool_new(4));
    pthread_t threads[THREADS];
    streams all[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        all[i] = (streams){pool, i};
        assert_int_equal(pthread_create(&threads[i], NULL, hash_streams, &all[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_true(all[i].agrees);
    }
    flac_md5_pool_free(pool);
}

static void any_number_of_lanes_is_filled(void **state)
{
    (void)state;
    const flac_md5_loops *loops = SIMD_SELECT(flac_md5);
    for (int messages = 1; messages <= loops->lanes; messages++) {
        flac_md5 hashes[SIMD_MAX_LANES], *lanes[SIMD_MAX_LANES];
        const uint8_t *bytes[SIMD_MAX_LANES];
        for (int i = 0; i < messages; i++) {
            hashes[i] = (flac_md5)FLAC_MD5_INITIALIZER;
            lanes[i] = &hashes[i];
            bytes[i] = noise + i;
        }
        loops->add(lanes, bytes, messages, 640);
        for (int i = 0; i < messages; i++) {
            flac_md5 alone = FLAC_MD5_INITIALIZER;
            flac_md5_add(&alone, bytes[i], 640);
            assert_true(agree(hashes[i], alone));
        }
    }
}

int main(void)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof noise; i++) {
        noise[i] = (uint8_t)random_next(&seed);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_the_pool),
        cmocka_unit_test(any_number_of_lanes_is_filled),
    };
    return run_on_every_target(tests);
}
