// What an engine tells its queue so that several of its steps can be under way at once. Live, the
// queue calls the same functions one after the other, so the samples are the same either way.
#ifndef WARPFX_GPU_STEP_H
#define WARPFX_GPU_STEP_H

#include "gpu/program.h"

enum {
    GPU_MAX_BUILD_STAGES = 6
};

typedef struct {
    uint32_t place; ///< In the queue's ring; the engine keeps a ring of what else a step needs
    void *input;
    gpu_job_size size;  ///< Without input bytes, the step has no job
    const void *output; ///< Once the job is done; NULL if there is none
} gpu_step;

/// For the choice of a workspace.
typedef struct {
    uint32_t number; ///< From 0
    void *context;   ///< The program's, for this thread
} gpu_thread;

/// A part of the work of filling in a job's input and size.
typedef struct {
    void (*run)(void *engine, gpu_thread thread, gpu_step *step);
    bool is_ordered; ///< It keeps state, and so takes the steps one at a time
} gpu_build_stage;

/// With lag, all of these may run on other threads, and long after the engine has submitted the
/// step. So each keeps to state of its own, and to what the engine has left at the step's place.
typedef struct {
    void *engine;
    gpu_build_stage build[GPU_MAX_BUILD_STAGES];

    /// For jobs that depend on the result before, and whose program has `cpu_parts`: takes what it
    /// needs from the `last` step, which is NULL at first, and completes the `next` one's input.
    void (*carry)(void *engine, const gpu_step *last, const gpu_step *next);

    bool may_lag; ///< The engine is ready for that
} gpu_step_hooks;

#endif
