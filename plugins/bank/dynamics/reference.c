#include "plugins/bank/dynamics/reference.h"

#include "common/dsp/units.h"
#include "plugins/bank/design/bands.h"

// The ducker takes so many times a band's noise floor off its power, so that the music stays up
// under a microphone's hiss, also before the first word.
static const float NOISE_MARGIN = 8;

// A long note must not pass for that noise, so its sum can only rise slowly. In the first second,
// a note or a drum that sets in at once is known only by its level.
static const float NOISE_RISE_DB_PER_SECOND = 1;
static const float FIRST_SECONDS = 1, FIRST_MOST_NOISE = 1e-4F;

// Until it has heard a step of sound, the ducker assumes this loudness, so that it is in time for
// the first kick.
static const float FIRST_LOUDNESS = 0.01F;

// All bands count as no less than this share of the loudness, which keeps the pauses still.
static const float PAUSE_SHARE = 0.02F;

// A room's tail falls away under this mean of a band's own power, and a voice mostly does not.
static const float PAST_MS = 120;

static const double DETECTOR_BANDWIDTH = 0.8; // The least, over one over its half length

void reference_reset(reference_tracker *self, const bank_timing *timing, uint32_t channels)
{
    self->timing = *timing;
    self->channels = channels;
    self->step_seconds = (float)(timing->step_frames / timing->rate);
    self->hearing = hearing_start(timing);
    for (channel_floor *own = self->floors; own < self->floors + channels; own++) {
        own->hearing = self->hearing;
        own->step_sounds = false;
    }
}

static bool needs_loudness(const reference_tracker *self)
{
    return self->mode.relative_to == BANK_LOUDNESS || self->mode.relative_to == BANK_ALL_BANDS;
}

void reference_hear(reference_tracker *self, const tick_audio *audio)
{
    for (uint32_t channel = 0; channel < audio->channels; channel++) {
        channel_floor *own = &self->floors[channel];
        const tick_audio alone = tick_audio_channel(audio, channel);
        own->step_sounds = own->step_sounds || !all_zero(alone.in[0], alone.frames * sizeof(float));
        if (self->mode.relative_to == BANK_NOISE_FLOOR) {
            first_word_hear(&own->first_word, &alone);
        }
    }
    if (needs_loudness(self)) {
        loudness_hear(&self->loudness, audio);
    }
    if (needs_loudness(self) && self->mode.ducking) {
        first_word_hear(&self->floors->first_word, audio);
    }
}

static void set_band(reference_tracker *self, size_t channel, size_t band, float power)
{
    self->powers[channel][band] = power;
    self->bands.scale[channel][band] = power > 0 ? 1 / (power + BANK_NO_POWER) : 0;
}

static void set_all_bands(reference_tracker *self, float power)
{
    for (uint32_t channel = 0; channel < BANK_CHANNELS; channel++) {
        for (size_t band = 0; band < BANK_BAND_SLOTS; band++) {
            set_band(self, channel, band, power);
        }
    }
}

static float sum_bands(const reference_tracker *self, const float *power)
{
    float sum = 0;
    for (size_t band = 0; band < self->band_count; band++) {
        sum += power[band];
    }
    return sum;
}

/// Returns the share of first_word.h.
static float follow_floor(channel_floor *own, const bank_hearing *hearing, const float *power)
{
    if (power && hearing_shows_the_floor(hearing)) {
        noise_floor_update(&own->floor, power);
    }
    return first_word_end_step(&own->first_word);
}

/// `sure` is the share of first_word.h.
static void discount_noise(reference_tracker *self, float sure)
{
    const noise_floor *floor = &self->floors->floor;
    const float sum = sum_bands(self, floor->power);
    if (sum == 0) {
        for (size_t band = 0; band < self->band_count; band++) {
            self->bands.offset[band] =
                -NOISE_MARGIN * sure * FIRST_MOST_NOISE * self->bands.scale[0][band];
        }
        return;
    }
    const float rise = db_to_gain(2 * NOISE_RISE_DB_PER_SECOND * self->step_seconds);
    self->most_noise = MIN(self->most_noise * rise, sum);
    const bool is_early = (float)floor->steps * self->step_seconds < FIRST_SECONDS;
    const float share = sure * MIN(self->most_noise, is_early ? FIRST_MOST_NOISE : sum) / sum;
    for (size_t band = 0; band < self->band_count; band++) {
        self->bands.offset[band] =
            -NOISE_MARGIN * share * floor->power[band] * self->bands.scale[0][band];
    }
}

void reference_start(reference_tracker *self, dynamics_mode mode)
{
    const bank_timing *timing = &self->timing;
    const uint32_t per_octave = bank_per_octave(mode.resolution);
    self->mode = mode;
    set_all_bands(self, mode.relative_to == BANK_FULL_SCALE ? 1 : 0);
    memset(self->bands.offset, 0, sizeof self->bands.offset);
    if (mode.relative_to == BANK_FULL_SCALE) {
        return;
    }
    self->band_count = bands_in_use(timing->rate, per_octave);
    const double least_hz =
        timing->half_seconds > 0 ? DETECTOR_BANDWIDTH / timing->half_seconds : 0;
    float widths_hz[BANK_BAND_SLOTS];
    for (uint32_t band = 0; band < self->band_count; band++) {
        widths_hz[band] =
            (float)fmax(bank_centre_hz(per_octave, band) * M_LN2 / per_octave, least_hz);
    }
    loudness_reset(&self->loudness, timing);
    for (channel_floor *own = self->floors; own < self->floors + self->channels; own++) {
        noise_floor_reset(&own->floor, self->band_count, widths_hz, self->step_seconds);
        first_word_reset(&own->first_word, timing);
    }
    self->most_noise = INFINITY;
    neighbours_reset(&self->neighbours, self->band_count, per_octave, self->step_seconds);
    if (mode.ducking && mode.relative_to == BANK_LOUDNESS) {
        set_all_bands(self, FIRST_LOUDNESS);
        discount_noise(self, 1);
    }
}

static void follow_loudness(reference_tracker *self, const float *power)
{
    loudness_end_step(&self->loudness, self->hearing.run_steps == 0);
    float level = self->loudness.power;
    if (self->mode.relative_to == BANK_ALL_BANDS) {
        level = power ? sum_bands(self, power) + PAUSE_SHARE * level : 0;
    } else if (self->mode.ducking && level == 0) {
        level = FIRST_LOUDNESS;
    }
    set_all_bands(self, level);
    if (self->mode.ducking) {
        discount_noise(self, follow_floor(self->floors, &self->hearing, power));
    }
}

/// A band's own power would be a step ahead of its neighbours', and stand out at every onset. So
/// the gain computer gets the whole ratio as the offset.
static void follow_neighbours(reference_tracker *self, const float *power)
{
    if (self->mode.relative_to == BANK_NEIGHBOURS) {
        neighbours_compare(&self->neighbours, power, self->bands.offset);
    } else if (hearing_has_begun(&self->hearing)) {
        neighbours_compare_over_time(&self->neighbours, power, self->bands.offset);
    }
    for (size_t band = 0; band < self->band_count; band++) {
        const float ratio = self->bands.offset[band];
        self->powers[0][band] = self->powers[1][band] =
            ratio > 0 ? self->neighbours.recent[band] / ratio : 0;
    }
}

static void follow_sure_floors(reference_tracker *self, const bank_mean_power *measured)
{
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        channel_floor *own = &self->floors[channel];
        const float share =
            follow_floor(own, &own->hearing, measured ? measured->at[channel] : NULL);
        for (size_t band = 0; band < self->band_count; band++) {
            set_band(self, channel, band, noise_floor_sure_power(&own->floor, band, share));
        }
    }
}

/// Unlinked, a quiet channel must not be held to the past of a loud one.
static void follow_past(reference_tracker *self, const bank_mean_power *measured, const float *mean,
                        float link)
{
    const float part = one_pole_coefficient(self->step_seconds, PAST_MS);
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        float *past = self->powers[channel];
        for (size_t band = 0; band < self->band_count; band++) {
            const float power = lerp(measured->at[channel][band], mean[band], link);
            set_band(self, channel, band, lerp(past[band], power, part));
        }
    }
}

static void step_hearing(reference_tracker *self)
{
    bool sounds = false;
    for (channel_floor *own = self->floors; own < self->floors + self->channels; own++) {
        hearing_step(&own->hearing, !own->step_sounds);
        sounds |= own->step_sounds;
        own->step_sounds = false;
    }
    hearing_step(&self->hearing, !sounds);
}

/// For the references that take the channels together.
static void follow_mean(reference_tracker *self, const bank_mean_power *measured, float link)
{
    float mean[BANK_BAND_SLOTS] = {0};
    for (size_t band = 0; band < self->band_count; band++) {
        mean[band] = (measured->at[0][band] + measured->at[self->channels - 1][band]) / 2;
    }
    if (needs_loudness(self)) {
        follow_loudness(self, mean);
    } else if (self->mode.relative_to == BANK_OWN_PAST) {
        follow_past(self, measured, mean, link);
    } else {
        follow_neighbours(self, mean);
    }
}

void reference_end_step(reference_tracker *self, const bank_mean_power *measured, float link)
{
    step_hearing(self);
    if (self->mode.relative_to == BANK_NOISE_FLOOR) {
        follow_sure_floors(self, measured);
    } else if (measured && self->mode.relative_to != BANK_FULL_SCALE) {
        follow_mean(self, measured, link);
    } else if (needs_loudness(self)) {
        follow_loudness(self, NULL);
    }
}
