// The dynamics that are in use, and the envelopes that they carry from job to job. All of it is
// real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_DYNAMICS_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_DYNAMICS_H

#include "plugins/bank/dynamics/gain_computer.h"
#include "plugins/bank/job/job.h"

typedef struct {
    dynamics_mode mode; ///< It lags behind the settings while other dynamics fade out
    bank_gain_computer computer;
    bank_reference reference;
    bank_envelopes envelopes;
    bool is_fresh; ///< Started since the last submission, so that job's envelopes are not theirs
} dynamics_state;

/// Takes up these settings, with every envelope at rest.
void dynamics_start(dynamics_state *self, const dynamics_settings *settings);

/// Takes the envelopes from a job's result. A job that was withheld has none, and they move on as
/// they would in silence.
void dynamics_collect(dynamics_state *self, const bank_envelope_loops *loops, const bank_job *job,
                      const bank_result *result);

/// Hands the gain computer and the envelopes to the next job.
void dynamics_submit(dynamics_state *self, bank_job *job);

#endif
