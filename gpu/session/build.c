#include "gpu/session/build.h"

#include <stdlib.h>

/// What can be told without asking the driver's compiler.
static bool fits_device(const gpu_program *program, const gpu_device_info *info, gpu_error *error)
{
    if (program->code->uses_doubles && !info->has_doubles) {
        return gpu_fail(error, "it has no double precision");
    }
    for (uint32_t stage = 0; stage < gpu_stage_count(program); stage++) {
        if (program->stages[stage].threads > info->max_group_threads) {
            return gpu_fail(error, "its work-groups have %u threads at most, not %u",
                            info->max_group_threads, program->stages[stage].threads);
        }
    }
    return true;
}

static void *build(void *argument)
{
    gpu_build *self = argument;
    gpu_session *session = self->session;
    gpu_error cause;
    if (fits_device(self->program, &session->device, &cause)) {
        self->module = session->driver->load(self->device, self->program, &cause);
        session->guard_exit();
    }
    if (!self->module) {
        gpu_fail(&self->error, "%s can't run %s: %s", session->device.name,
                 self->program->stages[0].kernel, cause.text);
    }
    gpu_mailbox_post(&session->requests, &self->done);
    return NULL;
}

gpu_build *gpu_build_new(gpu_session *session, gpu_device *device, const gpu_program *program)
{
    gpu_build *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (gpu_build){
        .program = program,
        .is_running = true,
        .session = session,
        .device = device,
        .done = {GPU_MESSAGE_BUILT, self},
    };
    if (pthread_create(&self->thread, NULL, build, self) != 0) {
        free(self);
        return NULL;
    }
    return self;
}

void gpu_build_finish(gpu_build *self)
{
    if (self->is_running) {
        pthread_join(self->thread, NULL);
        self->is_running = false;
    }
}

void gpu_build_free(gpu_build *self)
{
    if (self->module) {
        self->session->driver->unload(self->module);
    }
    free(self);
}
