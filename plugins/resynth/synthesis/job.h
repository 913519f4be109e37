// The oscillator job of oscillator_math.h: how to fill one in, and what the CPU needs to do it.
#ifndef WARPFX_PLUGINS_RESYNTH_SYNTHESIS_JOB_H
#define WARPFX_PLUGINS_RESYNTH_SYNTHESIS_JOB_H

#include "common/dsp/fft.h"
#include "gpu/queue.h"
#include "plugins/resynth/stereo_bin.h"
#include "plugins/resynth/synthesis/oscillator_math.h"

enum {
    RESYNTH_GRID_CELLS_PER_HOP = 8, ///< Half as many will do for a narrow window
    RESYNTH_SPLINE_TAPS = 5
};

/// A job's oscillators while they are written. Only the amplitudes are in their place.
typedef struct {
    stereo_bin *amplitudes;
    resynth_accumulator *accumulators;
    resynth_accumulator *detunes; ///< NULL if the job has one unison voice
    uint32_t count;
} resynth_oscillators;

/// The job builder: it takes oscillators layer by layer.
typedef struct {
    resynth_job *job;
    resynth_oscillators oscillators;
} resynth_builder;

/// The CPU's tables and workspace.
typedef struct resynth_synth resynth_synth;

typedef struct {
    void (*run)(resynth_synth *synth, const resynth_job *job, float *frame);
} resynth_job_loops;

SIMD_DECLARE(resynth_job_loops, resynth_job_cpu);

struct resynth_synth {
    const resynth_job_loops *loops;
    fft_plan transform;
    stereo_bin *grid;
    float *signal;
    resynth_accumulator *accumulators, *detunes; ///< For the builder
    uint32_t longest_hop, max_oscillators;
};

/// NULL if memory is short.
resynth_synth *resynth_synth_new(uint32_t longest_hop, uint32_t max_oscillators);
void resynth_synth_free(resynth_synth *synth);

/// A queue for the synth's jobs, to be freed before it. NULL if memory is short.
gpu_queue *resynth_queue_new(resynth_synth *synth, float jobs_per_second, gpu_step_hooks hooks);

/// Starts a job in a queue's input, with no oscillators. Its unison voices must be there.
resynth_builder resynth_builder_for(resynth_synth *synth, resynth_job *job, uint32_t hop_frames,
                                    uint32_t channels);

/// The oscillators since the layer before make this one. Returns its window, which needs filling in
/// unless the layer is empty and the result is NULL.
float *resynth_builder_end_layer(resynth_builder *builder, uint32_t layer);

/// Moves the oscillators so far on, a power of two. The job must have one unison voice.
void resynth_builder_advance(const resynth_builder *builder, uint32_t frames);

/// After the last layer: makes the job ready to submit.
gpu_job_size resynth_builder_finish(const resynth_builder *builder);

#endif
