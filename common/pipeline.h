// Numbered tasks that one thread hands out in order and takes back in order, while helper threads
// do several at once. It is for offline work: none of it is real-time safe.
//
// A task passes through stages, each of which may run on another thread. An ordered stage takes the
// tasks one at a time, and so may keep state; any other takes many at once. No thread waits for a
// stage: it leaves the task there and finds another.
//
// A helper starts only when tasks pile up, and the owner works on tasks whenever it would have to
// wait. So light tasks cost few threads, and all get done even if no helper can start.
#ifndef WARPFX_COMMON_PIPELINE_H
#define WARPFX_COMMON_PIPELINE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PIPELINE_MAX_THREADS = 32,
    PIPELINE_MAX_STAGES = 9
};

typedef struct pipeline pipeline;

typedef struct {
    uint32_t threads; ///< The owner included
    uint32_t stages;
    bool is_ordered[PIPELINE_MAX_STAGES];

    /// Does one stage of a task, with denormals flushed to zero. The owner is thread 0.
    void (*run)(void *context, uint32_t thread, uint64_t task, uint32_t stage);
    void *context;
} pipeline_spec;

/// How many tasks must be under way at once to keep so many threads busy.
uint32_t pipeline_depth(uint32_t threads);

/// NULL if memory is short.
pipeline *pipeline_new(const pipeline_spec *spec);

/// Waits for the stages that have begun, and drops the others.
void pipeline_free(pipeline *self);

/// Hands out the next task; they count from 0. At most pipeline_depth() may be unfinished.
void pipeline_push(pipeline *self);

/// Returns once this task and all before it are done.
void pipeline_finish(pipeline *self, uint64_t task);

#endif
