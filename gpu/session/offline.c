#include "gpu/session/offline.h"

#include "common/pipeline.h"
#include "common/util.h"
#include "gpu/session/dispatcher.h"

#include <stdlib.h>

enum {
    SPINNING_THREADS = 3, // With a device: the owner, a helper and the session's worker
    ROUND_STEPS = 256     // Of the race; many times those that are under way
};

typedef struct {
    _Alignas(CACHE_LINE_BYTES) gpu_step step;
    const gpu_step *last; ///< NULL for the first
    uint8_t *output, *scratch;
    backend_id backend;
    backend_status status;
} offline_step;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) gpu_dispatcher dispatcher;
    void *context; ///< NULL for the owner's thread, which has the queue's
} offline_thread;

// NOLINTNEXTLINE(*.Padding): what different threads write lies apart
struct gpu_offline {
    offline_thread threads[PIPELINE_MAX_THREADS];
    gpu_queue_spec spec;
    uint32_t thread_count, build_stages, places;
    pipeline *pipeline;
    offline_step *steps; ///< A ring
    uint8_t *memory;     ///< Their outputs and scratch
    _Alignas(CACHE_LINE_BYTES) uint64_t submitted, collected;

    // Auto, for jobs that carry state
    gpu_race race;
    int64_t waited_ns; ///< In this round
    backend_id gpu;    ///< As gpu_dispatcher_find_gpu() says
    bool is_on_gpu;
};

static void dispatch(gpu_dispatcher *dispatcher, offline_step *own)
{
    gpu_dispatcher_select(dispatcher, own->backend);
    gpu_dispatcher_submit(dispatcher, own->step.input, &own->step.size);
    const void *result = gpu_dispatcher_finish(dispatcher, own->output);
    if (result != own->output) {
        memcpy(own->output, result, own->step.size.output_bytes);
    }
    own->status = gpu_dispatcher_status(dispatcher);
}

static void run_stage(void *context, uint32_t thread, uint64_t number, uint32_t stage)
{
    gpu_offline *self = context;
    const gpu_step_hooks *hooks = &self->spec.hooks;
    gpu_dispatcher *dispatcher = &self->threads[thread].dispatcher;
    offline_step *own = &self->steps[number % self->places];
    if (stage < self->build_stages) {
        hooks->build[stage].run(hooks->engine, (gpu_thread){thread, dispatcher->spec.context},
                                &own->step);
        return;
    }
    const uint32_t part = stage - self->build_stages;
    const bool has_job = own->step.size.input_bytes > 0;
    const bool is_main_part = !hooks->carry || part == GPU_CARRYING_PART;
    if (is_main_part) {
        own->step.output = has_job ? own->output : NULL;
    }
    if (is_main_part && hooks->carry) {
        hooks->carry(hooks->engine, own->last, &own->step);
    }
    if (has_job && hooks->carry && own->backend < BACKEND_CUDA) {
        const gpu_cpu_job job = {own->step.input, own->scratch, own->output};
        self->spec.program->cpu_parts[part](dispatcher->spec.context, &job);
    } else if (has_job && is_main_part) {
        dispatch(dispatcher, own);
    }
}

static bool add_thread(gpu_offline *self)
{
    offline_thread *thread = &self->threads[self->thread_count++];
    gpu_queue_spec spec = self->spec;
    if (thread != self->threads) {
        spec.context = thread->context = spec.program->context_new(spec.context);
    }
    return spec.context && gpu_dispatcher_init(&thread->dispatcher, &spec, true);
}

static bool init_steps(gpu_offline *self)
{
    const size_t output_bytes = round_up(self->spec.output_bytes, CACHE_LINE_BYTES);
    const size_t stride =
        output_bytes + round_up(self->spec.program->cpu_scratch_bytes, CACHE_LINE_BYTES);
    self->steps = alloc_zeroed(self->places, sizeof *self->steps);
    self->memory = alloc_zeroed(self->places, stride);
    for (size_t i = 0; self->steps && self->memory && i < self->places; i++) {
        self->steps[i].output = self->memory + i * stride;
        self->steps[i].scratch = self->steps[i].output + output_bytes;
    }
    return self->steps && self->memory;
}

static pipeline *pipeline_for(gpu_offline *self, uint32_t threads)
{
    const gpu_step_hooks *hooks = &self->spec.hooks;
    pipeline_spec spec = {threads, .run = run_stage, .context = self};
    for (; spec.stages < GPU_MAX_BUILD_STAGES && hooks->build[spec.stages].run; spec.stages++) {
        spec.is_ordered[spec.stages] = hooks->build[spec.stages].is_ordered;
    }
    self->build_stages = spec.stages;
    spec.is_ordered[spec.stages + GPU_CARRYING_PART] = true;
    spec.stages += hooks->carry ? GPU_CPU_PARTS : 1;
    return pipeline_new(&spec);
}

gpu_offline *gpu_offline_new(const gpu_queue_spec *spec, uint32_t threads)
{
    gpu_offline *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->spec = *spec;
    self->places = pipeline_depth(threads) + 1;
    self->pipeline = pipeline_for(self, threads);
    bool ok = self->pipeline && init_steps(self);
    while (ok && self->thread_count < threads) {
        ok = add_thread(self);
    }
    if (!ok) {
        gpu_offline_free(self);
        return NULL;
    }
    return self;
}

void gpu_offline_free(gpu_offline *self)
{
    if (!self) {
        return;
    }
    pipeline_free(self->pipeline);
    for (uint32_t i = 0; i < self->thread_count; i++) {
        gpu_dispatcher_release(&self->threads[i].dispatcher);
        if (self->threads[i].context) {
            self->spec.program->context_free(self->threads[i].context);
        }
    }
    free(self->steps);
    free(self->memory);
    free(self);
}

uint32_t gpu_offline_depth(const gpu_offline *self)
{
    return self->places - 1;
}

static void wait_for(gpu_offline *self, uint64_t step)
{
    const int64_t start_ns = clock_now_ns();
    pipeline_finish(self->pipeline, step);
    self->waited_ns += clock_now_ns() - start_ns;
}

static backend_id find_gpu(gpu_offline *self)
{
    backend_id found = BACKEND_CPU;
    bool is_starting = false;
    gpu_offline_catch_up(self); // The helpers then leave their dispatchers alone
    for (uint32_t i = 0; i < self->thread_count; i++) {
        found = gpu_dispatcher_find_gpu(&self->threads[i].dispatcher);
        is_starting |= found == BACKEND_AUTO;
    }
    return is_starting ? BACKEND_AUTO : found;
}

static backend_id race(gpu_offline *self)
{
    if (self->submitted % ROUND_STEPS == 0) {
        gpu_race_saw_round(&self->race, self->is_on_gpu, (float)self->waited_ns, ROUND_STEPS);
        if (gpu_race_wants_gpu(&self->race) && self->gpu == BACKEND_AUTO) {
            self->gpu = find_gpu(self);
        }
        self->is_on_gpu = gpu_race_wants_gpu(&self->race) && self->gpu >= BACKEND_CUDA;
        self->waited_ns = 0;
    }
    return self->is_on_gpu ? self->gpu : BACKEND_CPU;
}

void gpu_offline_submit(gpu_offline *self, const gpu_step *step, bool is_first, backend_id backend)
{
    const gpu_dispatcher *owners = &self->threads[0].dispatcher;
    backend = owners->forced ? owners->selected : backend;
    offline_step *own = &self->steps[self->submitted % self->places];
    own->step = *step;
    own->last = is_first ? NULL : &self->steps[(self->submitted - 1) % self->places].step;
    own->backend = backend == BACKEND_AUTO && self->spec.hooks.carry ? race(self) : backend;
    own->status = (backend_status){BACKEND_CPU, .note = ""};
    self->submitted++;
    pipeline_push(self->pipeline);
    if (self->spec.hooks.carry && own->backend >= BACKEND_CUDA &&
        self->thread_count < SPINNING_THREADS) { // A helper would take the worker's core
        gpu_offline_catch_up(self);
    }
}

void gpu_offline_catch_up(gpu_offline *self)
{
    if (self->submitted > 0) {
        wait_for(self, self->submitted - 1);
    }
}

const void *gpu_offline_collect(gpu_offline *self, backend_status *status)
{
    const offline_step *own = &self->steps[self->collected % self->places];
    wait_for(self, self->collected++);
    *status = own->step.output ? own->status : *status;
    return own->step.output;
}
