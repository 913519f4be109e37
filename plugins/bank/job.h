// The job of layout.h for a queue, and its stages for the CPU. Those are real-time safe.
#ifndef WARPFX_PLUGINS_BANK_JOB_H
#define WARPFX_PLUGINS_BANK_JOB_H

#include "common/simd/simd.h"
#include "gpu/queue.h"
#include "plugins/bank/octaves.h"
#include "plugins/bank/tables.h"

typedef struct bank_cpu bank_cpu;

typedef struct {
    /// Fills the CPU's `powers`.
    void (*measure)(bank_cpu *cpu, const bank_job *job);

    /// Fills the CPU's `weights`, and the result's meters and envelopes.
    void (*follow)(bank_cpu *cpu, const bank_job *job, bank_result *result);
} bank_dynamics_loops;

typedef struct {
    /// Writes the audio that follows the result.
    void (*filter)(bank_cpu *cpu, const bank_job *job, bank_result *result);

    /// Adds the rows, each times its band's weight, to `half_taps`, in whole BANK_COLUMNS.
    void (*add_rows)(float *half_taps, const float *constants, const bank_rows *rows,
                     const float *weights);
} bank_filter_loops;

SIMD_DECLARE(bank_dynamics_loops, bank_dynamics);
SIMD_DECLARE(bank_filter_loops, bank_filters);

/// A filter's summed taps and what they were made from, kept for as long as no weight changes.
typedef struct {
    bank_filter filter;
    float slider_weights[BANK_SLIDER_SLOTS], dry;
    float half_taps[BANK_MAX_HALF_TAPS + BANK_COLUMNS];
} steady_taps;

/// The queue's context: the CPU's tables and workspace. It needs the alignment of alloc_zeroed().
struct bank_cpu {
    _Alignas(CACHE_LINE_BYTES) bank_powers powers;
    float weights[BANK_CHANNELS][BANK_MAX_TICKS + 1][BANK_BAND_SLOTS]; ///< Of the dynamic bands
    float half_taps[BANK_MAX_TICKS + 1][BANK_MAX_HALF_TAPS + BANK_COLUMNS]; ///< Of one filter
    float filtered[2 * OCTAVES_MAX_FRAMES / BANK_MAX_TICKS];                ///< Two ticks
    float dealt[BANK_CHANNELS * (OCTAVES_MAX_FRAMES + 2 * BANK_MAX_HALF_TAPS) +
                SIMD_MAX_LANES]; ///< One probe's audio, and what a whole vector reads beyond it
    steady_taps steady[BANK_MAX_FILTERS];
    const float *constants;
    const bank_dynamics_loops *dynamics;
    const bank_filter_loops *filters;
};

/// Prepares `cpu`, and describes a queue for any job on these tables. Call it outside run().
gpu_queue_spec bank_queue_spec(bank_cpu *cpu, const bank_tables *tables, const bank_timing *timing,
                               uint32_t channels);

/// What a queue needs to know of a finished job.
gpu_job_size bank_job_size(const bank_job *job);

static inline const float *bank_job_audio(const bank_job *job, uint32_t channel)
{
    return (const float *)(job + 1) + (size_t)channel * job->input_stride;
}

#endif
