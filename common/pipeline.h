// Numbered tasks that one thread hands out in order and takes back in order, while helper threads
// do several at once. It is for offline work: none of it is real-time safe.
//
// A helper starts only when tasks pile up, and the owner does tasks itself whenever it would have
// to wait. So light tasks cost few threads, and all get done even if no helper can start.
#ifndef WARPFX_COMMON_PIPELINE_H
#define WARPFX_COMMON_PIPELINE_H

#include <stdint.h>

enum {
    PIPELINE_MAX_THREADS = 32
};

typedef struct pipeline pipeline;

typedef struct {
    uint32_t threads; ///< The owner included

    /// Does a task, with denormals flushed to zero. The owner is thread 0.
    void (*run)(void *context, uint32_t thread, uint64_t task);
    void *context;
} pipeline_spec;

/// How many tasks must be under way at once to keep so many threads busy.
uint32_t pipeline_depth(uint32_t threads);

/// NULL if memory is short.
pipeline *pipeline_new(const pipeline_spec *spec);

/// Waits for the tasks that have begun, and drops the others.
void pipeline_free(pipeline *self);

/// Hands out the next task; they count from 0. At most pipeline_depth() may be unfinished.
void pipeline_push(pipeline *self);

/// Returns once the oldest unfinished task is done.
void pipeline_finish(pipeline *self);

#endif
