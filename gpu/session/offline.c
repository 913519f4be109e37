#include "gpu/session/offline.h"

#include "common/pipeline.h"
#include "common/util.h"
#include "gpu/session/dispatcher.h"

#include <stdlib.h>

enum {
    DEVICE_THREADS = 4 // With a forced device: enough to keep it fed, and each one pins memory
};

// Auto leaves the GPU alone until the engine has lost as much time to its jobs as it takes to start
// and close a device. While the helpers keep up, a GPU can't be done any sooner.
static const int64_t STALL_WORTH_A_GPU_NS = 400000000;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) void *input;
    gpu_job_size size;
    backend_id backend;
    backend_status status;
} offline_job;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) gpu_dispatcher dispatcher;
    void *context; ///< NULL for the owner's thread, which has the queue's
} offline_thread;

struct gpu_offline {
    offline_thread threads[PIPELINE_MAX_THREADS];
    gpu_queue_spec spec;
    uint32_t thread_count, depth;
    pipeline *pipeline;
    offline_job *jobs; ///< A ring of `depth`, as are the outputs
    uint8_t *outputs;
    _Alignas(CACHE_LINE_BYTES) uint64_t submitted, collected;
    int64_t stalled_ns;
};

static size_t output_stride(const gpu_offline *self)
{
    return round_up(self->spec.output_bytes, CACHE_LINE_BYTES);
}

static void *output_of(const gpu_offline *self, uint64_t number)
{
    return self->outputs + number % self->depth * output_stride(self);
}

static void run_job(void *context, uint32_t thread, uint64_t number)
{
    gpu_offline *self = context;
    gpu_dispatcher *dispatcher = &self->threads[thread].dispatcher;
    offline_job *job = &self->jobs[number % self->depth];
    void *output = output_of(self, number);
    gpu_dispatcher_select(dispatcher, job->backend);
    gpu_dispatcher_submit(dispatcher, job->input, &job->size);
    const void *result = gpu_dispatcher_finish(dispatcher, output);
    if (result != output) {
        memcpy(output, result, job->size.output_bytes);
    }
    job->status = gpu_dispatcher_status(dispatcher);
}

static bool add_thread(gpu_offline *self)
{
    offline_thread *thread = &self->threads[self->thread_count++];
    gpu_queue_spec spec = self->spec;
    if (thread != self->threads) {
        spec.context = thread->context = spec.program->context_new(spec.context);
    }
    thread->dispatcher.offline = true;
    return spec.context && gpu_dispatcher_init(&thread->dispatcher, &spec);
}

gpu_offline *gpu_offline_new(const gpu_queue_spec *spec, uint32_t threads)
{
    gpu_offline *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->spec = *spec;
    bool ok = add_thread(self);
    const bool is_on_device = self->threads[0].dispatcher.active != BACKEND_CPU;
    threads = MIN(threads, is_on_device ? DEVICE_THREADS : PIPELINE_MAX_THREADS);
    while (ok && self->thread_count < threads) {
        ok = add_thread(self);
    }
    self->depth = pipeline_depth(threads);
    self->jobs = alloc_zeroed(self->depth, sizeof *self->jobs);
    self->outputs = alloc_zeroed(self->depth, output_stride(self));
    self->pipeline = pipeline_new(&(pipeline_spec){threads, run_job, self});
    if (!ok || !self->jobs || !self->outputs || !self->pipeline) {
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
    free(self->jobs);
    free(self->outputs);
    free(self);
}

uint32_t gpu_offline_depth(const gpu_offline *self)
{
    return self->depth;
}

void gpu_offline_submit(gpu_offline *self, void *input, const gpu_job_size *size,
                        backend_id backend)
{
    const bool keeps_up = backend == BACKEND_AUTO && self->stalled_ns < STALL_WORTH_A_GPU_NS;
    self->jobs[self->submitted++ % self->depth] =
        (offline_job){input, *size, keeps_up ? BACKEND_CPU : backend};
    pipeline_push(self->pipeline);
}

const void *gpu_offline_collect(gpu_offline *self, backend_status *status)
{
    const uint64_t number = self->collected++;
    const int64_t start_ns = clock_now_ns();
    pipeline_finish(self->pipeline);
    self->stalled_ns += clock_now_ns() - start_ns;
    *status = self->jobs[number % self->depth].status;
    return output_of(self, number);
}
