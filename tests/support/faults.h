// A driver that wraps a real one, counts its calls, and fails or stalls on demand. A test that
// uses this file gets it in place of the usual table of drivers.
#ifndef WARPFX_TESTS_SUPPORT_FAULTS_H
#define WARPFX_TESTS_SUPPORT_FAULTS_H

#include "gpu/drivers/driver.h"
#include "tests/support/targets.h"

#include <stdatomic.h>

typedef enum {
    CALL_LIST,
    CALL_OPEN,
    CALL_LOAD,
    CALL_ALLOCATE_PINNED,
    CALL_ALLOCATE_DEVICE,
    CALL_ALLOCATE_CONSTANT,
    CALL_SUBMIT,
    CALL_POLL,
    CALL_COUNT
} driver_call;

typedef struct {
    atomic_uint calls[CALL_COUNT];
    atomic_bool failing[CALL_COUNT];
    atomic_bool hanging[CALL_COUNT];
    atomic_bool stalled;      ///< Batches are held back, and run when this ends
    _Atomic int64_t delay_ns; ///< No batch ends sooner after its start
    _Atomic(const gpu_program *) hanging_build;
    atomic_bool poses_as_gpu; ///< Lets Auto pick a CPU device

    /// Unless it is empty, this list replaces the real one. The first real device stands behind
    /// each entry, and one whose name begins with "Broken" fails to open.
    gpu_device_list made_up;

    atomic_bool called_by_test_thread;
    atomic_int objects; ///< Devices, modules and memory not yet given back
    atomic_uint largest_batch;
} fault_board;

extern fault_board faults;

/// Wraps the target's driver, with a clean board, and leaves the back end to the `backend` port.
/// The target is a device, and no queue exists.
void faults_begin(const test_target *target);

/// Once the last queue is freed. On a busy machine a session may outlast that, so this waits for
/// it.
int faults_objects_left(void);

#endif
