#include "gpu/queue.h"

#include "common/pipeline.h"
#include "common/util.h"
#include "gpu/session/dispatcher.h"
#include "gpu/session/offline.h"

#include <assert.h>
#include <stdlib.h>

static const uint32_t GOLDEN_TURN = 0x9E3779B9; // Its multiples spread evenly, however many

static atomic_uint queues_made;
static atomic_uint offline_threads;
static _Thread_local uint32_t sharing_queues = 1;

/// Which of the last second's jobs a device did.
typedef struct {
    bool *ring;
    uint32_t length, next, filled, on_device;
} job_record;

struct gpu_queue {
    gpu_queue_spec spec;
    uint64_t submitted, collected;
    uint64_t cleared; ///< How many had been submitted then
    uint32_t threads, lag;
    gpu_step *steps; ///< A ring: the next, and all that may be pending
    uint8_t *inputs;
    job_record record;

    // With lag
    gpu_offline *offline;
    backend_status latest;

    // Without
    gpu_dispatcher dispatcher;
    bool always_offline, expects_heavy;
    void *cpu_output;
    bool is_built;        ///< The next step
    gpu_step *unbuilt;    ///< It waits for this queue's turn
    gpu_step *unfinished; ///< The dispatcher has its job
    uint32_t blocks;      ///< That have ended since the latest submit
    uint32_t step_blocks; ///< How many the step before lasted
    uint32_t turn;        ///< This queue's place within a step, out of 2^32
};

void gpu_queues_go_offline(uint32_t threads)
{
    offline_threads = threads;
}

void gpu_queues_share_threads(uint32_t queues)
{
    sharing_queues = queues;
}

static size_t input_stride(const gpu_queue *queue)
{
    return round_up(queue->spec.input_bytes, CACHE_LINE_BYTES);
}

static size_t inputs_bytes(const gpu_queue *queue)
{
    return gpu_queue_places(queue) * input_stride(queue);
}

static bool init_without_lag(gpu_queue *queue)
{
    queue->turn = GOLDEN_TURN * queues_made++;
    queue->cpu_output = alloc_zeroed(1, queue->spec.output_bytes);
    return queue->cpu_output &&
           gpu_dispatcher_init(&queue->dispatcher, &queue->spec, queue->always_offline);
}

static bool init_with_lag(gpu_queue *queue)
{
    queue->offline = gpu_offline_new(&queue->spec, queue->threads);
    if (!queue->offline) {
        return false;
    }
    queue->lag = gpu_offline_depth(queue->offline) - 1;
    queue->latest = (backend_status){BACKEND_CPU, .note = ""};
    return true;
}

/// Most jobs are far smaller than the largest, but an audio thread must meet no new page.
static bool init_steps(gpu_queue *queue)
{
    queue->inputs = queue->always_offline ? alloc_sparse(inputs_bytes(queue))
                                          : alloc_zeroed(1, inputs_bytes(queue));
    if (!queue->inputs) {
        return false;
    }
    queue->steps = alloc_zeroed(gpu_queue_places(queue), sizeof *queue->steps);
    for (uint32_t i = 0; queue->steps && i < gpu_queue_places(queue); i++) {
        queue->steps[i] = (gpu_step){i, queue->inputs + i * input_stride(queue)};
    }
    return queue->steps;
}

gpu_queue *gpu_queue_new(const gpu_queue_spec *spec)
{
    gpu_queue *queue = alloc_zeroed(1, sizeof *queue);
    if (!queue) {
        return NULL;
    }
    const uint32_t threads = offline_threads;
    queue->spec = *spec;
    const bool may_lag = threads > 0 && sharing_queues > 0 && spec->hooks.may_lag;
    const uint32_t helpers = may_lag ? (threads - 1) / sharing_queues : 0;
    queue->threads = MIN(1 + helpers, PIPELINE_MAX_THREADS);
    queue->always_offline = threads > 0;
    queue->record.length = (uint32_t)spec->jobs_per_second + 1;
    queue->record.ring = alloc_zeroed(queue->record.length, sizeof(bool));
    if (!queue->record.ring || !(queue->threads > 1 ? init_with_lag : init_without_lag)(queue) ||
        !init_steps(queue)) {
        gpu_queue_free(queue);
        return NULL;
    }
    return queue;
}

void gpu_queue_free(gpu_queue *queue)
{
    if (!queue) {
        return;
    }
    gpu_offline_free(queue->offline);
    gpu_dispatcher_release(&queue->dispatcher);
    if (queue->always_offline) {
        free_sparse(queue->inputs, inputs_bytes(queue));
    } else {
        free(queue->inputs);
    }
    free(queue->steps);
    free(queue->cpu_output);
    free(queue->record.ring);
    free(queue);
}

uint32_t gpu_queue_lag(const gpu_queue *queue)
{
    return queue->lag;
}

uint32_t gpu_queue_threads(const gpu_queue *queue)
{
    return queue->threads;
}

uint32_t gpu_queue_places(const gpu_queue *queue)
{
    return queue->lag + 2;
}

static gpu_step *step_numbered(const gpu_queue *queue, uint64_t number)
{
    return &queue->steps[number % gpu_queue_places(queue)];
}

uint32_t gpu_queue_next_place(const gpu_queue *queue)
{
    return step_numbered(queue, queue->submitted)->place;
}

const gpu_step *gpu_queue_due_step(const gpu_queue *queue)
{
    return step_numbered(queue, queue->collected);
}

void gpu_queue_select(gpu_queue *queue, backend_id backend)
{
    gpu_dispatcher_select(&queue->dispatcher, backend);
    if (queue->lag == 0) { // Silence may bring no job until the first note
        gpu_dispatcher_start_device(&queue->dispatcher);
    }
}

void gpu_queue_set_offline(gpu_queue *queue, bool offline)
{
    queue->dispatcher.offline = offline || queue->always_offline;
}

void gpu_queue_expect_heavy(gpu_queue *queue, bool heavy)
{
    queue->expects_heavy = heavy;
}

void *gpu_queue_input(gpu_queue *queue)
{
    return step_numbered(queue, queue->submitted)->input;
}

static void run_build_stages(const gpu_queue *queue, gpu_step *step)
{
    const gpu_step_hooks *hooks = &queue->spec.hooks;
    for (size_t i = 0; i < GPU_MAX_BUILD_STAGES && hooks->build[i].run; i++) {
        hooks->build[i].run(hooks->engine, (gpu_thread){0, queue->spec.context}, step);
    }
}

static void dispatch(gpu_queue *queue, gpu_step *step)
{
    const gpu_step_hooks *hooks = &queue->spec.hooks;
    if (hooks->carry) {
        const gpu_step *last = &queue->steps[!step->place];
        hooks->carry(hooks->engine, queue->submitted > queue->cleared + 1 ? last : NULL, step);
    }
    step->output = NULL;
    if (step->size.input_bytes > 0) {
        gpu_dispatcher_submit(&queue->dispatcher, step->input, &step->size);
        queue->unfinished = step;
    }
}

static void build_late(gpu_queue *queue)
{
    if (queue->unbuilt) {
        run_build_stages(queue, queue->unbuilt);
        dispatch(queue, queue->unbuilt);
        queue->unbuilt = NULL;
    }
}

/// Engines all start their steps in the same block. A device needs only half a step for a job, so
/// each queue that has one picks another block of the first half to build in.
static uint64_t build_block(const gpu_queue *queue)
{
    const bool has_time = queue->dispatcher.active != BACKEND_CPU && !queue->dispatcher.offline;
    return has_time ? (uint64_t)(queue->step_blocks / 2 + 1) * queue->turn >> 32 : 0;
}

void gpu_queue_build(gpu_queue *queue)
{
    gpu_step *step = step_numbered(queue, queue->submitted);
    build_late(queue);
    queue->is_built = queue->lag == 0 && build_block(queue) == 0;
    if (queue->is_built) {
        run_build_stages(queue, step);
    }
}

void gpu_queue_submit(gpu_queue *queue, const gpu_job_size *size)
{
    assert(!gpu_queue_pending(queue));
    const bool has_stages = queue->spec.hooks.build[0].run;
    const bool is_first = queue->submitted == queue->cleared;
    gpu_step *step = step_numbered(queue, queue->submitted++);
    if (!has_stages) {
        step->size = size ? *size : (gpu_job_size){0};
    }
    queue->step_blocks = queue->blocks;
    queue->blocks = 0;
    if (queue->lag > 0) {
        gpu_offline_submit(queue->offline, step, is_first, queue->dispatcher.selected);
    } else if (has_stages && !queue->is_built) {
        queue->unbuilt = step;
    } else {
        dispatch(queue, step);
    }
}

bool gpu_queue_pending(const gpu_queue *queue)
{
    return queue->submitted - queue->collected > queue->lag;
}

bool gpu_queue_engages_session(const gpu_queue *queue)
{
    assert(queue->lag == 0);
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        if (queue->dispatcher.clients[i]->state == GPU_CLIENT_REQUESTED) {
            return true;
        }
    }
    return queue->unfinished && queue->dispatcher.job.client;
}

static void record_job(job_record *record, bool on_device)
{
    record->on_device -= record->ring[record->next];
    record->on_device += on_device;
    record->ring[record->next] = on_device;
    record->next = record->next + 1 < record->length ? record->next + 1 : 0;
    record->filled = MIN(record->filled + 1, record->length);
}

static void finish_job(gpu_queue *queue)
{
    build_late(queue);
    if (queue->unfinished) {
        queue->unfinished->output = gpu_dispatcher_finish(&queue->dispatcher, queue->cpu_output);
        queue->unfinished = NULL;
        record_job(&queue->record, queue->dispatcher.active != BACKEND_CPU);
    }
}

const void *gpu_queue_collect(gpu_queue *queue)
{
    assert(queue->collected < queue->submitted);
    const gpu_step *step = step_numbered(queue, queue->collected++);
    if (queue->lag > 0) {
        const void *output = gpu_offline_collect(queue->offline, &queue->latest);
        if (output) {
            record_job(&queue->record, queue->latest.active != BACKEND_CPU);
        }
        return output;
    }
    finish_job(queue);
    return step->output;
}

void gpu_queue_catch_up(gpu_queue *queue)
{
    if (queue->lag > 0) {
        gpu_offline_catch_up(queue->offline);
    }
}

void gpu_queue_clear(gpu_queue *queue)
{
    while (queue->lag > 0 && queue->collected < queue->submitted) { // Helpers read the inputs
        gpu_queue_collect(queue);
    }
    queue->cleared = queue->collected = queue->submitted;
    queue->unbuilt = queue->unfinished = NULL;
}

backend_status gpu_queue_status(const gpu_queue *queue)
{
    const job_record *record = &queue->record;
    backend_status status =
        queue->lag > 0 ? queue->latest : gpu_dispatcher_status(&queue->dispatcher);
    status.gpu_share = record->filled > 0 ? (float)record->on_device / (float)record->filled
                                          : (float)(status.active != BACKEND_CPU);
    return status;
}

/// The CPU's job is done in one of the blocks between two steps, and each queue picks another.
static uint64_t job_block(const gpu_queue *queue)
{
    const uint64_t blocks_between = MAX(queue->step_blocks, 1) - 1;
    return 1 + (blocks_between * queue->turn >> 32);
}

static void take_turn(gpu_queue *queue)
{
    if (queue->blocks >= build_block(queue)) {
        build_late(queue);
    }
    if (queue->blocks++ == job_block(queue) && !queue->dispatcher.job.client) {
        finish_job(queue);
    }
}

bool gpu_queue_has_turn(const gpu_queue *queue)
{
    const gpu_client *client = queue->dispatcher.job.client;
    return gpu_queue_pending(queue) && queue->blocks > job_block(queue) && !queue->unbuilt &&
           (!queue->unfinished || (client && client->slot == GPU_SLOT_DONE));
}

backend_status gpu_queue_end_block(gpu_queue *queue)
{
    if (queue->lag == 0) {
        take_turn(queue);
        if (queue->expects_heavy && !queue->dispatcher.offline) { // A short file would end first
            gpu_policy_expect_heavy(&queue->dispatcher.policy);
        }
        gpu_dispatcher_start_device(&queue->dispatcher);
    }
    return gpu_queue_status(queue);
}
