#include "plugins/bank/dynamics/dynamics.h"

#include "plugins/bank/dynamics/gain_math.h"

#include <assert.h>

static void start(dynamics_state *self, const dynamics_settings *settings)
{
    self->mode = settings->mode;
    self->computer = settings->computer;
    self->is_fresh = true;
    reference_start(&self->reference, settings->mode);
    for (int32_t band = 0; band < BANK_BAND_SLOTS; band++) {
        const float gain = self->mode.vocoding ? 0 : bank_target_gain(self->computer, band, 0, 0);
        for (uint32_t channel = 0; channel < BANK_CHANNELS; channel++) {
            self->envelopes.follower[channel][band] = self->envelopes.gain[channel][band] =
                self->envelopes.earlier_gain[channel][band] = gain;
        }
    }
}

void dynamics_reset(dynamics_state *self, const bank_timing *timing,
                    const dynamics_settings *settings)
{
    reference_reset(&self->reference, timing);
    self->followed_ticks = 0;
    memset(self->mean_power, 0, sizeof self->mean_power);
    start(self, settings);
}

void dynamics_adopt(dynamics_state *self, const dynamics_plan *plan)
{
    if (plan->starts) {
        start(self, &plan->settings);
    }
    self->computer = plan->settings.computer;
}

void dynamics_collect(dynamics_state *self, const bank_envelope_loops *loops, const gpu_step *last)
{
    static const float no_power[BANK_BAND_SLOTS];
    if (self->is_fresh || !self->mode.on) {
        reference_end_step(&self->reference, NULL);
    } else if (last->output) {
        const bank_result *result = last->output;
        self->envelopes = result->envelopes;
        reference_end_step(&self->reference, result->mean_power);
    } else {
        loops->follow_silence(last->input, &self->envelopes);
        reference_end_step(&self->reference, no_power);
    }
}

void dynamics_submit(dynamics_state *self, bank_job *job)
{
    assert(self->mode.on == (job->bands > 0));
    self->is_fresh = false;
    if (self->mode.on) {
        job->computer = self->computer;
        job->reference = self->reference.bands;
        job->envelopes = self->envelopes;
    }
}

void dynamics_follow(dynamics_state *self, const bank_envelope_loops *loops, uint32_t channels,
                     uint32_t bands, const float *const powers[BANK_CHANNELS])
{
    loops->follow_tick(&self->computer, &self->reference.bands, channels, bands, powers,
                       &self->envelopes);
    const uint32_t ticks = self->reference.timing.ticks;
    for (size_t band = 0; band < bands; band++) {
        self->mean_power[band] +=
            (powers[0][band] + powers[channels - 1][band]) * (0.5F / (float)ticks);
    }
    if (++self->followed_ticks == ticks) {
        reference_end_step(&self->reference, self->mean_power);
        self->followed_ticks = 0;
        memset(self->mean_power, 0, sizeof self->mean_power);
    }
}
