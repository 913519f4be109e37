#include "gpu/queue.h"

#include "common/util.h"
#include "gpu/session/dispatcher.h"

#include <stdlib.h>

static const uint32_t GOLDEN_TURN = 0x9E3779B9; // Its multiples spread evenly, however many

static atomic_uint queues_made;
static atomic_bool process_is_offline;

/// Which of the last second's jobs a device did.
typedef struct {
    bool *ring;
    uint32_t length, next, filled, on_device;
} job_record;

struct gpu_queue {
    gpu_dispatcher dispatcher;
    bool always_offline, expects_heavy;
    uint8_t *inputs[2]; ///< The next job's, and the pending one's
    void *cpu_output;
    bool pending;
    const void *output; ///< Of the pending job, once it is finished

    uint32_t blocks;      ///< That have ended since the pending job was submitted
    uint32_t step_blocks; ///< How many the job before was pending for
    uint32_t turn;        ///< This queue's place within a step, out of 2^32
    job_record record;
};

void gpu_queues_go_offline(bool offline)
{
    process_is_offline = offline;
}

gpu_queue *gpu_queue_new(const gpu_queue_spec *spec)
{
    gpu_queue *queue = alloc_zeroed(1, sizeof *queue);
    if (!queue) {
        return NULL;
    }
    queue->always_offline = process_is_offline;
    gpu_queue_set_offline(queue, false);
    queue->turn = GOLDEN_TURN * queues_made++;
    queue->inputs[0] = alloc_zeroed(1, spec->input_bytes);
    queue->inputs[1] = alloc_zeroed(1, spec->input_bytes);
    queue->cpu_output = alloc_zeroed(1, spec->output_bytes);
    queue->record.length = (uint32_t)spec->jobs_per_second + 1;
    queue->record.ring = alloc_zeroed(queue->record.length, sizeof(bool));
    if (!queue->inputs[0] || !queue->inputs[1] || !queue->cpu_output || !queue->record.ring ||
        !gpu_dispatcher_init(&queue->dispatcher, spec)) {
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
    gpu_dispatcher_release(&queue->dispatcher);
    free(queue->inputs[0]);
    free(queue->inputs[1]);
    free(queue->cpu_output);
    free(queue->record.ring);
    free(queue);
}

void gpu_queue_select(gpu_queue *queue, backend_id backend)
{
    gpu_dispatcher_select(&queue->dispatcher, backend);
    gpu_dispatcher_start_device(&queue->dispatcher); // Silence may bring no job until a note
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
    return queue->inputs[0];
}

void gpu_queue_submit(gpu_queue *queue, const gpu_job_size *size)
{
    uint8_t *input = queue->inputs[0];
    queue->inputs[0] = queue->inputs[1];
    queue->inputs[1] = input;
    gpu_dispatcher_submit(&queue->dispatcher, input, size);
    queue->pending = true;
    queue->output = NULL;
    queue->blocks = 0;
}

bool gpu_queue_pending(const gpu_queue *queue)
{
    return queue->pending;
}

bool gpu_queue_engages_session(const gpu_queue *queue)
{
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        if (queue->dispatcher.clients[i]->state == GPU_CLIENT_REQUESTED) {
            return true;
        }
    }
    return queue->pending && queue->dispatcher.job.client;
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
    finish_job(queue);
    queue->step_blocks = queue->blocks;
    queue->pending = false;
    return queue->output;
}

void gpu_queue_clear(gpu_queue *queue)
{
    queue->pending = false;
}

backend_status gpu_queue_status(const gpu_queue *queue)
{
    const job_record *record = &queue->record;
    backend_status status = gpu_dispatcher_status(&queue->dispatcher);
    status.gpu_share = record->filled > 0 ? (float)record->on_device / (float)record->filled
                                          : (float)(queue->dispatcher.active != BACKEND_CPU);
    return status;
}

// Engines all start their steps in the same block, where each has its own work to do. So the CPU's
// job is done in one of the blocks between, and each queue picks another.
backend_status gpu_queue_end_block(gpu_queue *queue)
{
    const uint64_t blocks_between = MAX(queue->step_blocks, 1) - 1;
    const uint64_t own_block = 1 + (blocks_between * queue->turn >> 32);
    if (queue->pending && queue->blocks++ == own_block && !queue->dispatcher.job.client) {
        finish_job(queue);
    }
    if (queue->expects_heavy && !queue->dispatcher.offline) { // A short file would end first
        gpu_policy_expect_heavy(&queue->dispatcher.policy);
    }
    gpu_dispatcher_start_device(&queue->dispatcher);
    return gpu_queue_status(queue);
}
