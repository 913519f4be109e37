// The oscillator job of oscillator_math.h: how to fill one in, and what the CPU needs to do it.
#ifndef WARPFX_PLUGINS_RESYNTH_JOB_H
#define WARPFX_PLUGINS_RESYNTH_JOB_H

#include "common/dsp/fft.h"
#include "common/simd/simd.h"
#include "gpu/queue.h"
#include "plugins/resynth/oscillator_math.h"
#include "plugins/resynth/quad.h"

enum {
    RESYNTH_GRID_CELLS_PER_HOP = 8, ///< Four times as fine as a frame needs
    RESYNTH_SPLINE_TAPS = 5,        ///< On that grid, the error is under -110 dB
    RESYNTH_HOP_SIZES = 12          ///< Hops are shorter than 2 to this power
};

/// The queue, and the CPU's tables and workspace.
typedef struct resynth_synth resynth_synth;

typedef struct {
    void (*run)(const resynth_synth *synth, const resynth_job *job, float *frame);
} resynth_job_loops;

SIMD_DECLARE(resynth_job_loops, resynth_job_cpu);

struct resynth_synth {
    const resynth_job_loops *loops;
    const fft_plan *plans[RESYNTH_HOP_SIZES]; ///< By the hop's logarithm
    quad *grid;                               ///< All zeros between jobs
    float *spectrum, *signal;
    gpu_queue *queue;
};

/// A queue for jobs with hops in this range. NULL if memory is short.
resynth_synth *resynth_synth_new(uint32_t shortest_hop, uint32_t longest_hop,
                                 uint32_t max_oscillators, float jobs_per_second);
void resynth_synth_free(resynth_synth *synth);

/// These two need the job's hop.
static inline float *resynth_job_window(resynth_job *job, uint32_t layer)
{
    return (float *)((char *)job + resynth_window_offset(job->shape.hop_frames, layer));
}

static inline resynth_oscillator *resynth_job_oscillators(resynth_job *job)
{
    return (resynth_oscillator *)((char *)job + resynth_oscillators_offset(job->shape.hop_frames));
}

/// Cuts the layers of an otherwise complete job into slices. Layers follow each other without gaps.
gpu_job_size resynth_job_finish(resynth_job *job);

#endif
