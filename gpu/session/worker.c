// Each turn of the loop reads the mail, ends the batches that have finished, and starts new ones.
// Jobs that arrive while their program is busy wait together, and so share its next launch.
#include "gpu/session/worker.h"

#include "common/util.h"

enum {
    LANES_FOR_A_PROGRAM = 2, // One batch moves while another computes, and other programs get by
    JOBS_TIMED_TOGETHER = 8  // Reading a thread's CPU time is a system call
};

// Waking a thread costs more than a launch, so the worker naps while jobs are under way. A job may
// sit out a nap before its launch and another after it; the shortest step is 2.7 ms.
static const int64_t LANE_NAP_NS = 150000; // Jobs wait for a lane, and most batches take less
static const int64_t RESULT_NAP_NS = 600000;

/// A closed client goes back to the setup thread, which frees it, once its job has ended.
static void hand_back_if_drained(gpu_worker *self, gpu_client *client)
{
    if (client->draining && !client->has_job) {
        client->drained = true;
        gpu_mailbox_post(&self->session->requests, &client->detach);
    }
}

static void end_job(gpu_worker *self, gpu_client *client, gpu_slot_state outcome)
{
    client->slot = outcome;
    client->has_job = false;
    hand_back_if_drained(self, client);
}

static void end_batch(gpu_worker *self, gpu_lane *lane, gpu_slot_state outcome)
{
    for (uint32_t i = 0; i < lane->count; i++) {
        end_job(self, lane->clients[i], outcome);
    }
    lane->program = NULL;
    lane->count = 0;
}

static void lose_device(gpu_worker *self)
{
    gpu_session_fail(self->session, self->error.text);
    for (uint32_t i = 0; i < GPU_LANES; i++) {
        end_batch(self, &self->lanes[i], GPU_SLOT_EMPTY);
    }
}

/// Tells Auto what a job costs on this thread, waking and spinning included.
static void time_jobs(gpu_worker *self)
{
    if (self->untimed_jobs >= JOBS_TIMED_TOGETHER) {
        const int64_t now_ns = clock_thread_ns();
        self->session->job_cost_ns = (now_ns - self->timed_ns) / self->untimed_jobs;
        self->timed_ns = now_ns;
        self->untimed_jobs = 0;
    }
}

static void read_mail(gpu_worker *self)
{
    gpu_message *next = gpu_mailbox_take(&self->session->jobs);
    while (next) {
        gpu_message *message = next;
        next = message->next;
        if (message->kind == GPU_MESSAGE_JOB) {
            ((gpu_client *)message->subject)->has_job = true;
            message->next = NULL;
            *self->waiting_end = message;
            self->waiting_end = &message->next;
        } else if (message->kind == GPU_MESSAGE_DETACH) {
            gpu_client *client = message->subject;
            client->draining = true;
            hand_back_if_drained(self, client);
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
        if (!self->session->driver->poll(self->device, i, &finished, &self->error)) {
            lose_device(self);
        } else if (finished) {
            self->session->overdue = false;
            self->untimed_jobs += self->lanes[i].count;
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

static bool may_join(const gpu_worker *self, const gpu_batch *batch, const gpu_client *client)
{
    if (batch->count == 0) {
        return lanes_running(self, client->spec.program) < LANES_FOR_A_PROGRAM;
    }
    return batch->count < GPU_MAX_BATCH && client->module == batch->module &&
           client->on_device.memory == batch->memory && client->constants == batch->constants;
}

/// Moves to an idle lane the oldest job that may start, and all that can share its launch.
static void gather_batch(gpu_worker *self, gpu_lane *lane, gpu_batch *batch)
{
    batch->count = 0;
    gpu_message **place = &self->waiting;
    while (*place) {
        gpu_client *client = (*place)->subject;
        if (!may_join(self, batch, client)) {
            place = &(*place)->next;
            continue;
        }
        *place = (*place)->next;
        batch->program = lane->program = client->spec.program;
        batch->module = client->module;
        batch->memory = client->on_device.memory;
        batch->constants = client->constants;
        batch->tasks[batch->count++] = &client->task;
        lane->clients[lane->count++] = client;
    }
    self->waiting_end = place;
}

static void start_batch(gpu_worker *self, uint32_t index)
{
    gpu_lane *lane = &self->lanes[index];
    gpu_batch batch;
    gather_batch(self, lane, &batch);
    if (batch.count == 0) {
        return;
    }
    if (self->session->failure) {
        end_batch(self, lane, GPU_SLOT_EMPTY);
        return;
    }
    if (!self->session->driver->submit(self->device, index, &batch, &self->error)) {
        lose_device(self);
    }
    time_jobs(self);
}

static bool has_jobs(const gpu_worker *self)
{
    return self->waiting || lanes_running(self, NULL) < GPU_LANES;
}

static void rest(gpu_worker *self)
{
    if (has_jobs(self)) {
        gpu_mailbox_nap(&self->session->jobs, self->waiting ? LANE_NAP_NS : RESULT_NAP_NS);
    } else {
        gpu_mailbox_sleep(&self->session->jobs);
    }
}

static void *work(void *worker)
{
    gpu_worker *self = worker;
    while (!self->session->exiting && (!self->stopping || has_jobs(self))) {
        rest(self);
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

bool gpu_worker_init(gpu_worker *self, gpu_session *session, gpu_device *device)
{
    *self = (gpu_worker){
        .session = session,
        .device = device,
        .stop.kind = GPU_MESSAGE_STOP,
        .waiting_end = &self->waiting,
    };
    return pthread_create(&self->thread, NULL, work, self) == 0;
}

void gpu_worker_release(gpu_worker *self)
{
    gpu_mailbox_post(&self->session->jobs, &self->stop);
    pthread_join(self->thread, NULL);
}
