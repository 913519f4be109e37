#include "tests/support/probe.h"

#include "common/util.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>

extern const gpu_code probe_code;

static const int64_t PATIENCE_NS = 60000000000;
static const int64_t STEP_NS = 2000000;

static void run_on_cpu(void *context, const void *input, void *output)
{
    const probe_input *job = input;
    for (uint32_t i = 0; i < job->count; i++) {
        ((uint32_t *)output)[job->count - 1 - i] =
            probe_stir(job->values[i], *((const probe *)context)->key, job->rounds);
    }
}

static void *context_new(const void *context)
{
    return memcpy(must(malloc(sizeof(probe))), context, sizeof(probe));
}

const gpu_program probe_program = {
    .code = &probe_code,
    .stages = {{"stir", PROBE_THREADS}, {"reverse", PROBE_THREADS}},
    .run_on_cpu = run_on_cpu,
    .context_new = context_new,
    .context_free = free,
};

probe *probe_new(const gpu_program *program, uint32_t seed)
{
    static const uint32_t keys[] = {1234, 5678};
    return probe_new_with(program, seed, &keys[seed % 2], 0);
}

gpu_queue_spec probe_spec(probe *self, const gpu_program *program, size_t padding_bytes)
{
    return (gpu_queue_spec){
        .program = program,
        .context = self,
        .constants = self->key,
        .constants_bytes = sizeof *self->key,
        .input_bytes = sizeof(probe_input),
        .output_bytes = PROBE_MAX_VALUES * sizeof(uint32_t) + padding_bytes,
        .scratch_bytes = PROBE_MAX_VALUES * sizeof(uint32_t) + padding_bytes,
        .jobs_per_second = 9,
        .hooks = {self, .may_lag = true},
    };
}

probe *probe_new_with(const gpu_program *program, uint32_t seed, const uint32_t *key,
                      size_t padding_bytes)
{
    probe *self = must(malloc(sizeof *self));
    *self = (probe){.key = key, .rounds = 1, .submit_seed = seed, .collect_seed = seed};
    const gpu_queue_spec spec = probe_spec(self, program, padding_bytes);
    self->queue = must(gpu_queue_new(&spec));
    return self;
}

probe *probe_new_on(const test_target *target, const gpu_program *program, uint32_t seed)
{
    probe *self = probe_new(program, seed);
    gpu_queue_select(self->queue, target->backend);
    return self;
}

probe *probe_new_at_work(const test_target *target, uint32_t seed)
{
    probe *self = probe_new_on(target, &probe_program, seed);
    assert_true(probe_step_until(self, target->backend));
    return self;
}

void probe_free(probe *self)
{
    gpu_queue_free(self->queue);
    free(self);
}

static void make_job(probe_input *job, uint32_t rounds, uint64_t *seed)
{
    job->count = PROBE_THREADS * (1 + random_next(seed) % (PROBE_MAX_VALUES / PROBE_THREADS));
    job->rounds = rounds;
    for (uint32_t i = 0; i < job->count; i++) {
        job->values[i] = random_next(seed);
    }
}

void probe_submit(probe *self)
{
    probe_input *job = gpu_queue_input(self->queue);
    make_job(job, self->rounds, &self->submit_seed);
    const uint32_t groups = job->count / PROBE_THREADS;
    const size_t bytes = job->count * sizeof(uint32_t);
    gpu_queue_submit(self->queue, &(gpu_job_size){offsetof(probe_input, values) + bytes,
                                                  bytes,
                                                  {groups, groups},
                                                  (float)(job->count * job->rounds)});
}

bool probe_collect(probe *self)
{
    probe_input job;
    uint32_t wanted[PROBE_MAX_VALUES];
    const void *got = gpu_queue_collect(self->queue);
    make_job(&job, self->rounds, &self->collect_seed);
    run_on_cpu(self, &job, wanted);
    return memcmp(got, wanted, job.count * sizeof(uint32_t)) == 0;
}

bool probe_step(probe *self)
{
    probe_submit(self);
    return probe_collect(self);
}

bool probe_step_until(probe *self, backend_id backend)
{
    const int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    do {
        probe_submit(self);
        clock_sleep_ns(STEP_NS);
        if (!probe_collect(self) || clock_now_ns() > deadline_ns) {
            return false;
        }
    } while (gpu_queue_status(self->queue).active != backend);
    return true;
}

void probe_step_until_note_says(probe *self, const char *words)
{
    const int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    while (!strstr(gpu_queue_status(self->queue).note, words)) {
        assert_true(probe_step(self));
        assert_at_most(clock_now_ns(), deadline_ns);
        clock_sleep_ns(STEP_NS);
    }
}

void probe_assert_stays_on_the_cpu(probe *self)
{
    for (int i = 0; i < 20; i++) {
        assert_true(probe_step(self));
        assert_int_equal(gpu_queue_status(self->queue).active, BACKEND_CPU);
    }
    assert_true(gpu_queue_status(self->queue).gpu_share == 0);
}
