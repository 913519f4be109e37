// The dialect that C, CUDA and OpenCL 1.2 share. Formulas (GPU_INLINE functions on scalars and
// plain structs) compile as all three; kernels as the last two:
//
//   GPU_KERNEL(scale, 128)
//   {
//       GPU_TAKE_JOB(job);
//       const uint32_t i = job.group * 128 + gpu_thread();
//       ((GPU_GLOBAL float *)job.output)[i] = 2 * ((const GPU_GLOBAL float *)job.input)[i];
//   }
//
// No compiler contracts a * b + c, so plain arithmetic gives the same bits everywhere, apart from
// OpenCL's division and square root of floats. A kernel file includes no system header.
#ifndef WARPFX_GPU_DIALECT_H
#define WARPFX_GPU_DIALECT_H

#include "common/dsp/scalar.h"

#define GPU_INLINE SCALAR_INLINE

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

#define GPU_DEVICE_CODE
/// For the large steps between the barriers of a long kernel. Kept whole, they spare PoCL's
/// compiler minutes. They may call neither gpu_thread() nor gpu_barrier(). PoCL 3 crashes on a
/// static function that is not inlined, if it is only ever given one piece of group memory.
#define GPU_OUTLINE __attribute__((noinline))
#define GPU_GLOBAL __global
#define GPU_LOCAL __local  ///< Qualifies a pointer to a group's memory
#define GPU_SHARED __local ///< Declares a group's memory, at the top of a kernel
#define GPU_UNROLL _Pragma("unroll")
#define GPU_KERNEL(name, threads)                                                                  \
    __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void name(                       \
        __global uint8_t *gpu_memory, const __global uint8_t *gpu_constant_memory,                 \
        const gpu_launch gpu_jobs)
/// For small jobs: the compiler may spend registers to have many loads under way in each thread.
#define GPU_EAGER_KERNEL GPU_KERNEL

#define gpu_launch_group() ((uint32_t)get_group_id(0))
#define gpu_thread() ((uint32_t)get_local_id(0))
#define gpu_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define gpu_atomic_or atomic_or ///< On a 32-bit integer

#define mul_add mad // Mesa emulates fma() on Radeons before the RX 6000, many times slower
#define leading_zeros(x) ((int32_t)clz((uint32_t)(x)))

#define fabsf fabs
#define fminf fmin
#define fmaxf fmax
#define floorf floor
#define rintf rint
#define sqrtf sqrt
#define copysignf copysign

#elif defined(__CUDACC__)

#define GPU_DEVICE_CODE
#define GPU_OUTLINE GPU_INLINE
#define GPU_GLOBAL
#define GPU_LOCAL
#define GPU_SHARED __shared__
#define GPU_UNROLL _Pragma("unroll")
#define GPU_EAGER_KERNEL(name, threads) GPU_BOUNDED_KERNEL(name, threads, 2)
#define GPU_KERNEL(name, threads) GPU_BOUNDED_KERNEL(name, threads)
#define GPU_BOUNDED_KERNEL(name, ...)                                                              \
    extern "C" __global__ __launch_bounds__(__VA_ARGS__) void name(                                \
        uint8_t *gpu_memory, const uint8_t *gpu_constant_memory, const gpu_launch gpu_jobs)

#define gpu_launch_group() (blockIdx.x)
#define gpu_thread() (threadIdx.x)
#define gpu_barrier() __syncthreads()
#define gpu_atomic_or atomicOr

#define mul_add fmaf
#define leading_zeros(x) __clz((int)(x))

#else

#include "common/simd/simd.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define GPU_GLOBAL
#define GPU_LOCAL
#define GPU_UNROLL SIMD_UNROLL

/// a * b + c, rounded once or twice, whichever is faster.
#if defined(__FMA__) || defined(__aarch64__)
#define mul_add __builtin_fmaf
#else
#define mul_add(a, b, c) ((a) * (b) + (c))
#endif

#define leading_zeros(x) __builtin_clz(x) ///< Of a 32-bit number other than 0

#endif

/// To the nearest whole number, with ties to even: a float below 2^22, and a double below 2^51.
#define ROUND_FLOAT(x) ((x) + 0x1.8p23F - 0x1.8p23F)
#define ROUND_DOUBLE(x) ((x) + 0x1.8p52 - 0x1.8p52)

// One launch serves the jobs of several instances. Its argument says which groups belong to which
// job, and where each job's memory is.

enum {
    GPU_MAX_BATCH = 24 ///< OpenCL promises only 1,024 bytes of arguments
};

typedef struct {
    int64_t input, output, scratch; ///< In bytes, from the launch's memory argument
    uint32_t first_group, end_group;
} gpu_launch_entry;

typedef struct {
    gpu_launch_entry jobs[GPU_MAX_BATCH];
} gpu_launch;

#ifdef GPU_DEVICE_CODE

typedef struct {
    const GPU_GLOBAL void *input;
    const GPU_GLOBAL void *constants;
    GPU_GLOBAL void *scratch; ///< Undefined when the job starts
    GPU_GLOBAL void *output;  ///< May be host memory: write it once, in order, and never read it
    uint32_t group, groups;   ///< This group's number within the job's stage, and their count
} gpu_job;

GPU_INLINE gpu_job gpu_job_from_entry(GPU_GLOBAL uint8_t *memory,
                                      const GPU_GLOBAL uint8_t *constants,
                                      const gpu_launch_entry entry)
{
    gpu_job job;
    job.input = memory + entry.input;
    job.constants = constants;
    job.scratch = memory + entry.scratch;
    job.output = memory + entry.output;
    job.group = gpu_launch_group() - entry.first_group;
    job.groups = entry.end_group - entry.first_group;
    return job;
}

/// Declares `job`, which this group works on. A macro, since a function would need the address of
/// the kernel's argument, and so a copy of it.
#define GPU_TAKE_JOB(job)                                                                          \
    int gpu_index = 0;                                                                             \
    while (gpu_launch_group() >= gpu_jobs.jobs[gpu_index].end_group) {                             \
        gpu_index++;                                                                               \
    }                                                                                              \
    const gpu_job job =                                                                            \
        gpu_job_from_entry(gpu_memory, gpu_constant_memory, gpu_jobs.jobs[gpu_index])

#endif

#endif
