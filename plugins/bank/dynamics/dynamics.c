#include "plugins/bank/dynamics/dynamics.h"

#include <assert.h>

void dynamics_start(dynamics_state *self, const dynamics_settings *settings)
{
    self->mode = settings->mode;
    self->computer = settings->computer;
    self->is_fresh = true;
    for (uint32_t band = 0; band < BANK_BAND_SLOTS; band++) {
        self->reference.scale[band] = 1;
    }
    const float gain = settings->mode.vocoding ? 0 : 1;
    for (uint32_t channel = 0; channel < BANK_CHANNELS; channel++) {
        for (uint32_t band = 0; band < BANK_BAND_SLOTS; band++) {
            self->envelopes.follower[channel][band] = self->envelopes.gain[channel][band] =
                self->envelopes.earlier_gain[channel][band] = gain;
        }
    }
}

void dynamics_collect(dynamics_state *self, const bank_envelope_loops *loops, const bank_job *job,
                      const bank_result *result)
{
    if (self->is_fresh || !self->mode.on) {
        return;
    }
    if (result) {
        self->envelopes = result->envelopes;
    } else {
        loops->follow_silence(job, &self->envelopes);
    }
}

void dynamics_submit(dynamics_state *self, bank_job *job)
{
    assert(self->mode.on == (job->bands > 0));
    self->is_fresh = false;
    if (self->mode.on) {
        job->computer = self->computer;
        job->reference = self->reference;
        job->envelopes = self->envelopes;
    }
}
