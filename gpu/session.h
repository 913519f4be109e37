// One session for each driver and process: a thread that owns the device, and serves the links of
// all queues. It lives as long as it has a link.
#ifndef WARPFX_GPU_SESSION_H
#define WARPFX_GPU_SESSION_H

#include "gpu/driver.h"
#include "gpu/mailbox.h"

#include <pthread.h>

typedef struct gpu_worker gpu_worker;

typedef struct {
    const gpu_driver *driver;
    char device_wish[16]; ///< WARPFX_DEVICE, as it was at the start
    gpu_mailbox mailbox;

    /// NULL while all is well, and then for good the reason why the session does no more jobs.
    /// It is also set where the thread is gone: after a fork, and at exit.
    _Atomic(const char *) failure;

    // The thread writes each of these once, before it tells a link that they are there.
    gpu_device_info device;
    gpu_error error;

    pthread_t thread;
    gpu_worker *worker;
    gpu_message stop;
    atomic_bool exiting; ///< The process ends: the thread stops at once, and frees nothing
    uint32_t references;
    bool orphaned;
} gpu_session;

/// The session of gpu_drivers[index], with one more reference. NULL if it can't be started.
gpu_session *gpu_session_acquire(size_t index);

/// Posts a link's last message and drops its reference. The last one waits for the device to close.
void gpu_session_release(gpu_session *session, gpu_message *farewell);

/// Whether the session's thread still runs in this process.
bool gpu_session_is_running(const gpu_session *session);

/// The session's thread calls this before and after it loads a driver's code.
void gpu_session_guard_driver(void);

#endif
