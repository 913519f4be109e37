// A job's input is written to plain memory and copied to a pinned slot when it goes to a device.
// The CPU can therefore do any job at any time, whatever has become of the driver.
#include "gpu/queue.h"

#include "common/util.h"
#include "gpu/chooser.h"
#include "gpu/history.h"
#include "gpu/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t GRACE_NS = 300000;            // A round trip through a sleeping session
static const int64_t OFFLINE_AGE_NS = 500000;      // A live host's next step never comes this soon
static const int64_t FORCED_WAIT_NS = 60000000000; // PoCL compiles a kernel at its first launch
static const int64_t ATTACH_POLL_NS = 200000;

static const uint32_t GOLDEN_TURN = 0x9E3779B9; // Its multiples spread evenly, however many

static atomic_uint queues_made;

typedef struct {
    float work;
    gpu_slot *slot; ///< NULL if the job is the CPU's
    bool meant_for_device;
    bool on_trial;   ///< Auto meant it for the GPU
    bool done_early; ///< Its output is in the CPU's buffer
    uint32_t blocks; ///< That have ended while it was the oldest
    int64_t sent_ns, sending_ns;
} pending_job;

struct gpu_queue {
    gpu_queue_spec spec;
    gpu_link *links[GPU_DRIVER_COUNT];
    backend_id selected;
    bool forced; ///< By WARPFX_BACKEND
    gpu_chooser chooser;

    uint64_t submitted, collected;
    pending_job pending;
    uint8_t *inputs; ///< The pending job's and the next one's
    size_t input_stride;
    void *cpu_output;
    uint32_t step_blocks; ///< How many blocks the last job was pending
    uint32_t turn;        ///< This queue's place within a step, out of 2^32

    backend_id active;
    const char *note;
    bool late; ///< The CPU's latest job was meant for a device
    gpu_history history;
};

static gpu_link *link_for(const gpu_queue *queue, backend_id backend)
{
    return queue->links[backend - BACKEND_CUDA];
}

static void obey_environment(gpu_queue *queue)
{
    const char *name = getenv("WARPFX_BACKEND");
    const backend_id backend = name && *name ? backend_from_name(name) : BACKEND_AUTO;
    if (backend == BACKEND_COUNT) {
        fprintf(stderr, "warpfx: WARPFX_BACKEND=%s is not cpu, cuda or opencl; ignored\n", name);
    } else if (backend != BACKEND_AUTO) {
        queue->selected = backend;
        queue->forced = true;
    }
    if (queue->selected >= BACKEND_CUDA) {
        gpu_link *link = link_for(queue, backend);
        while (gpu_link_request(link, true) == GPU_LINK_REQUESTED) {
            clock_sleep_ns(ATTACH_POLL_NS);
        }
        queue->active = link->state == GPU_LINK_READY ? backend : BACKEND_CPU;
        queue->note = gpu_link_note(link);
    }
}

gpu_queue *gpu_queue_new(const gpu_queue_spec *spec)
{
    gpu_queue *queue = alloc_zeroed(1, sizeof *queue);
    if (!queue) {
        return NULL;
    }
    queue->spec = *spec;
    queue->chooser = gpu_chooser_new();
    queue->active = BACKEND_CPU;
    queue->note = "";
    queue->input_stride = round_up(spec->input_bytes, CACHE_LINE_BYTES);
    queue->turn = GOLDEN_TURN * queues_made++;
    queue->inputs = alloc_zeroed(2, queue->input_stride);
    queue->cpu_output = alloc_zeroed(1, spec->output_bytes);
    bool ok = queue->inputs && queue->cpu_output &&
              gpu_history_init(&queue->history, (uint32_t)spec->jobs_per_second + 1);
    for (size_t i = 0; ok && i < GPU_DRIVER_COUNT; i++) {
        queue->links[i] = gpu_link_open(i, spec);
        ok = queue->links[i] != NULL;
    }
    if (!ok) {
        gpu_queue_free(queue);
        return NULL;
    }
    obey_environment(queue);
    return queue;
}

void gpu_queue_free(gpu_queue *queue)
{
    if (!queue) {
        return;
    }
    for (size_t i = 0; i < GPU_DRIVER_COUNT && queue->links[i]; i++) {
        gpu_link_close(queue->links[i]);
    }
    free(queue->inputs);
    free(queue->cpu_output);
    gpu_history_destroy(&queue->history);
    free(queue);
}

void gpu_queue_select(gpu_queue *queue, backend_id backend)
{
    queue->selected = queue->forced ? queue->selected : backend;
    if (queue->selected >= BACKEND_CUDA) { // Silence may bring no job until the first note
        gpu_link_request(link_for(queue, queue->selected), true);
    }
}

static void *input_of(const gpu_queue *queue, uint64_t job)
{
    return queue->inputs + job % 2 * queue->input_stride;
}

void *gpu_queue_input(gpu_queue *queue)
{
    return input_of(queue, queue->submitted);
}

/// The first GPU that works, in the drivers' order; NULL while it starts, or if there is none.
static gpu_link *route_auto(gpu_queue *queue, float work)
{
    if (!gpu_chooser_picks_gpu(&queue->chooser, work)) {
        queue->note = "these settings are lighter on the CPU";
        return NULL;
    }
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        const gpu_link_state state = gpu_link_request(queue->links[i], false);
        if (state == GPU_LINK_READY || state == GPU_LINK_REQUESTED) {
            queue->note = gpu_link_note(queue->links[i]);
            return state == GPU_LINK_READY ? queue->links[i] : NULL;
        }
    }
    queue->note = "there is no working GPU";
    return NULL;
}

/// The link for the next job, or NULL for the CPU.
static gpu_link *route(gpu_queue *queue, float work)
{
    if (queue->selected == BACKEND_AUTO) {
        return route_auto(queue, work);
    }
    if (queue->selected == BACKEND_CPU) {
        return NULL;
    }
    gpu_link *link = link_for(queue, queue->selected);
    const bool ready = gpu_link_request(link, true) == GPU_LINK_READY;
    queue->note = gpu_link_note(link);
    return ready ? link : NULL;
}

void gpu_queue_submit(gpu_queue *queue, const gpu_job_size *size)
{
    pending_job *job = &queue->pending;
    *job = (pending_job){.work = size->work};
    gpu_link *link = route(queue, size->work);
    if (link) {
        job->sent_ns = clock_now_ns();
        if (queue->forced) { // A cleared job may still hold the slot
            gpu_slot_await(&link->slot, job->sent_ns + FORCED_WAIT_NS);
        }
        job->meant_for_device = true;
        job->on_trial = queue->selected == BACKEND_AUTO;
        job->slot = gpu_link_send(link, gpu_queue_input(queue), size);
        job->sending_ns = clock_now_ns() - job->sent_ns;
    }
    queue->submitted++;
}

bool gpu_queue_pending(const gpu_queue *queue)
{
    return queue->submitted != queue->collected;
}

bool gpu_queue_engages_session(const gpu_queue *queue)
{
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        if (queue->links[i]->state == GPU_LINK_REQUESTED) {
            return true;
        }
    }
    return gpu_queue_pending(queue) && queue->pending.slot;
}

static void remember(gpu_queue *queue, backend_id backend)
{
    gpu_history_add(&queue->history, backend != BACKEND_CPU);
    queue->active = backend;
}

/// A device gets as long as the CPU would need, counted from the submission. Live, that time has
/// mostly passed by now. Once one wait has run out, no instance waits until results come again.
static const void *wait_in_bounds(const gpu_queue *queue, const pending_job *job)
{
    gpu_session *session = job->slot->link->session;
    if (queue->forced) {
        return gpu_slot_await(job->slot, job->sent_ns + FORCED_WAIT_NS);
    }
    if (session->overdue) {
        return gpu_slot_await(job->slot, job->sent_ns);
    }
    const int64_t cpu_ns = (int64_t)gpu_chooser_predict_ns(&queue->chooser, job->work);
    const void *output = gpu_slot_await(job->slot, job->sent_ns + MAX(cpu_ns, GRACE_NS));
    if (!output) {
        session->overdue = true;
    }
    return output;
}

static const void *await_device(gpu_queue *queue, const pending_job *job, int64_t now_ns)
{
    gpu_session *session = job->slot->link->session;
    const int64_t age_ns = now_ns - job->sent_ns;
    if (age_ns < OFFLINE_AGE_NS) { // The next job will be wanted as soon
        gpu_mailbox_hurry(&session->jobs, now_ns + 2 * age_ns);
    }
    const void *output = wait_in_bounds(queue, job);
    if (!output) {
        return NULL;
    }
    remember(queue, session->driver->backend);
    if (job->on_trial) {
        const int64_t cost_ns = job->sending_ns + session->job_cost_ns + clock_now_ns() - now_ns;
        gpu_chooser_saw_gpu(&queue->chooser, job->work, (float)cost_ns);
    }
    return output;
}

static const void *run_on_cpu(gpu_queue *queue, const pending_job *job, int64_t since_ns)
{
    const int64_t start_ns = job->slot ? clock_now_ns() : since_ns;
    queue->spec.program->run_on_cpu(queue->spec.context, input_of(queue, queue->collected),
                                    queue->cpu_output);
    const int64_t end_ns = clock_now_ns();
    gpu_chooser_saw_cpu(&queue->chooser, job->work, (float)(end_ns - start_ns));
    if (job->on_trial) {
        gpu_chooser_saw_gpu(&queue->chooser, job->work,
                            (float)(job->sending_ns + end_ns - since_ns));
    }
    remember(queue, BACKEND_CPU);
    queue->late = job->meant_for_device;
    return queue->cpu_output;
}

const void *gpu_queue_collect(gpu_queue *queue)
{
    const pending_job *job = &queue->pending;
    const void *output = queue->cpu_output;
    if (!job->done_early) {
        const int64_t now_ns = clock_now_ns();
        output = job->slot ? await_device(queue, job, now_ns) : NULL;
        output = output ? output : run_on_cpu(queue, job, now_ns);
    }
    queue->step_blocks = job->blocks;
    queue->collected++;
    return output;
}

void gpu_queue_clear(gpu_queue *queue)
{
    queue->collected = queue->submitted;
}

// A change of back end, or its loss, shows also when no job follows, as in a meter on hold.
backend_status gpu_queue_status(const gpu_queue *queue)
{
    const bool on_device = queue->active != BACKEND_CPU;
    const float share = gpu_history_share(&queue->history, (float)on_device);
    if (queue->selected == BACKEND_CPU) {
        return (backend_status){BACKEND_CPU, share, ""};
    }
    const char *failure = on_device ? link_for(queue, queue->active)->session->failure : NULL;
    if (failure) {
        return (backend_status){BACKEND_CPU, share, failure};
    }
    const bool late = !on_device && queue->late;
    return (backend_status){queue->active, share, late ? "its results come too late" : queue->note};
}

// Engines all start their steps in the same block, where each has its own work to do. So the CPU's
// job is done in one of the blocks between, and each queue picks another.
backend_status gpu_queue_end_block(gpu_queue *queue)
{
    if (gpu_queue_pending(queue)) {
        pending_job *job = &queue->pending;
        const uint64_t blocks_between = MAX(queue->step_blocks, 1) - 1;
        const uint64_t own_block = 1 + (blocks_between * queue->turn >> 32);
        if (job->blocks++ == own_block && !job->slot) {
            run_on_cpu(queue, job, clock_now_ns());
            job->done_early = true;
        }
    }
    return gpu_queue_status(queue);
}
