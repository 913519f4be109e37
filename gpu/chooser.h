// Auto's judgement: whether a queue's jobs cost the process less time on the GPU than on the CPU.
//
// The CPU's cost is a job's estimated work times a measured rate. The GPU's cost is only known by
// trying it. A trial needs heavy jobs, and enough CPU time spent to be worth it; each lost trial
// raises that price, so Auto settles. Everything here is real-time safe.
#ifndef WARPFX_GPU_CHOOSER_H
#define WARPFX_GPU_CHOOSER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool wants_gpu;
    float ns_per_work;

    float heavy_ns;       ///< CPU time spent on heavy jobs since the last trial
    float trial_price_ns; ///< What heavy_ns must reach
    float losing_work;    ///< The heaviest job of the round in which the GPU last lost
    uint32_t rounds_lost; ///< In a row
    uint32_t round_jobs;
    float round_gpu_ns, round_cpu_ns, round_most_work;
} gpu_chooser;

gpu_chooser gpu_chooser_new(void);

/// What a job would take on the CPU.
float gpu_chooser_predict_ns(const gpu_chooser *chooser, float work);

/// Whether a job should go to the GPU.
bool gpu_chooser_picks_gpu(const gpu_chooser *chooser, float work);

/// The CPU has done a job.
void gpu_chooser_saw_cpu(gpu_chooser *chooser, float work, float cost_ns);

/// A job was meant for the GPU, and cost the host this much in all, late or not.
void gpu_chooser_saw_gpu(gpu_chooser *chooser, float work, float cost_ns);

#endif
