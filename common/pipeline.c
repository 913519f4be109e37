#include "common/pipeline.h"

#include "common/simd/simd.h"
#include "common/util.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    SPARE_TASKS = 16, // They cover the time that a helper takes to wake
    MAX_DEPTH = SPARE_TASKS + 2 * PIPELINE_MAX_THREADS,
    BACKLOG = 4, // So many tasks that wait for one stage are worth waking a helper for
    NO_STAGE = PIPELINE_MAX_STAGES
};

// A helper's time at work earns it as much time to look for more, up to this. Then it sleeps.
static const int64_t MOST_CREDIT_NS = 200000;

typedef struct {
    pipeline *owner;
    pthread_t id;
} helper;

/// On a cache line of its own, since other threads watch it.
typedef struct {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t value;
} counter;

// NOLINTNEXTLINE(*.Padding): what different threads write lies apart
struct pipeline {
    counter claimed[PIPELINE_MAX_STAGES]; ///< How many tasks have entered each stage
    counter marks[MAX_DEPTH];             ///< A ring: the mark_of() that each task has reached

    pipeline_spec spec;
    atomic_bool stopping;
    helper helpers[PIPELINE_MAX_THREADS]; ///< By thread, so the first is unused
    sem_t alarm;
    atomic_uint sleepers;
    atomic_bool is_waking; ///< A helper has been called, and is not up yet

    _Alignas(CACHE_LINE_BYTES) uint64_t pushed, finished;
    uint32_t started; ///< Threads, the owner included
};

uint32_t pipeline_depth(uint32_t threads)
{
    return SPARE_TASKS + 2 * threads;
}

pipeline *pipeline_new(const pipeline_spec *spec)
{
    assert(spec->threads <= PIPELINE_MAX_THREADS && spec->stages <= PIPELINE_MAX_STAGES);
    pipeline *self = alloc_zeroed(1, sizeof *self);
    if (self) {
        self->spec = *spec;
        self->started = 1;
        sem_init(&self->alarm, 0, 0);
    }
    return self;
}

void pipeline_free(pipeline *self)
{
    if (!self) {
        return;
    }
    self->stopping = true;
    for (uint32_t thread = 1; thread < self->started; thread++) {
        sem_post(&self->alarm);
    }
    for (uint32_t thread = 1; thread < self->started; thread++) {
        pthread_join(self->helpers[thread].id, NULL);
    }
    sem_destroy(&self->alarm);
    free(self);
}

/// Marks only grow, also when a later task takes the place in the ring.
static uint64_t mark_of(uint64_t task, uint32_t stages_done)
{
    return task * (PIPELINE_MAX_STAGES + 1) + stages_done + 1;
}

static bool has_done(const pipeline *self, uint64_t task, uint32_t stages)
{
    return self->marks[task % MAX_DEPTH].value >= mark_of(task, stages);
}

static bool may_enter(const pipeline *self, uint64_t task, uint32_t stage)
{
    return has_done(self, task, stage) &&
           (!self->spec.is_ordered[stage] || task == 0 || has_done(self, task - 1, stage + 1));
}

/// Takes the next task through this stage. False if it isn't ready.
static bool do_stage(pipeline *self, uint32_t thread, uint32_t stage)
{
    uint64_t task = self->claimed[stage].value;
    do {
        if (!may_enter(self, task, stage)) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&self->claimed[stage].value, &task, task + 1));
    self->spec.run(self->spec.context, thread, task, stage);
    self->marks[task % MAX_DEPTH].value = mark_of(task, stage + 1);
    return true;
}

/// Returns the stage that it has done, or NO_STAGE. A thread stays with an ordered stage while
/// there is work for it, since its state is in this core's cache and all later tasks wait for it.
static uint32_t work(pipeline *self, uint32_t thread, uint32_t former)
{
    if (former != NO_STAGE && self->spec.is_ordered[former] && do_stage(self, thread, former)) {
        return former;
    }
    for (uint32_t stage = self->spec.stages; stage-- > 0;) {
        if (do_stage(self, thread, stage)) {
            return stage;
        }
    }
    return NO_STAGE;
}

// A call that is missed does no harm: a later push repeats it, or the owner does the task.
static void *help(void *argument)
{
    pipeline *self = ((helper *)argument)->owner;
    const uint32_t thread = (uint32_t)((helper *)argument - self->helpers);
    simd_flush_denormals();
    while (!self->stopping) {
        self->is_waking = false;
        uint32_t stage = NO_STAGE;
        for (int64_t credit_ns = MOST_CREDIT_NS / 4, now_ns = clock_now_ns();
             credit_ns > 0 && !self->stopping;) {
            stage = work(self, thread, stage);
            const int64_t spent_ns = clock_now_ns() - now_ns;
            now_ns += spent_ns;
            if (stage == NO_STAGE) {
                credit_ns -= spent_ns;
                simd_pause();
            } else {
                credit_ns = MIN(credit_ns + spent_ns, MOST_CREDIT_NS);
            }
        }
        self->sleepers++;
        while (sem_wait(&self->alarm) != 0) { // A signal
        }
    }
    return NULL;
}

static void call_a_helper(pipeline *self)
{
    if (self->sleepers > 0) {
        self->is_waking = true;
        self->sleepers--;
        sem_post(&self->alarm);
    } else if (self->started < self->spec.threads) {
        helper *next = &self->helpers[self->started];
        next->owner = self;
        self->is_waking = true; // If it fails to start, this stays set, and no more are called
        self->started += pthread_create(&next->id, NULL, help, next) == 0;
    }
}

static bool has_backlog(const pipeline *self)
{
    bool found = false;
    for (uint32_t stage = 0; stage < self->spec.stages && !found; stage++) {
        const uint64_t next = self->claimed[stage].value;
        found = has_done(self, next + BACKLOG - 1, stage) && may_enter(self, next, stage);
    }
    return found;
}

void pipeline_push(pipeline *self)
{
    const uint64_t task = self->pushed++;
    assert(self->pushed - self->finished <= pipeline_depth(self->spec.threads));
    self->marks[task % MAX_DEPTH].value = mark_of(task, 0);
    if (task % BACKLOG == 0 && !self->is_waking && has_backlog(self)) {
        call_a_helper(self);
    }
}

void pipeline_finish(pipeline *self, uint64_t task)
{
    assert(task < self->pushed);
    const simd_float_mode former = simd_flush_denormals();
    for (; self->finished <= task; self->finished++) {
        while (!has_done(self, self->finished, self->spec.stages)) {
            if (work(self, 0, NO_STAGE) == NO_STAGE) {
                sched_yield();
            }
        }
    }
    simd_restore_float_mode(former);
}
