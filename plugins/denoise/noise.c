#include "plugins/denoise/noise.h"

#include "common/dsp/units.h"
#include "plugins/bank/design/bark.h"

static const float NEIGHBOURHOOD_WIDTHS = 4.76F; // The bandwidth that `nearby` averages over

// Rain, crickets and traffic vary more than steady noise does. A lesson's variance beyond so many
// times the steady one is their flutter. It comes in bursts, so it counts several times over.
static const float CHANCE_VARIANCE = 1.6F;
static const float FLUTTER_WEIGHT = 3.5F;

static const float RECENT_MS = 50;
static const float DRIFT_MS = 140;
static const float MOST_DRIFT = 4; // 6 dB

// A band votes on the drift until it is this many times the noise, less and less over the last 1.
// That leaves out the noise's own peaks too, which the bias makes up for.
static const float MOST_VOTING_RATIO = 2.5F;
static const float VOTING_BIAS = 1.03F;
static const float LEAST_TURNOUT = 0.4F, FULL_TURNOUT = 0.65F;

static void set_profile(noise_estimate *self, const noise_profile *profile)
{
    self->profile = *profile;
    self->drift = 1;
    memset(self->learnt, 0, sizeof self->learnt);
    if (profile->bands > 0) {
        profile_read(profile, self->bands, self->widths_hz, self->learnt);
    }
}

void noise_restore(noise_estimate *self, const noise_profile *profile)
{
    set_profile(self, profile);
    self->has_learnt = false;
    lesson_start(&self->lesson, self->step_seconds);
}

/// A mean of noise over a time T and a bandwidth B has a variance of 1 / (B T).
static float steady_variance(const noise_estimate *self, uint32_t band)
{
    const float outer_neighbours = (float)MIN(band, self->bands - 1 - band);
    const float widths = MIN(outer_neighbours + 2, NEIGHBOURHOOD_WIDTHS);
    const float nearby_hz = hypotf(self->widths_hz[band], widths * (float)bark_width_hz(band));
    return 1000 / (nearby_hz * 2 * NOISE_AVERAGING_MS);
}

static float lesson_power(const noise_estimate *self, size_t band)
{
    return self->lesson.power[band] + BANK_NO_POWER;
}

static void end_lesson(noise_estimate *self)
{
    if (lesson_is_enough(&self->lesson)) {
        noise_profile profile = {.bands = self->bands};
        lesson_find_variance(&self->lesson, self->bands, profile.flutter);
        for (uint32_t band = 0; band < self->bands; band++) {
            const float chance = CHANCE_VARIANCE * self->steady_variance[band];
            profile.flutter[band] = fmaxf(profile.flutter[band] - chance, 0);
            profile.widths_hz[band] = self->widths_hz[band];
            profile.density[band] = lesson_power(self, band) / self->widths_hz[band];
        }
        set_profile(self, &profile);
        self->has_learnt = true;
    }
    lesson_start(&self->lesson, self->step_seconds);
}

void noise_reset(noise_estimate *self, const bank_timing *timing)
{
    end_lesson(self); // Many hosts reset a plugin when they stop, or between two files
    self->bands = bark_bands_in_use(timing->rate);
    self->step_seconds = (float)(timing->step_frames / timing->rate);
    for (uint32_t band = 0; band < self->bands; band++) {
        self->widths_hz[band] = (float)bark_detector_hz(timing, band);
        self->steady_variance[band] = steady_variance(self, band);
        self->recent[band] = 0;
    }
    self->hearing = hearing_start(timing);
    const noise_profile kept = self->profile;
    set_profile(self, &kept);
    noise_floor_reset(&self->floor, self->bands, self->widths_hz, self->step_seconds);
    lesson_start(&self->lesson, self->step_seconds);
}

static float drifted_power(const noise_estimate *self, size_t band)
{
    return self->learnt[band] * self->drift + BANK_NO_POWER;
}

/// The bands that look like noise alone vote on its level. The more of them, the faster it moves.
static void follow_drift(noise_estimate *self)
{
    float votes = 0, surplus = 0;
    for (size_t band = 0; band < self->bands; band++) {
        const float ratio = MIN(self->recent[band] / drifted_power(self, band), MOST_VOTING_RATIO);
        const float vote = MIN(MOST_VOTING_RATIO - ratio, 1);
        votes += vote;
        surplus += vote * (ratio * VOTING_BIAS - 1);
    }
    const float turnout = votes / (float)self->bands;
    const float quorum = CLAMP((turnout - LEAST_TURNOUT) / (FULL_TURNOUT - LEAST_TURNOUT), 0, 1);
    const float part = one_pole_coefficient(self->step_seconds, DRIFT_MS);
    const float drift = self->drift * (1 + part * quorum * surplus / (votes + 1));
    self->drift = CLAMP(drift, 1 / MOST_DRIFT, MOST_DRIFT);
}

void noise_update(noise_estimate *self, const float *power, bool is_silent, bool is_learning)
{
    hearing_step(&self->hearing, is_silent);
    const bool is_clear = hearing_is_clear_of_silence(&self->hearing);
    const float part = is_clear ? one_pole_coefficient(self->step_seconds, RECENT_MS) : 1;
    for (size_t band = 0; band < self->bands; band++) {
        self->recent[band] = lerp(self->recent[band], power[band], part);
    }
    if (hearing_shows_the_floor(&self->hearing)) { // Also in Learnt, so that Adaptive is ready
        noise_floor_update(&self->floor, power);
    }
    if (is_learning && is_clear) {
        lesson_hear(&self->lesson, power);
    } else if (!is_learning && self->lesson.steps > 0) {
        end_lesson(self);
    } else if (is_clear && self->profile.bands > 0) {
        follow_drift(self);
    }
}

/// A hum may stay while the rest falls, so no band is taken down past its own noise floor.
static float present_power(const noise_estimate *self, size_t band)
{
    return MAX(drifted_power(self, band), MIN(self->learnt[band], self->floor.power[band]));
}

bool noise_read(const noise_estimate *self, bool is_adaptive, float floor_share,
                float *restrict power)
{
    const size_t bands = self->bands;
    if (lesson_is_enough(&self->lesson)) {
        for (size_t band = 0; band < bands; band++) {
            power[band] = lesson_power(self, band);
        }
        return true;
    }
    if (is_adaptive) {
        for (uint32_t band = 0; band < bands; band++) {
            power[band] = noise_floor_sure_power(&self->floor, band, floor_share);
        }
        return power[0] > 0;
    }
    for (size_t band = 0; band < bands; band++) {
        power[band] = present_power(self, band);
    }
    return self->profile.bands > 0;
}

void noise_read_certainty(const noise_estimate *self, bool is_adaptive, float *restrict certainty)
{
    const float weight = is_adaptive ? 0 : FLUTTER_WEIGHT;
    for (size_t band = 0; band < self->bands; band++) {
        certainty[band] =
            1 / sqrtf(self->steady_variance[band] + weight * self->profile.flutter[band]);
    }
}
