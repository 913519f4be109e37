// The oscillator job, written plainly in double precision, and seeded jobs to try it on.
#ifndef WARPFX_TESTS_REFERENCE_RESYNTH_H
#define WARPFX_TESTS_REFERENCE_RESYNTH_H

#include "plugins/resynth/synthesis/job.h"

typedef struct {
    uint32_t hop_frames, voices;
    uint32_t oscillators[RESYNTH_LAYERS];
    float highest_step; ///< In turns a frame; the lowest is its negative
    bool is_narrow; ///< The windows hold in the middle, and leave out the outer quarters of a hop
} reference_resynth_size;

/// Builds the queue's next job, whose windows are raised cosines of different heights.
resynth_builder reference_resynth_random_job(resynth_synth *synth, gpu_queue *queue,
                                             const reference_resynth_size *size, uint64_t seed);

/// Writes 2 * hop samples of the left channel, then those of the right.
void reference_resynth_run(const resynth_builder *builder, double *frame);

#endif
