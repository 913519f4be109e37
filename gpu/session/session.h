// A session is one device of one driver, shared by all of a process's queues. Two threads make its
// driver calls: the setup thread (setup.h) and the worker (worker.h). This is the state that they
// and the audio threads have in common; registry.h starts and ends it.
#ifndef WARPFX_GPU_SESSION_SESSION_H
#define WARPFX_GPU_SESSION_SESSION_H

#include "gpu/drivers/driver.h"
#include "gpu/session/mailbox.h"

#include <stdio.h>

typedef struct {
    const gpu_driver *driver;
    char device_wish[16];   ///< WARPFX_DEVICE, as it was at the start
    gpu_device_info device; ///< Fixed while any client is ready
    gpu_mailbox requests;   ///< Read by the setup thread
    gpu_mailbox jobs;       ///< Read by the worker

    /// NULL while all is well, and then for good the reason why the session does no more jobs.
    /// It is also set where the threads are gone: after a fork, and at exit.
    _Atomic(const char *) failure;

    /// To be called before and after each loading of a driver's code, which may register exit
    /// handlers. It makes sure that the session's threads stop before those run.
    void (*guard_exit)(void);

    atomic_bool overdue;         ///< A wait has run out since the last result, so none begins
    _Atomic int64_t job_cost_ns; ///< The worker's CPU time for each recent job
    _Atomic int64_t heavy_ns;    ///< What all clients' heavy jobs have cost on the CPU
    atomic_bool exiting;         ///< The process ends: the threads stop at once, and free nothing
    atomic_bool logged;
} gpu_session;

/// Says on stderr why the CPU takes over, the first time only. Not for an audio thread.
static inline void gpu_session_log(gpu_session *session, const char *reason)
{
    if (!atomic_exchange(&session->logged, true)) {
        fprintf(stderr, "warpfx: the CPU does the work of %s: %s\n",
                backend_names[session->driver->backend], reason);
    }
}

/// Gives up the device for good. The reason must last as long as the session.
static inline void gpu_session_fail(gpu_session *session, const char *reason)
{
    session->failure = reason;
    gpu_session_log(session, reason);
}

#endif
