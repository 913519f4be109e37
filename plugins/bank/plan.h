// Lays out a job: which probes and filters it runs, and the stretches of the octave trees that
// they read. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_PLAN_H
#define WARPFX_PLUGINS_BANK_PLAN_H

#include "plugins/bank/octaves.h"
#include "plugins/bank/tables.h"

typedef struct {
    const bank_timing *timing;
    uint32_t channels;
    uint32_t now;                  ///< The frame that the trees have reached
    const octave_tree *main, *key; ///< A tree for each channel. Probes listen to the key.

    const bank_layout *sliders;
    bool shaping;               ///< Without it, the sliders' filters are left out
    const bank_layout *dynamic; ///< NULL while dynamics are off
    const probe_set *meters;    ///< NULL while they are off
} plan_request;

/// Fills all of a job but its gains, law and envelopes. The job has a filter for each of the
/// sliders' row sets, and their outputs follow one another, channel after channel.
void plan_job(const plan_request *request, bank_job *job);

/// The most floats of audio that a channel has in the input and in the output of any job.
void plan_largest(const bank_tables *tables, double rate, uint32_t *input, uint32_t *output);

#endif
