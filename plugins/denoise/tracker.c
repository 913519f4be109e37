#include "plugins/denoise/tracker.h"

#include "common/dsp/fast_log.h"
#include "common/dsp/units.h"
#include "plugins/bank/design/bark.h"
#include "plugins/denoise/link.h"
#include "plugins/denoise/ports.h"

// Time constants, in ms: of the suppressor's `clean`, and of the envelope after it.
static const float RENEWAL_MS = 35;
static const float OPENING_MS = 1, CLOSING_MS = 10, SMOOTHING_MS = 1;

static const float THIRD_WIDTH = 0.2308F; // Of a third of an octave, over its centre

void tracker_reset(noise_tracker *self, const bank_timing *timing)
{
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        noise_reset(&self->noise[channel], timing);
    }
    memset(self->noise_power, 0, sizeof self->noise_power);
    memset(self->gains, 0, sizeof self->gains);
    const float tick_seconds = (float)(timing->tick_frames / timing->rate);
    self->computer =
        (bank_gain_computer){.rising = one_pole_coefficient(tick_seconds, OPENING_MS),
                             .falling = one_pole_coefficient(tick_seconds, CLOSING_MS),
                             .smoothing = one_pole_coefficient(tick_seconds, SMOOTHING_MS)};
    self->renewal = one_pole_coefficient(tick_seconds, RENEWAL_MS);
    self->averaging = one_pole_coefficient(tick_seconds, NOISE_AVERAGING_MS);
    for (uint32_t band = 0; band < self->noise->bands; band++) {
        self->shares[band] = (float)bark_width_hz(band) / self->noise->widths_hz[band];
    }
}

bool tracker_has_profile(const noise_tracker *self)
{
    return self->noise[0].profile.bands + self->noise[self->channels - 1].profile.bands > 0;
}

static float power_to_db(float power)
{
    const float db = fast_power_to_db(power + BANK_NO_POWER);
    return CLAMP(db, (float)DENOISE_SILENCE_DB, (float)DENOISE_LOUDEST_DB);
}

/// While the noise is not known, every band is shut. But a channel that was silent while the other
/// learnt has no noise. Returns the noise's whole power.
static float read_noise(noise_tracker *self, uint32_t channel, float floor_share, bank_job *job)
{
    const noise_estimate *noise = &self->noise[channel];
    const bool is_adaptive = self->mode.relative_to == BANK_NOISE_FLOOR;
    float *restrict power = self->noise_power[channel];
    const bool is_known = noise_read(noise, is_adaptive, floor_share, power) ||
                          (!is_adaptive && tracker_has_profile(self));
    noise_read_certainty(noise, is_adaptive, job->suppressor.certainty[channel]);
    const float known = is_known ? 1 : 0;
    for (size_t band = 0; band < BARK_BANDS; band++) {
        job->reference.scale[channel][band] = known / (power[band] + BANK_NO_POWER);
    }
    float sums[4] = {0}; // They needn't wait for each other
    for (size_t band = 0; band < BARK_BANDS; band += COUNT_OF(sums)) {
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            sums[i] += power[band + i] * self->shares[band + i];
        }
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

void tracker_carry(noise_tracker *self, step_record *record, const bank_result *result,
                   bank_job *job)
{
    static const bank_result silence;
    const uint32_t channels = self->channels;
    result = result ? result : &silence;
    for (uint32_t channel = 0; channel < channels; channel++) {
        noise_update(&self->noise[channel], result->mean_power.at[channel],
                     record->is_silent[channel], !self->mode.on);
        memcpy(self->gains[channel], result->envelopes.gain[channel], sizeof self->gains[channel]);
    }
    self->mode = record->mode;
    float noise_power = 0;
    for (uint32_t channel = 0; channel < channels; channel++) {
        noise_power +=
            read_noise(self, channel, record->floor_share[channel], job) / (float)channels;
    }
    record->noise_db = power_to_db(noise_power);
    if (channels > 1) {
        link_channels(self->noise, &job->reference, job->suppressor.link);
    }
    job->computer = self->computer;
    job->suppressor.renewal = self->renewal;
    job->suppressor.averaging = self->averaging;
    job->envelopes = result->envelopes;
}

static void show_band(const noise_tracker *self, uint32_t band, float depth,
                      denoise_display_data *shown)
{
    const uint32_t channels = self->channels;
    float in = 0, out = 0, noise = 0;
    for (uint32_t channel = 0; channel < channels; channel++) {
        const float power = self->noise[channel].recent[band] + BANK_NO_POWER;
        const float gain = 1 - depth * (1 - self->gains[channel][band]);
        in += power;
        out += power * gain * gain;
        noise += self->noise_power[channel][band];
    }
    const float third_hz = THIRD_WIDTH * (float)bark_centre_hz(band);
    const float to_third = third_hz / self->noise->widths_hz[band] / (float)channels;
    shown->levels_db[band] = power_to_db(in * to_third);
    shown->noise_db[band] = power_to_db(noise * to_third);
    shown->gains_db[band] = power_to_db(out / in);
}

void tracker_show(const noise_tracker *self, float depth, denoise_display_data *shown)
{
    const noise_estimate *left = self->noise, *right = &self->noise[self->channels - 1];
    *shown = (denoise_display_data){
        .band_count = (float)left->bands,
        .has_profile = tracker_has_profile(self) ? 1.0F : 0.0F,
        .learnt_seconds = (float)MAX(left->lesson.steps, right->lesson.steps) * left->step_seconds,
    };
    for (uint32_t band = 0; band < left->bands; band++) {
        show_band(self, band, depth, shown);
    }
}

void tracker_restore(noise_tracker *self, const channel_profiles *profiles)
{
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        noise_restore(&self->noise[channel], profile_of(profiles, channel, self->channels));
    }
}

bool tracker_capture(noise_tracker *self, channel_profiles *profiles)
{
    if (!self->noise[0].has_learnt && !self->noise[self->channels - 1].has_learnt) {
        return false;
    }
    profiles->channels = self->channels;
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        profiles->at[channel] = self->noise[channel].profile;
        self->noise[channel].has_learnt = false;
    }
    return true;
}
