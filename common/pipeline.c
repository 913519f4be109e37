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
    BACKLOG = 12, // So many waiting tasks are worth waking a helper for
    MAX_DEPTH = 2 * (BACKLOG + PIPELINE_MAX_THREADS)
};

static const int64_t LINGER_NS = 20000; // An idle helper looks for work this long before it sleeps

typedef struct {
    pipeline *owner;
    pthread_t id;
} helper;

/// On a cache line of its own, since other threads watch it.
typedef struct {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t value;
} counter;

struct pipeline {
    counter pushed, claimed;
    counter done[MAX_DEPTH]; ///< The number after that of the latest task that ended in each place

    pipeline_spec spec;
    uint64_t finished;
    helper helpers[PIPELINE_MAX_THREADS]; ///< By thread, so the first is unused
    uint32_t started;                     ///< Threads, the owner included
    sem_t alarm;
    atomic_uint sleepers;
    atomic_bool is_waking; ///< A helper has been called, and is not up yet
    atomic_bool stopping;
};

uint32_t pipeline_depth(uint32_t threads)
{
    return 2 * (BACKLOG + threads);
}

pipeline *pipeline_new(const pipeline_spec *spec)
{
    assert(spec->threads <= PIPELINE_MAX_THREADS);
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

/// Does the oldest task that nobody has begun. False if there is none.
static bool do_a_task(pipeline *self, uint32_t thread)
{
    uint64_t task = self->claimed.value;
    do {
        if (task == self->pushed.value) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&self->claimed.value, &task, task + 1));
    const simd_float_mode former = simd_flush_denormals();
    self->spec.run(self->spec.context, thread, task);
    simd_restore_float_mode(former);
    self->done[task % MAX_DEPTH].value = task + 1;
    return true;
}

// A call that is missed does no harm: the next push repeats it, or the owner does the task.
static void *help(void *argument)
{
    pipeline *self = ((helper *)argument)->owner;
    const uint32_t thread = (uint32_t)((helper *)argument - self->helpers);
    while (!self->stopping) {
        self->is_waking = false;
        for (int64_t busy_ns = clock_now_ns(), now_ns = busy_ns;
             now_ns - busy_ns < LINGER_NS && !self->stopping;) {
            const bool worked = do_a_task(self, thread);
            simd_pause();
            now_ns = clock_now_ns();
            busy_ns = worked ? now_ns : busy_ns;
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

void pipeline_push(pipeline *self)
{
    const uint64_t pushed = ++self->pushed.value;
    assert(pushed - self->finished <= pipeline_depth(self->spec.threads));
    if (pushed - self->claimed.value >= BACKLOG && !self->is_waking) {
        call_a_helper(self);
    }
}

void pipeline_finish(pipeline *self)
{
    const uint64_t task = self->finished++;
    while (self->done[task % MAX_DEPTH].value != task + 1) {
        if (!do_a_task(self, 0)) {
            sched_yield();
        }
    }
}
