// A queue's connection to one session: its slots in pinned memory, and who owns each. Both the
// audio thread and the session use it; the functions here are the audio thread's side.
#ifndef WARPFX_GPU_LINK_H
#define WARPFX_GPU_LINK_H

#include "gpu/pool.h"
#include "gpu/queue.h"
#include "gpu/session.h"

typedef enum {
    GPU_LINK_IDLE,
    GPU_LINK_REQUESTED, ///< The session is starting the device, or reserving memory
    GPU_LINK_READY,
    GPU_LINK_DECLINED, ///< Auto asked, and there is no GPU; a request by name may follow
    GPU_LINK_FAILED
} gpu_link_state;

/// The session owns a slot while it is busy, however late its job, and the queue otherwise. So a
/// late result never lands in memory that has been reused.
typedef enum {
    GPU_SLOT_EMPTY,
    GPU_SLOT_BUSY,
    GPU_SLOT_DONE
} gpu_slot_state;

typedef struct gpu_link gpu_link;

typedef struct {
    _Atomic gpu_slot_state state;
    gpu_task task;
    gpu_message message;
    gpu_link *link;
} gpu_slot;

struct gpu_link {
    gpu_session *session;
    _Atomic gpu_link_state state;
    bool by_name; ///< The user asked for this back end: any device will do, and failure is logged
    atomic_bool closed;
    gpu_message attach, detach;

    gpu_queue_spec spec;
    pthread_mutex_t closing_lock; ///< Keeps the link open while its queue's constants are read

    // The session's own. The error is there for all once the link has failed.
    gpu_module *module;
    gpu_lease pinned, on_device;
    gpu_memory *constants;
    gpu_link *next_user; ///< Of any constants
    gpu_error error;
    uint32_t jobs_under_way;
    bool draining, drained; ///< The worker has heard that it is closed; its last job has ended

    gpu_slot slot;
};

/// Links to the session of gpu_drivers[driver]. NULL if memory is short.
gpu_link *gpu_link_open(size_t driver, const gpu_queue_spec *spec);

/// Hands the link to its session, which frees it after its last job.
void gpu_link_close(gpu_link *link);

// The rest is real-time safe.

/// The state of the link for this kind of request; it starts to attach if need be.
gpu_link_state gpu_link_request(gpu_link *link, bool by_name);

/// Copies a job to its slot in a ready link and publishes it. NULL if a late job holds the slot.
gpu_slot *gpu_link_send(gpu_link *link, const void *input, const gpu_job_size *size);

/// Waits for the slot's job until `deadline_ns`. Returns its output, or NULL if it is late or lost.
const void *gpu_slot_await(gpu_slot *slot, int64_t deadline_ns);

/// The device's name, or why the link can't use it.
const char *gpu_link_note(const gpu_link *link);

#endif
