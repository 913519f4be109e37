// One session for each driver and process serves the links of all queues, and lives as long as it
// has one. Its threads, the steward and the worker, make every driver call.
#ifndef WARPFX_GPU_SESSION_H
#define WARPFX_GPU_SESSION_H

#include "gpu/driver.h"
#include "gpu/mailbox.h"

#include <pthread.h>

typedef struct gpu_steward gpu_steward;

typedef struct {
    const gpu_driver *driver;
    char device_wish[16];   ///< WARPFX_DEVICE, as it was at the start
    gpu_device_info device; ///< Written before the first link is ready
    gpu_mailbox requests;   ///< The steward's
    gpu_mailbox jobs;       ///< The worker's

    /// NULL while all is well, and then for good the reason why the session does no more jobs.
    /// It is also set where the threads are gone: after a fork, and at exit.
    _Atomic(const char *) failure;

    atomic_bool overdue;         ///< A wait has run out since the last result, so none begins
    _Atomic int64_t job_cost_ns; ///< The worker's CPU time for each recent job
    atomic_bool exiting;         ///< The process ends: the threads stop at once, and free nothing
    atomic_bool logged;

    pthread_t thread;
    gpu_steward *steward;
    gpu_message stop;
    uint32_t references;
    atomic_bool half_free;
    bool orphaned; ///< It has no threads in this process
} gpu_session;

/// The session of gpu_drivers[index], with one more reference. NULL if memory is short.
gpu_session *gpu_session_acquire(size_t index);

/// Posts a link's last message and drops its reference. The last one waits for the device to
/// close, for three seconds at most.
void gpu_session_release(gpu_session *session, gpu_message *farewell);

bool gpu_session_is_running(const gpu_session *session);

// For the session's threads:

/// Says on stderr why the CPU takes over, the first time only.
void gpu_session_log(gpu_session *session, const char *reason);

/// Gives up the device for good. The reason must last as long as the session.
void gpu_session_fail(gpu_session *session, const char *reason);

/// Comes before and after each loading of a driver's code.
void gpu_session_guard_driver(void);

#endif
