// An engine's jobs, in order, on whichever back end serves them best. Each step, an engine builds
// the next job, collects that of the step before, and submits the new one; a device works between.
// Every job gets its result: whatever a device doesn't finish in time, the CPU does.
//
// One thread uses a queue at a time. All but new and free is real-time safe and makes no blocking
// call, unless it runs offline or WARPFX_BACKEND forces a device.
//
// In an offline process a queue may lag: a job is then due so many steps later than usual, and
// helper threads work on several steps at once, as step.h describes. The engine adds the lag to its
// latency.
#ifndef WARPFX_GPU_QUEUE_H
#define WARPFX_GPU_QUEUE_H

#include "common/backend.h"
#include "gpu/step.h"

typedef struct gpu_queue gpu_queue;

typedef struct {
    const gpu_program *program;
    void *context; ///< For the program's run_on_cpu

    /// Fixed for the life of the queue. Queues that name the same memory share one copy on a
    /// device, and only their jobs can share a launch.
    const void *constants;
    size_t constants_bytes;

    size_t input_bytes, output_bytes, scratch_bytes; ///< The most that a job needs
    float jobs_per_second;                           ///< Of audio, for the status

    gpu_step_hooks hooks;
} gpu_queue_spec;

/// Says that the process has no deadlines, as the command has none. Queues that are made from now
/// on always run offline, and each may keep so many threads busy. 0 takes that back.
void gpu_queues_go_offline(uint32_t threads);

/// The next queues that this thread makes divide the helpers among so many of them. With 0, they
/// get none.
void gpu_queues_share_threads(uint32_t queues);

/// Takes host memory only; no device starts before it is wanted, unless WARPFX_BACKEND says so.
/// NULL if memory is short.
gpu_queue *gpu_queue_new(const gpu_queue_spec *spec);
void gpu_queue_free(gpu_queue *queue);

/// In steps. It is 0 in every plugin host.
uint32_t gpu_queue_lag(const gpu_queue *queue);

/// How many threads the build stages may run on.
uint32_t gpu_queue_threads(const gpu_queue *queue);

/// The length of the ring of steps.
uint32_t gpu_queue_places(const gpu_queue *queue);

/// The place of the next step to be submitted.
uint32_t gpu_queue_next_place(const gpu_queue *queue);

/// The next step to be collected. Only its place and input can be read before that.
const gpu_step *gpu_queue_due_step(const gpu_queue *queue);

/// Sets the back end for later jobs; it starts as BACKEND_AUTO. A device that is named starts now.
void gpu_queue_select(gpu_queue *queue, backend_id backend);

/// Says whether the host renders offline, as in an export. The queue may then sleep as it waits.
void gpu_queue_set_offline(gpu_queue *queue, bool offline);

/// Says whether the settings are plainly heavy. Auto then starts a GPU now, rather than once the
/// jobs have overloaded the CPU.
void gpu_queue_expect_heavy(gpu_queue *queue, bool heavy);

/// The next job's input, holding an earlier job's bytes. It stays put until that job is submitted,
/// so it can be filled bit by bit, also while a job is pending.
void *gpu_queue_input(gpu_queue *queue);

/// For a queue with build stages, once the next step's place is filled in and before the collect.
/// The stages run now, in a later block, or with lag on other threads.
void gpu_queue_build(gpu_queue *queue);

/// Needs no job due. With a NULL size the step has the job that was built, or else none.
void gpu_queue_submit(gpu_queue *queue, const gpu_job_size *size);

/// Whether a job is due: it was submitted `lag` jobs before the latest, and is not yet collected.
bool gpu_queue_pending(const gpu_queue *queue);

/// Whether the job that is due is done, and this queue's turn within the step has come. An engine
/// that has much to do with a result collects it then, so that instances don't all peak at once.
bool gpu_queue_has_turn(const gpu_queue *queue);

/// Whether the session works for this queue: it has its job, or is starting a device.
bool gpu_queue_engages_session(const gpu_queue *queue);

/// The output of the job that is due, or NULL if that step had none; a job for the CPU may run now.
/// Bytes that the job didn't write are undefined. Use it before the next submit, collect or end of
/// a block.
const void *gpu_queue_collect(gpu_queue *queue);

/// Waits until the `carry` hook has had all steps so far, as it always has without lag. Its state
/// is then the caller's until the next submit.
void gpu_queue_catch_up(gpu_queue *queue);

/// Forgets all jobs. No hook runs until the next step.
void gpu_queue_clear(gpu_queue *queue);

backend_status gpu_queue_status(const gpu_queue *queue);

/// A plugin calls this at the end of each run(), so that the CPU's jobs are spread over the blocks.
/// Returns the status.
backend_status gpu_queue_end_block(gpu_queue *queue);

#endif
