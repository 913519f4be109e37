// Minima-controlled recursive averaging (Cohen and Berdugo, "Noise estimation by minima controlled
// recursive averaging for robust speech enhancement", 2002): a band's power is averaged for as long
// as it and its neighbours look like noise alone. The least power of the last seconds lifts an
// estimate that has been left far behind. After a fade-in or a jump in the noise, the estimate goes
// on from that minimum to where the noise's mean should be.
#include "plugins/bank/dynamics/noise_floor.h"

#include "common/dsp/units.h"
#include "common/util.h"

static const float FIRST_SECONDS = 0.1F;
static const float RECENT_MS = 22;
static const float AVERAGING_MS = 400;
static const float WINDOW_SECONDS = 1.2F; // Speech pauses within one or two of these

// A band's neighbourhood that lies so many deviations over the estimate holds a signal.
static const float SURE_SURPLUS = 3;
static const float MOST_RATIO = 18; // A loud band says no more than this about its neighbours
static const float LEAST_PACE =
    0.04F;                        // Under a signal, the average moves at this part of its pace,
static const float MOST_RISE = 5; // toward no more than so many times itself: 1.7 dB a second

static const float MOST_DIP = 6.25F; // In deviations; a deeper one shows that the estimate is high
static const float USUAL_DIP = 5;    // So far lies the least power under the noise's mean
static const float LEAST_SHARE = 0.5F, SURE_SHARE = 0.7F; // Of the bands, that show a new noise

enum {
    MOST_STEPS = 1 << 20,
    REACH = 2 // Bands
};

void noise_floor_reset(noise_floor *self, uint32_t bands, const float *widths_hz,
                       float step_seconds)
{
    *self = (noise_floor){.bands = bands, .step_seconds = step_seconds};
    for (uint32_t band = 0; band < bands; band++) {
        self->certainty[band] = sqrtf(1 + widths_hz[band] * 2 * RECENT_MS / 1000);
    }
}

/// Before there is an estimate to judge by, all counts as noise.
static void take_first_steps(noise_floor *self, const float *power)
{
    for (uint32_t band = 0; band < self->bands; band++) {
        self->power[band] =
            lerp(self->power[band], power[band] + BANK_NO_POWER, 1 / (float)self->steps);
        self->recent[band] = self->least[0][band] = self->power[band];
    }
}

static void track_least(noise_floor *self, const float *restrict power)
{
    if ((float)++self->window_age * self->step_seconds > WINDOW_SECONDS) {
        self->window_age = 0;
        memcpy(self->least[1], self->least[0], sizeof self->least[1]);
        memcpy(self->least[0], self->recent, sizeof self->recent);
    }
    const float part = one_pole_coefficient(self->step_seconds, RECENT_MS);
    for (size_t band = 0; band < self->bands; band++) {
        self->recent[band] = lerp(self->recent[band], power[band] + BANK_NO_POWER, part);
        self->least[0][band] = MIN(self->least[0][band], self->recent[band]);
    }
}

static float least_power(const noise_floor *self, size_t band)
{
    return MIN(self->least[0][band], self->least[1][band]);
}

/// From 0 to 1. A long phrase leaves the estimate behind in some bands, and a new noise in most.
static float find_new_noise(const noise_floor *self)
{
    float behind = 0;
    for (size_t band = 0; band < self->bands; band++) {
        const float surplus = least_power(self, band) / self->power[band] - 1;
        behind += CLAMP(surplus, 0, 1);
    }
    return CLAMP((behind / (float)self->bands - LEAST_SHARE) / (SURE_SHARE - LEAST_SHARE), 0, 1);
}

static void average(noise_floor *self, const float *restrict power)
{
    const size_t bands = self->bands;
    float padded[BANK_BAND_SLOTS + 2 * REACH] = {0}, *surplus = padded + REACH;
    for (size_t band = 0; band < bands; band++) {
        surplus[band] = MIN(self->recent[band] / self->power[band], MOST_RATIO) - 1;
    }
    const float part = one_pole_coefficient(self->step_seconds, AVERAGING_MS);
    const float dip = USUAL_DIP * find_new_noise(self);
    for (size_t band = 0; band < bands; band++) {
        const float *own = surplus + band;
        const float nearby = (own[-2] + own[2] + 2 * (own[-1] + own[1]) + 3 * own[0]) / 9;
        const float absent = CLAMP(SURE_SURPLUS - nearby * self->certainty[band], LEAST_PACE, 1);
        const float before = self->power[band];
        const float mean =
            lerp(before, MIN(power[band] + BANK_NO_POWER, MOST_RISE * before), part * absent);
        const float least = least_power(self, band);
        const float bias = MIN(least / mean, 1 + dip / self->certainty[band]);
        const float most = self->recent[band] * (1 + MOST_DIP / self->certainty[band]);
        self->power[band] = MIN(MAX(mean, least * bias), most);
    }
}

void noise_floor_update(noise_floor *self, const float *power)
{
    self->steps = MIN(self->steps + 1, MOST_STEPS);
    if ((float)self->steps * self->step_seconds < FIRST_SECONDS) {
        take_first_steps(self, power);
    } else {
        track_least(self, power);
        average(self, power);
    }
}
