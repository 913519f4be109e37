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

void reference_reset(reference_tracker *self, const bank_timing *timing)
{
    self->timing = *timing;
    self->step_seconds = (float)(timing->step_frames / timing->rate);
    self->hearing = hearing_start(timing);
    self->step_sounds = false;
}

static bool needs_loudness(const reference_tracker *self)
{
    return self->mode.relative_to == BANK_LOUDNESS || self->mode.relative_to == BANK_ALL_BANDS;
}

void reference_hear(reference_tracker *self, const tick_audio *audio)
{
    for (uint32_t channel = 0; channel < audio->channels; channel++) {
        self->step_sounds =
            self->step_sounds || !all_zero(audio->in[channel], audio->frames * sizeof(float));
    }
    if (needs_loudness(self)) {
        loudness_hear(&self->loudness, audio);
    }
    if (self->mode.relative_to == BANK_NOISE_FLOOR ||
        (self->mode.ducking && needs_loudness(self))) {
        first_word_hear(&self->first_word, audio);
    }
}

static void set_band(reference_tracker *self, size_t band, float power)
{
    self->powers[band] = power;
    self->bands.scale[band] = power > 0 ? 1 / (power + BANK_NO_POWER) : 0;
}

static void set_all_bands(reference_tracker *self, float power)
{
    for (size_t band = 0; band < self->band_count; band++) {
        set_band(self, band, power);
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

static void follow_floor(reference_tracker *self, const float *power)
{
    if (power && hearing_shows_the_floor(&self->hearing)) {
        noise_floor_update(&self->floor, power);
    }
}

/// `sure` is the share of first_word.h.
static void discount_noise(reference_tracker *self, float sure)
{
    const noise_floor *floor = &self->floor;
    const float sum = sum_bands(self, floor->power);
    if (sum == 0) {
        for (size_t band = 0; band < self->band_count; band++) {
            self->bands.offset[band] =
                -NOISE_MARGIN * sure * FIRST_MOST_NOISE * self->bands.scale[band];
        }
        return;
    }
    const float rise = db_to_gain(2 * NOISE_RISE_DB_PER_SECOND * self->step_seconds);
    self->most_noise = MIN(self->most_noise * rise, sum);
    const bool is_early = (float)floor->steps * self->step_seconds < FIRST_SECONDS;
    const float share = sure * MIN(self->most_noise, is_early ? FIRST_MOST_NOISE : sum) / sum;
    for (size_t band = 0; band < self->band_count; band++) {
        self->bands.offset[band] =
            -NOISE_MARGIN * share * floor->power[band] * self->bands.scale[band];
    }
}

void reference_start(reference_tracker *self, dynamics_mode mode)
{
    const bank_timing *timing = &self->timing;
    const uint32_t per_octave = bank_per_octave(mode.resolution);
    self->mode = mode;
    for (size_t band = 0; band < BANK_BAND_SLOTS; band++) {
        self->powers[band] = self->bands.scale[band] = mode.relative_to == BANK_FULL_SCALE ? 1 : 0;
        self->bands.offset[band] = 0;
    }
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
    noise_floor_reset(&self->floor, self->band_count, widths_hz, self->step_seconds);
    first_word_reset(&self->first_word, timing);
    self->most_noise = INFINITY;
    neighbours_reset(&self->neighbours, self->band_count, per_octave, self->step_seconds);
    if (mode.ducking && mode.relative_to == BANK_LOUDNESS) {
        set_all_bands(self, FIRST_LOUDNESS);
        discount_noise(self, 1);
    }
}

static void follow_loudness(reference_tracker *self, const float *power)
{
    loudness_end_step(&self->loudness, !self->step_sounds);
    float level = self->loudness.power;
    if (self->mode.relative_to == BANK_ALL_BANDS) {
        level = power ? sum_bands(self, power) + PAUSE_SHARE * level : 0;
    } else if (self->mode.ducking && level == 0) {
        level = FIRST_LOUDNESS;
    }
    set_all_bands(self, level);
    if (self->mode.ducking) {
        follow_floor(self, power);
        discount_noise(self, first_word_end_step(&self->first_word));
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
        self->powers[band] = ratio > 0 ? self->neighbours.recent[band] / ratio : 0;
    }
}

static void follow_sure_floor(reference_tracker *self, const float *power)
{
    follow_floor(self, power);
    const float share = first_word_end_step(&self->first_word);
    for (uint32_t band = 0; band < self->band_count; band++) {
        set_band(self, band, noise_floor_sure_power(&self->floor, band, share));
    }
}

static void follow_past(reference_tracker *self, const float *power)
{
    const float part = one_pole_coefficient(self->step_seconds, PAST_MS);
    for (size_t band = 0; band < self->band_count; band++) {
        set_band(self, band, lerp(self->powers[band], power[band], part));
    }
}

void reference_end_step(reference_tracker *self, const float *power)
{
    const uint8_t relative_to = self->mode.relative_to;
    hearing_step(&self->hearing, !self->step_sounds);
    if (needs_loudness(self)) {
        follow_loudness(self, power);
    } else if (relative_to == BANK_NOISE_FLOOR) {
        follow_sure_floor(self, power);
    } else if (power && relative_to == BANK_OWN_PAST) {
        follow_past(self, power);
    } else if (power && relative_to != BANK_FULL_SCALE) {
        follow_neighbours(self, power);
    }
    self->step_sounds = false;
}
