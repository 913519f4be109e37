#include "gpu/queue.h"

#include "common/util.h"
#include "gpu/session/dispatcher.h"
#include "gpu/session/offline.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>

static const uint32_t GOLDEN_TURN = 0x9E3779B9; // Its multiples spread evenly, however many

static atomic_uint queues_made;
static atomic_uint offline_threads;

/// Which of the last second's jobs a device did.
typedef struct {
    bool *ring;
    uint32_t length, next, filled, on_device;
} job_record;

struct gpu_queue {
    gpu_queue_spec spec;
    uint64_t submitted, collected;
    uint8_t *inputs; ///< A ring: the next job's, and those of all that may be pending
    size_t input_stride;
    job_record record;

    // With lag
    uint32_t lag;
    gpu_offline *offline;
    backend_status latest;
    uint8_t *cues; ///< A ring of lag + 1
    uint64_t cue_count;

    // Without
    gpu_dispatcher dispatcher;
    bool always_offline, expects_heavy;
    void *cpu_output;
    const void *output;   ///< Of the pending job, once it is finished
    uint32_t blocks;      ///< That have ended since that job was submitted
    uint32_t step_blocks; ///< How many the job before was pending for
    uint32_t turn;        ///< This queue's place within a step, out of 2^32
};

void gpu_queues_go_offline(uint32_t threads)
{
    offline_threads = threads;
}

static size_t inputs_bytes(const gpu_queue *queue)
{
    return (queue->lag + 2) * queue->input_stride;
}

static bool init_without_lag(gpu_queue *queue)
{
    queue->turn = GOLDEN_TURN * queues_made++;
    queue->inputs = alloc_zeroed(1, inputs_bytes(queue));
    queue->cpu_output = alloc_zeroed(1, queue->spec.output_bytes);
    return queue->inputs && queue->cpu_output &&
           gpu_dispatcher_init(&queue->dispatcher, &queue->spec);
}

/// Most jobs are far smaller than the largest, so the inputs take pages only as they are used.
static bool init_with_lag(gpu_queue *queue, uint32_t threads)
{
    queue->offline = gpu_offline_new(&queue->spec, threads);
    if (!queue->offline) {
        return false;
    }
    queue->lag = gpu_offline_depth(queue->offline) - 1;
    queue->latest = (backend_status){BACKEND_CPU, .note = ""};
    queue->cues = alloc_zeroed(queue->lag + 1, queue->spec.cue_bytes);
    void *pages = mmap(NULL, inputs_bytes(queue), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED) {
        madvise(pages, inputs_bytes(queue), MADV_NOHUGEPAGE);
        queue->inputs = pages;
    }
    return queue->cues && queue->inputs;
}

gpu_queue *gpu_queue_new(const gpu_queue_spec *spec)
{
    gpu_queue *queue = alloc_zeroed(1, sizeof *queue);
    if (!queue) {
        return NULL;
    }
    const uint32_t threads = offline_threads;
    queue->spec = *spec;
    queue->input_stride = round_up(spec->input_bytes, CACHE_LINE_BYTES);
    queue->always_offline = queue->dispatcher.offline = threads > 0;
    queue->record.length = (uint32_t)spec->jobs_per_second + 1;
    queue->record.ring = alloc_zeroed(queue->record.length, sizeof(bool));
    const bool lags = threads > 1 && spec->cue_bytes > 0;
    if (!queue->record.ring || !(lags ? init_with_lag(queue, threads) : init_without_lag(queue))) {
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
    if (queue->lag == 0) {
        free(queue->inputs);
    } else if (queue->inputs) {
        munmap(queue->inputs, inputs_bytes(queue));
    }
    free(queue->cues);
    free(queue->cpu_output);
    free(queue->record.ring);
    free(queue);
}

uint32_t gpu_queue_lag(const gpu_queue *queue)
{
    return queue->lag;
}

const void *gpu_queue_delay_cue(gpu_queue *queue, const void *cue)
{
    if (queue->lag == 0) {
        return cue;
    }
    const size_t bytes = queue->spec.cue_bytes, places = queue->lag + 1;
    memcpy(queue->cues + queue->cue_count++ % places * bytes, cue, bytes);
    return queue->cue_count < places ? NULL : queue->cues + queue->cue_count % places * bytes;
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
    return queue->inputs + queue->submitted % (queue->lag + 2) * queue->input_stride;
}

void gpu_queue_submit(gpu_queue *queue, const gpu_job_size *size)
{
    assert(!gpu_queue_pending(queue));
    if (queue->lag > 0) {
        gpu_offline_submit(queue->offline, gpu_queue_input(queue), size,
                           queue->dispatcher.selected);
    } else {
        gpu_dispatcher_submit(&queue->dispatcher, gpu_queue_input(queue), size);
        queue->output = NULL;
        queue->blocks = 0;
    }
    queue->submitted++;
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
    return gpu_queue_pending(queue) && queue->dispatcher.job.client;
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
    if (!queue->output) {
        queue->output = gpu_dispatcher_finish(&queue->dispatcher, queue->cpu_output);
        record_job(&queue->record, queue->dispatcher.active != BACKEND_CPU);
    }
}

const void *gpu_queue_collect(gpu_queue *queue)
{
    assert(queue->collected < queue->submitted);
    queue->collected++;
    if (queue->lag > 0) {
        const void *output = gpu_offline_collect(queue->offline, &queue->latest);
        record_job(&queue->record, queue->latest.active != BACKEND_CPU);
        return output;
    }
    finish_job(queue);
    queue->step_blocks = queue->blocks;
    return queue->output;
}

void gpu_queue_clear(gpu_queue *queue)
{
    while (queue->lag > 0 && queue->collected < queue->submitted) { // Helpers read the inputs
        gpu_queue_collect(queue);
    }
    queue->collected = queue->submitted;
    queue->cue_count = 0;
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

/// Engines all start their steps in the same block, where each has its own work to do. So the CPU's
/// job is done in one of the blocks between, and each queue picks another.
static void take_turn(gpu_queue *queue)
{
    const uint64_t blocks_between = MAX(queue->step_blocks, 1) - 1;
    const uint64_t own_block = 1 + (blocks_between * queue->turn >> 32);
    if (gpu_queue_pending(queue) && queue->blocks++ == own_block && !queue->dispatcher.job.client) {
        finish_job(queue);
    }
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
