#include "gpu/session/setup.h"

#include "gpu/drivers/devices.h"

/// Loads the driver, the first time.
static void list_candidates(gpu_setup *self)
{
    gpu_session *session = self->session;
    if (!self->has_listed) {
        session->guard_exit();
        gpu_devices_rank(session->driver, session->device_wish, &self->candidates, &self->error);
        session->guard_exit();
        self->has_listed = true;
    }
}

/// Whether the open device is a GPU, or else the first that would be tried.
static bool offers_gpu(gpu_setup *self)
{
    const gpu_session *session = self->session;
    if (self->device) {
        return session->device.is_gpu;
    }
    if (session->driver->rules_out_gpu && session->driver->rules_out_gpu()) {
        return false;
    }
    list_candidates(self);
    return self->candidates.count > 0 && self->candidates.at[0].is_gpu;
}

/// Opens the first candidate that works. A GPU is never replaced by another kind of device.
static bool open_device(gpu_setup *self)
{
    gpu_session *session = self->session;
    list_candidates(self);
    const gpu_device_info *infos = self->candidates.at;
    for (uint32_t i = 0;
         !self->device && i < self->candidates.count && infos[i].is_gpu == infos[0].is_gpu; i++) {
        gpu_error cause;
        session->device = infos[i];
        self->device = session->driver->open(&infos[i], &cause);
        if (!self->device && i == 0) {
            gpu_fail(&self->error, "%s won't start: %s", infos[i].name, cause.text);
        }
    }
    if (!self->device) {
        return false;
    }
    gpu_resources_init(&self->resources, session, self->device);
    if (!gpu_worker_init(&self->worker, session, self->device)) {
        session->driver->close(self->device);
        self->device = NULL;
        return gpu_fail(&self->error, "no thread could be started");
    }
    return true;
}

/// A context holds hundreds of megabytes, so a device on which no program works is let go.
static void close_device_if_useless(gpu_setup *self)
{
    for (const gpu_build *build = self->builds; build; build = build->next) {
        if (build->is_running || build->module) {
            return;
        }
    }
    gpu_worker_release(&self->worker);
    self->session->driver->close(self->device);
    self->device = NULL;
}

/// The build of a program, which starts now if it is the first. NULL if the session has failed.
static const gpu_build *build_of(gpu_setup *self, const gpu_program *program)
{
    gpu_build *build = self->builds;
    while (build && build->program != program) {
        build = build->next;
    }
    if (build) {
        return build;
    }
    if (!self->device && !open_device(self)) {
        gpu_session_fail(self->session, self->error.text);
        return NULL;
    }
    build = gpu_build_new(self->session, self->device, program);
    if (!build) {
        gpu_session_fail(self->session, "no thread could be started");
        return NULL;
    }
    build->next = self->builds;
    self->builds = build;
    return build;
}

/// Returns the client's next state. Only a GPU is opened for Auto, and Auto says nothing if there
/// is none.
static gpu_client_state attach(gpu_setup *self, gpu_client *client)
{
    gpu_session *session = self->session;
    if (session->failure && client->by_name) {
        gpu_session_log(session, session->failure);
    }
    if (session->failure || client->closed) {
        return GPU_CLIENT_FAILED;
    }
    if (!client->by_name && !offers_gpu(self)) {
        return GPU_CLIENT_DECLINED;
    }
    const gpu_build *build = build_of(self, client->spec.program);
    if (!build) {
        return GPU_CLIENT_FAILED;
    }
    if (build->is_running) {
        client->next = self->waiting;
        self->waiting = client;
        return GPU_CLIENT_REQUESTED;
    }
    client->module = build->module;
    client->error = build->error;
    if (!client->module || !gpu_resources_lease(&self->resources, client)) {
        gpu_session_log(session, client->error.text);
        return GPU_CLIENT_FAILED;
    }
    return GPU_CLIENT_READY;
}

static void end_build(gpu_setup *self, gpu_build *build)
{
    gpu_build_finish(build);
    if (self->stopping) {
        return;
    }
    close_device_if_useless(self);
    gpu_client *next = self->waiting;
    self->waiting = NULL;
    while (next) {
        gpu_client *client = next;
        next = client->next;
        client->state = attach(self, client);
    }
}

/// A client that may have a job under way goes by the worker, which hands it back afterwards.
static void detach(gpu_setup *self, gpu_client *client)
{
    if (client->state == GPU_CLIENT_READY && !client->drained) {
        gpu_mailbox_post(&self->session->jobs, &client->detach);
        return;
    }
    gpu_client **place = &self->waiting;
    while (*place && *place != client) {
        place = &(*place)->next;
    }
    if (*place) {
        *place = client->next;
    }
    gpu_resources_return(&self->resources, client);
    gpu_client_free(client);
}

static void read_requests(gpu_setup *self)
{
    gpu_message *next = gpu_mailbox_take(&self->session->requests);
    while (next && !self->session->exiting) {
        const gpu_message message = *next;
        next = message.next;
        if (message.kind == GPU_MESSAGE_ATTACH) {
            gpu_client *client = message.subject;
            client->state = attach(self, client);
        } else if (message.kind == GPU_MESSAGE_BUILT) {
            end_build(self, message.subject);
        } else if (message.kind == GPU_MESSAGE_DETACH) {
            detach(self, message.subject);
        } else {
            self->stopping = true;
        }
    }
}

void gpu_setup_run(gpu_setup *self, gpu_session *session)
{
    self->session = session;
    while (!self->stopping && !session->exiting) {
        gpu_mailbox_sleep(&session->requests);
        read_requests(self);
    }
    if (self->device) {
        gpu_worker_release(&self->worker);
    }
    for (gpu_build *build = self->builds; build; build = build->next) {
        gpu_build_finish(build);
    }
    if (session->exiting) {
        return;
    }
    read_requests(self); // The clients that the worker has handed back
    while (self->builds) {
        gpu_build *build = self->builds;
        self->builds = build->next;
        gpu_build_free(build);
    }
    if (self->device) {
        session->driver->close(self->device);
    }
}
