// The K-weighted power of ITU-R BS.1770, as a running mean. As there, a relative gate leaves out
// what lies far under the mean. Here it lets that in again if it rises and falls: room tone is
// steady, and a second, quieter speaker is not. No level is absolute.
#include "plugins/bank/dynamics/loudness.h"

#include "common/dsp/fast_log.h"
#include "common/dsp/units.h"
#include "common/util.h"

static const double SHELF_HZ = 1500, HIGH_PASS_HZ = 38;
static const float SHELF_DB = 4, WEIGHT_AT_1_KHZ_DB = 0.691F;

static const float MOMENT_MS = 50;
static const float MEAN_SECONDS = 2;

// A moment counts in full from this far under the mean, or this far over the dip.
static const float GATE_DB = -10, LIVELY_DB = 13;
static const float GATE_SLOPE_DB = 5; // Lower by this, it counts no more than
static const float LEAST_WEIGHT = 0.02F;
static const float DIP_RISE_DB_PER_SECOND = 10;

// A moment that is so many times the mean shows that all before it was a pause.
static const float START_RATIO = 16;

void loudness_reset(running_loudness *self, const bank_timing *timing)
{
    const float shelf = (float)svf_warp(SHELF_HZ, timing->rate);
    const float high_pass = (float)svf_warp(HIGH_PASS_HZ, timing->rate);
    *self = (running_loudness){
        .weighting = {svf_terms_of(svf_high_shelf(shelf, (float)M_SQRT2, db_to_gain(SHELF_DB / 2))),
                      svf_terms_of((svf_section){high_pass, 2, .high = 1})},
        .step_seconds = (float)(timing->step_frames / timing->rate),
        .square_share = 2 * db_to_gain(-2 * WEIGHT_AT_1_KHZ_DB) / (float)timing->step_frames,
        .dip = INFINITY,
    };
}

void loudness_hear(running_loudness *self, const tick_audio *audio)
{
    running_loudness own = *self; // It stays in registers
    const float *const in[] = {audio->in[0], audio->in[audio->channels - 1]};
    for (uint32_t i = 0; i < audio->frames; i++) {
        float squares = 0;
        for (size_t channel = 0; channel < BANK_CHANNELS; channel++) {
            float x = in[channel][i];
            for (size_t n = 0; n < LOUDNESS_SECTIONS; n++) {
                x = svf_run(&own.weighting[n], own.states[channel][n], x);
            }
            squares += x * x;
        }
        own.step_power += squares * (own.square_share / BANK_CHANNELS);
    }
    *self = own;
}

static float moment_weight(const running_loudness *self)
{
    const float moment_db = fast_power_to_db(self->moment);
    const float near_db = moment_db - fast_power_to_db(self->power + BANK_NO_POWER) - GATE_DB;
    const float lively_db = moment_db - fast_power_to_db(self->dip) - LIVELY_DB;
    return CLAMP(1 + MAX(near_db, lively_db) / GATE_SLOPE_DB, LEAST_WEIGHT, 1);
}

void loudness_end_step(running_loudness *self, bool is_silent)
{
    const float power = self->step_power + BANK_NO_POWER;
    self->step_power = 0;
    if (is_silent) {
        return;
    }
    self->moment = lerp(self->moment, power, one_pole_coefficient(self->step_seconds, MOMENT_MS));
    const float rise = db_to_gain(2 * DIP_RISE_DB_PER_SECOND * self->step_seconds);
    self->dip = MIN(self->dip * rise, self->moment);

    const float added = moment_weight(self) * self->step_seconds;
    const float kept = MIN(START_RATIO * self->power / self->moment, 1);
    self->seconds = MIN(self->seconds * kept + added, MEAN_SECONDS);
    self->power = lerp(self->power, self->moment, added / self->seconds);
}
