// A kind of job: a pure function from input and constants to output, written twice over the same
// formulas, as kernels and for the CPU.
#ifndef WARPFX_GPU_PROGRAM_H
#define WARPFX_GPU_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GPU_MAX_STAGES = 8,
    GPU_CPU_PARTS = 3,
    GPU_CARRYING_PART = 1,
    GPU_ALIGNMENT = 256 ///< Of every buffer that a kernel gets; on the CPU, a cache line
};

/// A kernel file, as the build embeds it: NAME.cl becomes `extern const gpu_code NAME_code`.
typedef struct {
    const char *opencl_source;
    const void *cuda_fatbin;
    bool uses_doubles;
} gpu_code;

/// One launch. A stage sees all that earlier stages wrote to the job's scratch memory.
typedef struct {
    const char *kernel; ///< NULL after the last stage
    uint32_t threads;   ///< In a group, as the kernel declares; at most 256
} gpu_stage;

typedef struct {
    const void *input;
    void *scratch, *output;
} gpu_cpu_job;

typedef struct {
    const gpu_code *code;
    gpu_stage stages[GPU_MAX_STAGES];

    /// The kernels read each input byte about once, in order, so a driver may let them read it
    /// straight from host memory and save the copy.
    bool streams_input;

    /// The same job on the CPU; real-time safe. `context` is the queue's, for tables and workspace.
    void (*run_on_cpu)(void *context, const void *input, void *output);

    /// For a queue that may lag: another context like the queue's, for a helper thread. NULL if
    /// memory is short.
    void *(*context_new)(const void *context);
    void (*context_free)(void *context);

    /// For jobs that carry state: run_on_cpu in parts, each of which may get another context. The
    /// first reads none of the carried state, and the last writes none.
    void (*cpu_parts[GPU_CPU_PARTS])(void *context, const gpu_cpu_job *job);
    size_t cpu_scratch_bytes;
} gpu_program;

typedef struct {
    size_t input_bytes;
    size_t output_bytes;
    uint32_t groups[GPU_MAX_STAGES]; ///< A stage with none is skipped

    /// Roughly the nanoseconds that the job takes on the CPU. The queue calibrates the scale, so
    /// it need only grow in proportion.
    float work;

    bool needs_cpu; ///< It is beyond what the kernels can do
} gpu_job_size;

#endif
