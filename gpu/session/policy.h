// The policy: whether a queue's next job goes to a device. All of it is real-time safe.
//
// Auto compares what a job costs the process on either side. The CPU's cost is the job's estimated
// work times a measured rate; the GPU's is only known from a trial, which is judged in rounds of
// jobs. A trial has a price: heavy jobs must first have taken so much CPU time. Each lost trial
// raises it, so Auto settles.
//
// Late results keep a queue off any device, also one that was named, by exponential backoff.
#ifndef WARPFX_GPU_SESSION_POLICY_H
#define WARPFX_GPU_SESSION_POLICY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool wants_gpu; ///< Auto's verdict

    /// The work has an end, which starting a device would put off. So this thread alone must first
    /// spend as long on heavy jobs as that takes, unless another has.
    bool is_patient;

    float ns_per_work;

    _Atomic int64_t *shared_heavy_ns; ///< All queues pay for their first trials together
    float heavy_ns;                   ///< CPU time spent on heavy jobs since the last trial
    float trial_price_ns;
    float losing_work;    ///< The heaviest job of the round in which the GPU last lost, or 0
    uint32_t rounds_lost; ///< In a row
    uint32_t round_jobs;
    float round_gpu_ns, round_cpu_ns, round_most_work;

    float jobs_per_second; ///< Pauses are measured in time
    uint32_t lateness;     ///< Up with each late result, and down with each punctual one
    uint32_t paused_jobs;  ///< How many more stay on the CPU
} gpu_policy;

void gpu_policy_init(gpu_policy *policy, _Atomic int64_t *shared_heavy_ns, float jobs_per_second);

/// What a job would take on the CPU.
float gpu_policy_predict_ns(const gpu_policy *policy, float work);

/// Heavy jobs are coming, so Auto need not wait for them to begin its first trial.
void gpu_policy_expect_heavy(gpu_policy *policy);

/// Whether Auto would send a job to the GPU.
bool gpu_policy_picks_gpu(const gpu_policy *policy, float work);

/// The CPU has done a job.
void gpu_policy_saw_cpu(gpu_policy *policy, float work, float cost_ns);

/// Auto meant a job for the GPU, and it cost the host this much in all, late or not.
void gpu_policy_saw_gpu(gpu_policy *policy, float work, float cost_ns);

/// A job that was sent to a device has come back in time, or has not.
void gpu_policy_saw_result(gpu_policy *policy, bool punctual);

/// Whether late results keep this job off the device. Ask once for each job.
bool gpu_policy_backs_off(gpu_policy *policy);

/// Auto for offline jobs that carry state. Several cores do those side by side, and a device one at
/// a time, so the two are compared by how long the engine waits for each job.
typedef struct {
    float slow_ns;     ///< Spent in rounds that a device could have done sooner
    float latest_ns;   ///< For each job, in the CPU's latest round
    float cpu_wait_ns; ///< The lesser of the last two, since one may have met a hiccup
    uint32_t rounds_lost;
} gpu_race;

void gpu_race_saw_round(gpu_race *race, bool on_device, float wait_ns, uint32_t jobs);

bool gpu_race_wants_gpu(const gpu_race *race);

#endif
