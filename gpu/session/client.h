// A queue's connection to one session. It has a slot in pinned memory, which holds one job.
#ifndef WARPFX_GPU_SESSION_CLIENT_H
#define WARPFX_GPU_SESSION_CLIENT_H

#include "gpu/queue.h"
#include "gpu/session/pool.h"
#include "gpu/session/session.h"

#include <pthread.h>

typedef enum {
    GPU_CLIENT_IDLE,
    GPU_CLIENT_REQUESTED, ///< The session is starting the device, building, or reserving memory
    GPU_CLIENT_READY,
    GPU_CLIENT_DECLINED, ///< Auto asked, and there is no GPU; a request by name may follow
    GPU_CLIENT_FAILED
} gpu_client_state;

/// The session owns the slot while it is busy, however late its job, and the queue otherwise. So a
/// late result never lands in memory that has been reused.
typedef enum {
    GPU_SLOT_EMPTY,
    GPU_SLOT_BUSY,
    GPU_SLOT_DONE
} gpu_slot_state;

typedef struct gpu_client {
    gpu_session *session;
    gpu_queue_spec spec;
    _Atomic gpu_client_state state;
    bool by_name; ///< The user asked for this back end: any device will do, and failure is logged
    atomic_bool closed;           ///< Its queue is gone, and the spec's constants may be too
    pthread_mutex_t closing_lock; ///< Held while those constants are read
    gpu_message attach, job, detach;

    _Atomic gpu_slot_state slot;
    gpu_task task; ///< The job in the slot

    // The setup thread's. Any thread may read the error once the client has failed.
    gpu_module *module;
    gpu_lease pinned, on_device;
    gpu_memory *constants;
    struct gpu_client *next; ///< Among those that wait for a build, or that use constants
    gpu_error error;

    // The worker's
    bool has_job;
    bool draining, drained; ///< The worker has heard that it is closed; its job has ended
} gpu_client;

/// NULL if memory is short. Queues get theirs from registry.h, and the setup thread frees it.
gpu_client *gpu_client_new(const gpu_queue_spec *spec);
void gpu_client_free(gpu_client *client);

// The rest is for the queue's thread, and is real-time safe.

/// Asks the session to attach the client, unless it has been asked, and returns the state.
gpu_client_state gpu_client_request(gpu_client *client, bool by_name);

/// Copies a job to a ready client's slot, and posts it. False if a late job still holds the slot.
bool gpu_client_send(gpu_client *client, const void *input, const gpu_job_size *size);

/// Waits for the job until `deadline_ns`, and returns its output, or NULL if it is late or lost.
/// It spins, and makes no blocking call unless it `may_sleep`.
const void *gpu_client_await(gpu_client *client, int64_t deadline_ns, bool may_sleep);

/// The device's name, or why the client can't use it.
const char *gpu_client_note(const gpu_client *client);

#endif
