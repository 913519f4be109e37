#include "plugins/bank/dynamics/dynamics.h"

#include "plugins/bank/dynamics/gain_math.h"

#include <assert.h>

static const bank_mean_power NO_POWER;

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

void dynamics_reset(dynamics_state *self, const bank_timing *timing, uint32_t channels,
                    const dynamics_settings *settings)
{
    reference_reset(&self->reference, timing, channels);
    self->followed_ticks = 0;
    self->mean_power = NO_POWER;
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
    const bool has_run = self->mode.on && !self->is_fresh;
    const bank_mean_power *measured = NULL;
    if (has_run && last->output) {
        const bank_result *result = last->output;
        self->envelopes = result->envelopes;
        measured = &result->mean_power;
    } else if (has_run) {
        loops->follow_silence(last->input, &self->envelopes);
        measured = &NO_POWER;
    }
    reference_end_step(&self->reference, measured, self->computer.link);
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

void dynamics_follow(dynamics_state *self, const bank_envelope_loops *loops, uint32_t bands,
                     const float *const powers[BANK_CHANNELS])
{
    const uint32_t channels = self->reference.channels, ticks = self->reference.timing.ticks;
    loops->follow_tick(&self->computer, &self->reference.bands, channels, bands, powers,
                       &self->envelopes);
    for (uint32_t channel = 0; channel < channels; channel++) {
        for (size_t band = 0; band < bands; band++) {
            self->mean_power.at[channel][band] += powers[channel][band] * (1 / (float)ticks);
        }
    }
    if (++self->followed_ticks == ticks) {
        reference_end_step(&self->reference, &self->mean_power, self->computer.link);
        self->followed_ticks = 0;
        self->mean_power = NO_POWER;
    }
}
