// Does one job at a time on the right back end: it asks the policy, sends the job to a session,
// waits a bounded time for the result, and has the CPU do whatever a device has not.
//
// The job's input stays in the caller's plain memory, and a device gets a copy. The CPU can
// therefore do any job at any time, whatever has become of the driver.
#ifndef WARPFX_GPU_SESSION_DISPATCHER_H
#define WARPFX_GPU_SESSION_DISPATCHER_H

#include "gpu/session/client.h"
#include "gpu/session/policy.h"

typedef struct {
    const void *input;
    float work;
    gpu_client *client; ///< NULL if the job is the CPU's
    bool meant_for_device;
    bool on_trial; ///< Auto meant it for the GPU
    int64_t sent_ns, sending_ns;
} gpu_dispatched_job;

typedef struct {
    gpu_queue_spec spec;
    gpu_client *clients[GPU_DRIVER_COUNT];
    backend_id selected;
    bool forced;  ///< By WARPFX_BACKEND: a job waits for its device, however long
    bool offline; ///< It may sleep while it waits
    gpu_policy policy;
    gpu_dispatched_job job;

    backend_id active; ///< Where the latest job ran
    const char *note;
    bool late; ///< The CPU's latest job was meant for a device
} gpu_dispatcher;

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool gpu_dispatcher_init(gpu_dispatcher *self, const gpu_queue_spec *spec, bool process_is_offline);
void gpu_dispatcher_release(gpu_dispatcher *self);

// The rest is real-time safe, unless the dispatcher is offline or forced.

void gpu_dispatcher_select(gpu_dispatcher *self, backend_id backend);

/// Starts the device that the next heavy job would go to, if any.
void gpu_dispatcher_start_device(gpu_dispatcher *self);

/// Starts a GPU as Auto would. Returns its back end once it is ready, Auto until then, and the CPU
/// if there is none.
backend_id gpu_dispatcher_find_gpu(gpu_dispatcher *self);

/// The input must stay as it is until the job is finished.
void gpu_dispatcher_submit(gpu_dispatcher *self, const void *input, const gpu_job_size *size);

/// Returns the job's output: `cpu_output`, or pinned memory that lasts until the next job.
const void *gpu_dispatcher_finish(gpu_dispatcher *self, void *cpu_output);

/// All but the share.
backend_status gpu_dispatcher_status(const gpu_dispatcher *self);

#endif
