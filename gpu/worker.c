// Each turn of the loop reads the mail, ends the batches that have finished, and starts new ones.
// Jobs that arrive while their program is busy wait together, and so share its next launch.
#include "gpu/worker.h"

#include "common/util.h"
#include "gpu/devices.h"
#include "gpu/resources.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LANES_FOR_A_PROGRAM = 2 // One batch moves while another computes, and other programs get by
};

static const int64_t WAKING_NS = 10000; // The CPU time of going to sleep and waking, twice

typedef struct {
    const gpu_program *program; ///< NULL if the lane is idle
    gpu_slot *slots[GPU_MAX_BATCH];
    uint32_t count;
} worker_lane;

struct gpu_worker {
    gpu_session *session;
    gpu_resources resources;
    bool device_picked, device_missing, logged, stopping;
    gpu_message *waiting, **waiting_end; ///< Jobs, oldest first
    worker_lane lanes[GPU_LANES];
};

static void log_once(gpu_worker *self, const char *reason)
{
    if (!self->logged) {
        fprintf(stderr, "warpfx: the CPU does the work of %s: %s\n",
                backend_names[self->session->driver->backend], reason);
    }
    self->logged = true;
}

static void free_if_unused(gpu_worker *self, gpu_link *link)
{
    if (link->closed && link->jobs_under_way == 0) {
        gpu_resources_release(&self->resources, link);
        pthread_mutex_destroy(&link->constants_lock);
        free(link);
    }
}

static void end_job(gpu_worker *self, gpu_slot *slot, gpu_slot_state outcome)
{
    gpu_link *link = slot->link;
    slot->state = outcome;
    link->jobs_under_way--;
    free_if_unused(self, link);
}

static void end_batch(gpu_worker *self, worker_lane *lane, gpu_slot_state outcome)
{
    for (uint32_t i = 0; i < lane->count; i++) {
        end_job(self, lane->slots[i], outcome);
    }
    lane->program = NULL;
    lane->count = 0;
}

/// Gives up the device for good, for the reason in the session's error.
static void fail_session(gpu_worker *self)
{
    self->session->failure = self->session->error.text;
    log_once(self, self->session->error.text);
    for (uint32_t i = 0; i < GPU_LANES; i++) {
        end_batch(self, &self->lanes[i], GPU_SLOT_EMPTY);
    }
}

/// Returns the link's next state. Only a GPU is opened for Auto, and Auto says nothing if there
/// is none.
static gpu_link_state attach(gpu_worker *self, gpu_link *link)
{
    gpu_session *session = self->session;
    if (session->failure) {
        if (link->by_name) {
            log_once(self, session->failure);
        }
        return GPU_LINK_FAILED;
    }
    if (!self->device_picked) {
        gpu_session_guard_driver();
        self->device_picked = true;
        self->device_missing = !gpu_pick_device(session->driver, session->device_wish,
                                                &session->device, &session->error);
        gpu_session_guard_driver();
    }
    if (!link->by_name && (self->device_missing || !session->device.is_gpu)) {
        return GPU_LINK_DECLINED;
    }
    if (self->device_missing ||
        (!self->resources.device && !gpu_resources_open(&self->resources, session->driver,
                                                        &session->device, &session->error))) {
        fail_session(self);
        return GPU_LINK_FAILED;
    }
    if (!gpu_resources_reserve(&self->resources, link)) {
        log_once(self, link->error.text);
        return GPU_LINK_FAILED;
    }
    return GPU_LINK_READY;
}

static void read_mail(gpu_worker *self)
{
    gpu_message *next = gpu_mailbox_take(&self->session->mailbox);
    while (next && !self->session->exiting) {
        gpu_message *message = next;
        next = message->next;
        if (message->kind == GPU_MESSAGE_JOB) {
            ((gpu_slot *)message->subject)->link->jobs_under_way++;
            message->next = NULL;
            *self->waiting_end = message;
            self->waiting_end = &message->next;
        } else if (message->kind == GPU_MESSAGE_ATTACH) {
            gpu_link *link = message->subject;
            link->state = attach(self, link);
        } else if (message->kind == GPU_MESSAGE_DETACH) {
            gpu_link *link = message->subject;
            link->closed = true;
            free_if_unused(self, link);
        } else {
            self->stopping = true;
        }
    }
}

static void end_finished_batches(gpu_worker *self)
{
    for (uint32_t i = 0; i < GPU_LANES; i++) {
        bool finished = false;
        if (!self->lanes[i].program) {
            continue;
        }
        if (!self->resources.driver->poll(self->resources.device, i, &finished,
                                          &self->session->error)) {
            fail_session(self);
        } else if (finished) {
            end_batch(self, &self->lanes[i], GPU_SLOT_DONE);
        }
    }
}

static uint32_t lanes_running(const gpu_worker *self, const gpu_program *program)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < GPU_LANES; i++) {
        count += self->lanes[i].program == program;
    }
    return count;
}

static bool may_join(const gpu_worker *self, const gpu_batch *batch, const gpu_link *link)
{
    if (batch->count == 0) {
        return lanes_running(self, link->spec.program) < LANES_FOR_A_PROGRAM;
    }
    return batch->count < GPU_MAX_BATCH && link->module == batch->module &&
           link->on_device.memory == batch->memory;
}

/// Moves to an idle lane the oldest job that may start, and all that can share its launch.
static void gather_batch(gpu_worker *self, worker_lane *lane, gpu_batch *batch)
{
    batch->count = 0;
    gpu_message **place = &self->waiting;
    while (*place) {
        gpu_slot *slot = (*place)->subject;
        if (!may_join(self, batch, slot->link)) {
            place = &(*place)->next;
            continue;
        }
        *place = (*place)->next;
        batch->program = lane->program = slot->link->spec.program;
        batch->module = slot->link->module;
        batch->memory = slot->link->on_device.memory;
        batch->tasks[batch->count++] = &slot->task;
        lane->slots[lane->count++] = slot;
    }
    self->waiting_end = place;
}

static void start_batch(gpu_worker *self, uint32_t index)
{
    worker_lane *lane = &self->lanes[index];
    gpu_batch batch;
    gather_batch(self, lane, &batch);
    if (batch.count == 0) {
        return;
    }
    if (self->session->failure) {
        end_batch(self, lane, GPU_SLOT_EMPTY);
        return;
    }
    const int64_t start_ns = clock_now_ns();
    if (!self->resources.driver->submit(self->resources.device, index, &batch,
                                        &self->session->error)) {
        fail_session(self);
        return;
    }
    const int64_t share_ns = (clock_now_ns() - start_ns + WAKING_NS) / batch.count;
    for (uint32_t i = 0; i < lane->count; i++) {
        lane->slots[i]->session_ns = share_ns;
    }
}

static bool has_jobs(const gpu_worker *self)
{
    return self->waiting || lanes_running(self, NULL) < GPU_LANES;
}

gpu_worker *gpu_worker_new(gpu_session *session)
{
    gpu_worker *self = malloc(sizeof *self);
    if (self) {
        *self = (gpu_worker){.session = session, .waiting_end = &self->waiting};
    }
    return self;
}

void *gpu_worker_main(void *worker)
{
    gpu_worker *self = worker;
    while (!self->session->exiting) {
        if (self->stopping && !has_jobs(self)) {
            gpu_resources_close(&self->resources);
            break;
        }
        gpu_mailbox_wait(&self->session->mailbox, has_jobs(self));
        end_finished_batches(self);
        read_mail(self);
        for (uint32_t i = 0; i < GPU_LANES && self->waiting; i++) {
            if (!self->lanes[i].program) {
                start_batch(self, i);
            }
        }
    }
    return NULL;
}
