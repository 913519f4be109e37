// The dynamics that are in use, and the envelopes that they carry from job to job. All of it is
// real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_DYNAMICS_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_DYNAMICS_H

#include "plugins/bank/dynamics/reference.h"
#include "plugins/bank/job/job.h"

/// The dynamics that a job is built for. Offline, that runs many steps ahead of the envelopes.
typedef struct {
    dynamics_settings settings;
    bool starts; ///< They are other than those of the job before
} dynamics_plan;

typedef struct {
    dynamics_mode mode; ///< It lags behind the settings while other dynamics fade out
    bank_gain_computer computer;
    reference_tracker reference;
    bank_envelopes envelopes;
    bool is_fresh; ///< Started since the last submission, so that job's envelopes are not theirs

    uint32_t followed_ticks;    ///< Of this step, by dynamics_follow()
    bank_mean_power mean_power; ///< Over them
} dynamics_state;

/// Forgets all audio, and starts with these settings. Every envelope is as after a long silence: a
/// gate is shut.
void dynamics_reset(dynamics_state *self, const bank_timing *timing, uint32_t channels,
                    const dynamics_settings *settings);

/// Takes up the next job's plan.
void dynamics_adopt(dynamics_state *self, const dynamics_plan *plan);

/// Ends a step, and takes the envelopes from the result of the last one, which is NULL at first. A
/// job that was withheld has no result, and they move on as they would in silence.
void dynamics_collect(dynamics_state *self, const bank_envelope_loops *loops, const gpu_step *last);

/// Hands the gain computer and the envelopes to the next job.
void dynamics_submit(dynamics_state *self, bank_job *job);

/// With no job: moves the envelopes on by one tick's powers, which make a step in the end.
void dynamics_follow(dynamics_state *self, const bank_envelope_loops *loops, uint32_t bands,
                     const float *const powers[BANK_CHANNELS]);

/// In whichever channel is turned down more.
static inline float dynamics_least_gain(const dynamics_state *self, uint32_t channels,
                                        uint32_t band)
{
    return MIN(self->envelopes.gain[0][band], self->envelopes.gain[channels - 1][band]);
}

#endif
