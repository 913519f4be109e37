// The oscillator job, written plainly in double precision, and seeded jobs to try it on.
#ifndef WARPFX_TESTS_REFERENCE_RESYNTH_H
#define WARPFX_TESTS_REFERENCE_RESYNTH_H

#include "plugins/resynth/job.h"

typedef struct {
    uint32_t hop_frames, voices;
    uint32_t oscillators[RESYNTH_LAYERS];
    double highest_step; ///< In turns a frame; the lowest is its negative
} reference_resynth_size;

/// Fills in a whole job, whose windows are raised cosines of different heights.
gpu_job_size reference_resynth_random_job(resynth_job *job, const reference_resynth_size *size,
                                          uint64_t seed);

/// Writes 2 * hop frames of left and right.
void reference_resynth_run(resynth_job *job, double *frame);

#endif
