// Every way that this machine can do a job: each instruction set, and each device.
#ifndef WARPFX_TESTS_SUPPORT_TARGETS_H
#define WARPFX_TESTS_SUPPORT_TARGETS_H

#include "common/backend.h"
#include "common/util.h"
#include "tests/support/check.h"

#include <stdbool.h>

typedef struct {
    char name[160];
    backend_id backend;
    unsigned number; ///< The instruction set, or the device
    bool present;
    bool is_gpu;
} test_target;

/// The targets, missing ones included, and then one with an empty name.
const test_target *targets_list(void);

/// Makes queues and engines that are created from now on use this target; NULL is the CPU at its
/// best. A session keeps its device while any queue exists.
void target_enter(const test_target *target);

/// Runs cmocka tests on each target in turn, with the target as their state, and counts them as
/// skipped on a missing one. Returns the number that failed.
#define run_on_every_target(tests) targets_run_tests(tests, COUNT_OF(tests), BACKEND_CPU)
#define run_on_every_device(tests) targets_run_tests(tests, COUNT_OF(tests), BACKEND_CUDA)

int targets_run_tests(const struct CMUnitTest *tests, size_t count, backend_id first_backend);

#endif
