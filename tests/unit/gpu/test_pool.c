#include "common/util.h"
#include "gpu/session/pool.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

enum {
    CHUNK_BYTES = 64 * GPU_ALIGNMENT
};

static int chunks_held;

static bool allocate(gpu_device *device, gpu_memory *memory, const void *contents, gpu_error *error)
{
    (void)device, (void)memory, (void)contents, (void)error;
    chunks_held++;
    return true;
}

static void release(gpu_device *device, const gpu_memory *memory)
{
    (void)device, (void)memory;
    chunks_held--;
}

static const gpu_driver counting_driver = {.allocate = allocate, .release = release};

static bool overlap(const gpu_lease *a, const gpu_lease *b)
{
    return a != b && a->memory == b->memory && a->at < b->at + b->bytes && b->at < a->at + a->bytes;
}

static void leases_never_overlap_and_memory_is_reused(void **state)
{
    (void)state;
    gpu_pool pool = {&counting_driver, .chunk_bytes = CHUNK_BYTES};
    gpu_lease leases[32] = {0};
    gpu_error error;
    uint64_t seed = 1;
    for (int step = 0; step < 10000; step++) {
        gpu_lease *lease = &leases[random_next(&seed) % COUNT_OF(leases)];
        const size_t units = step % 100 == 0 ? 100 : 1 + random_next(&seed) % 8;
        gpu_pool_return(&pool, lease);
        assert_true(gpu_pool_lease(&pool, lease, units * GPU_ALIGNMENT, &error));
        assert_true(lease->at + lease->bytes <= lease->memory->bytes);
        for (size_t i = 0; i < COUNT_OF(leases); i++) {
            assert_false(overlap(lease, &leases[i]));
        }
        assert_at_most(chunks_held, 7);
    }
    for (size_t i = 0; i < COUNT_OF(leases); i++) {
        gpu_pool_return(&pool, &leases[i]);
    }
    assert_int_equal(chunks_held, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(leases_never_overlap_and_memory_is_reused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
