#include "gpu/session/dispatcher.h"

#include "common/util.h"
#include "gpu/session/registry.h"

#include <stdlib.h>

static const int64_t GRACE_NS = 300000;            // A round trip through a sleeping session
static const int64_t BACK_TO_BACK_NS = 500000;     // Steps come this fast only out of real time
static const int64_t FORCED_WAIT_NS = 60000000000; // PoCL compiles a kernel at its first launch
static const int64_t ATTACH_POLL_NS = 200000;
static const float OFFLINE_JOBS_PER_SECOND = 200; // At least

static gpu_client *client_for(const gpu_dispatcher *self, backend_id backend)
{
    return self->clients[backend - BACKEND_CUDA];
}

static void obey_environment(gpu_dispatcher *self)
{
    const char *name = getenv("WARPFX_BACKEND");
    const backend_id backend = name && *name ? backend_from_name(name) : BACKEND_AUTO;
    if (backend == BACKEND_COUNT) {
        fprintf(stderr, "warpfx: WARPFX_BACKEND=%s is not cpu, cuda or opencl; ignored\n", name);
    } else if (backend != BACKEND_AUTO) {
        self->selected = backend;
        self->forced = true;
    }
    if (self->selected >= BACKEND_CUDA) {
        gpu_client *client = client_for(self, backend);
        while (gpu_client_request(client, true) == GPU_CLIENT_REQUESTED) {
            clock_sleep_ns(ATTACH_POLL_NS);
        }
        self->active = client->state == GPU_CLIENT_READY ? backend : BACKEND_CPU;
        self->note = gpu_client_note(client);
    }
}

bool gpu_dispatcher_init(gpu_dispatcher *self, const gpu_queue_spec *spec, bool process_is_offline)
{
    self->spec = *spec;
    self->offline = process_is_offline;
    self->active = BACKEND_CPU;
    self->note = "";
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        self->clients[i] = gpu_registry_join(i, spec);
        if (!self->clients[i]) {
            return false;
        }
    }
    gpu_policy_init(&self->policy, &self->clients[0]->session->heavy_ns,
                    process_is_offline ? OFFLINE_JOBS_PER_SECOND : spec->jobs_per_second);
    self->policy.is_patient = process_is_offline && spec->hooks.engine;
    obey_environment(self);
    return true;
}

void gpu_dispatcher_release(gpu_dispatcher *self)
{
    for (size_t i = 0; i < GPU_DRIVER_COUNT && self->clients[i]; i++) {
        gpu_registry_leave(self->clients[i]);
    }
}

void gpu_dispatcher_select(gpu_dispatcher *self, backend_id backend)
{
    self->selected = self->forced ? self->selected : backend;
}

/// The client of the named back end, or for Auto of the first GPU that has not failed. It is asked
/// to attach, and `state` tells how far it is. NULL if there is none.
static gpu_client *request_client(gpu_dispatcher *self, gpu_client_state *state)
{
    if (self->selected >= BACKEND_CUDA) {
        *state = gpu_client_request(client_for(self, self->selected), true);
        return client_for(self, self->selected);
    }
    for (size_t i = 0; self->selected == BACKEND_AUTO && i < GPU_DRIVER_COUNT; i++) {
        *state = gpu_client_request(self->clients[i], false);
        if (*state == GPU_CLIENT_READY || *state == GPU_CLIENT_REQUESTED) {
            return self->clients[i];
        }
    }
    return NULL;
}

void gpu_dispatcher_start_device(gpu_dispatcher *self)
{
    gpu_client_state state = GPU_CLIENT_IDLE;
    if (self->selected != BACKEND_AUTO || self->policy.wants_gpu) {
        request_client(self, &state);
    }
}

backend_id gpu_dispatcher_find_gpu(gpu_dispatcher *self)
{
    gpu_client_state state = GPU_CLIENT_IDLE;
    gpu_dispatcher_select(self, BACKEND_AUTO);
    const gpu_client *client = request_client(self, &state);
    if (!client) {
        return BACKEND_CPU;
    }
    return state == GPU_CLIENT_READY ? client->session->driver->backend : BACKEND_AUTO;
}

/// The client for the next job, or NULL for the CPU.
static gpu_client *route(gpu_dispatcher *self, float work)
{
    if (self->selected == BACKEND_AUTO && !gpu_policy_picks_gpu(&self->policy, work)) {
        self->note = "these settings are lighter on the CPU";
        return NULL;
    }
    gpu_client_state state = GPU_CLIENT_IDLE;
    gpu_client *client = request_client(self, &state);
    self->note = client ? gpu_client_note(client) : "there is no working GPU";
    return state == GPU_CLIENT_READY ? client : NULL;
}

void gpu_dispatcher_submit(gpu_dispatcher *self, const void *input, const gpu_job_size *size)
{
    gpu_dispatched_job *job = &self->job;
    gpu_client *client = size->needs_cpu ? NULL : route(self, size->work);
    *job = (gpu_dispatched_job){input, size->work, .meant_for_device = client != NULL};
    if (!client || gpu_policy_backs_off(&self->policy)) {
        return;
    }
    job->sent_ns = clock_now_ns();
    if (self->forced) { // A job that was never finished may still hold the slot
        gpu_client_await(client, job->sent_ns + FORCED_WAIT_NS, true);
    }
    job->on_trial = self->selected == BACKEND_AUTO;
    job->client = gpu_client_send(client, input, size) ? client : NULL;
    job->sending_ns = clock_now_ns() - job->sent_ns;
}

/// A device gets as long as the CPU would need, counted from the submission. Live, that time has
/// mostly passed by now. Once one wait has run out, no instance waits until results come again.
static const void *wait_in_bounds(const gpu_dispatcher *self)
{
    const gpu_dispatched_job *job = &self->job;
    gpu_session *session = job->client->session;
    if (self->forced) {
        return gpu_client_await(job->client, job->sent_ns + FORCED_WAIT_NS, true);
    }
    const int64_t cpu_ns = (int64_t)gpu_policy_predict_ns(&self->policy, job->work);
    const bool overdue = session->overdue;
    const void *output = gpu_client_await(
        job->client, job->sent_ns + (overdue ? 0 : MAX(cpu_ns, GRACE_NS)), self->offline);
    if (!output && !overdue) {
        session->overdue = true;
    }
    return output;
}

static const void *await_device(gpu_dispatcher *self, int64_t now_ns)
{
    const gpu_dispatched_job *job = &self->job;
    gpu_session *session = job->client->session;
    const int64_t age_ns = now_ns - job->sent_ns;
    if (age_ns < BACK_TO_BACK_NS) { // The next job will be wanted as soon
        gpu_mailbox_hurry(&session->jobs, now_ns + 2 * age_ns);
    }
    const void *output = wait_in_bounds(self);
    gpu_policy_saw_result(&self->policy, output != NULL);
    if (!output) {
        return NULL;
    }
    self->active = session->driver->backend;
    if (job->on_trial) {
        const int64_t cost_ns = job->sending_ns + session->job_cost_ns + clock_now_ns() - now_ns;
        gpu_policy_saw_gpu(&self->policy, job->work, (float)cost_ns);
    }
    return output;
}

static void run_on_cpu(gpu_dispatcher *self, void *output, int64_t since_ns)
{
    const gpu_dispatched_job *job = &self->job;
    const int64_t start_ns = job->client ? clock_now_ns() : since_ns;
    self->spec.program->run_on_cpu(self->spec.context, job->input, output);
    const int64_t end_ns = clock_now_ns();
    gpu_policy_saw_cpu(&self->policy, job->work, (float)(end_ns - start_ns));
    if (job->on_trial) {
        gpu_policy_saw_gpu(&self->policy, job->work, (float)(job->sending_ns + end_ns - since_ns));
    }
    self->active = BACKEND_CPU;
    self->late = job->meant_for_device;
}

const void *gpu_dispatcher_finish(gpu_dispatcher *self, void *cpu_output)
{
    const int64_t now_ns = clock_now_ns();
    const void *output = self->job.client ? await_device(self, now_ns) : NULL;
    if (!output) {
        run_on_cpu(self, cpu_output, now_ns);
    }
    return output ? output : cpu_output;
}

// A change of back end, or its loss, shows also when no job follows, as in a meter on hold.
backend_status gpu_dispatcher_status(const gpu_dispatcher *self)
{
    if (self->selected == BACKEND_CPU) {
        return (backend_status){BACKEND_CPU, .note = ""};
    }
    const bool on_device = self->active != BACKEND_CPU;
    const char *failure = on_device ? client_for(self, self->active)->session->failure : NULL;
    if (failure) {
        return (backend_status){BACKEND_CPU, .note = failure};
    }
    const bool late = !on_device && self->late;
    return (backend_status){self->active, .note = late ? "its results come too late" : self->note};
}
