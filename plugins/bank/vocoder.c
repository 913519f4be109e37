#include "plugins/bank/vocoder.h"

#include "common/dsp/units.h"
#include "plugins/bank/job/weight_math.h"

#include <string.h>

// The gain is the ratio of two slow levels, so syllables keep their shape. A carrier that sets in
// under a voice would come out far too loud until its slow level has risen, so the fast levels
// limit the output to HEADROOM times the voice's power.
static const float SLOW_MS = 300;
static const float FAST_MS = 4;
static const float HEADROOM = 3;
static const float LIMITING_LOSS = 1 + 1 / (2 * HEADROOM); // Where all levels are steady
static const float LEAST_RATIO = 1e-7F; // Of the powers: no more than 70 dB of gain
static const float NO_POWER = 1e-24F;

// The levels are taken through a part of BS.1770's shelf, so a bright carrier comes out neither
// much louder than the voice nor much weaker in power.
static const float SHELF_MS = 0.1F, SHELF_BOOST = 0.16F;

// Hiss lies above this, and vowels below. The two sections make a Butterworth high-pass.
static const double UNVOICED_HZ = 3000;
static const float DAMPINGS[VOCODER_HIGH_PASSES] = {1.8477591F, 0.7653669F};

void vocoder_reset(vocoder_output *self, double rate)
{
    *self = (vocoder_output){
        .slow_coefficient = one_pole_coefficient((float)(1 / rate), SLOW_MS),
        .fast_coefficient = one_pole_coefficient((float)(1 / rate), FAST_MS),
        .shelf_coefficient = one_pole_coefficient((float)(1 / rate), SHELF_MS),
    };
    for (size_t i = 0; i < VOCODER_HIGH_PASSES; i++) {
        const svf_section section = {(float)svf_warp(UNVOICED_HZ, rate), DAMPINGS[i], .high = 1};
        self->high_passes[i] = svf_terms_of(section);
    }
}

static float weighted_power(const vocoder_output *self, float *bass, float sample)
{
    *bass = lerp(*bass, sample, self->shelf_coefficient);
    const float weighted = sample + SHELF_BOOST * (sample - *bass);
    return weighted * weighted;
}

static void follow(const vocoder_output *self, vocoder_power *power, float now)
{
    power->slow = lerp(power->slow, now, self->slow_coefficient);
    power->fast = lerp(power->fast, now, self->fast_coefficient);
}

/// Takes one frame's powers. The levels wait through digital silence, which the engine may skip.
static float levelling_gain(vocoder_output *self, float voice, float vocoded)
{
    if (voice + vocoded > 0) {
        follow(self, &self->voice, voice);
        follow(self, &self->vocoded, vocoded);
    }
    const float slow = self->voice.slow + NO_POWER;
    const float ratio =
        self->vocoded.slow / slow + self->vocoded.fast / (HEADROOM * (slow + self->voice.fast));
    return sqrtf(LIMITING_LOSS / (ratio + LEAST_RATIO));
}

static vocoder_gains gains_at(const vocoder_gains *knots, float part)
{
    vocoder_gains gains;
    for (size_t i = 0; i < VOCODER_GAINS; i++) {
        gains.at[i] = bank_spline(knots[0].at[i], knots[1].at[i], knots[2].at[i], part);
    }
    return gains;
}

static bool is_idle(const vocoder_gains *knots)
{
    bool idle = true;
    for (size_t k = 0; k < BANK_TICK_KNOTS; k++) {
        idle = idle && knots[k].at[VOCODER_WET_SHARE] == 1 && knots[k].at[VOCODER_LEVELLING] == 0 &&
               knots[k].at[VOCODER_TREBLE] == 0;
    }
    return idle;
}

void vocoder_finish(vocoder_output *self, const tick_audio *audio,
                    const float *const side_chain[BANK_CHANNELS],
                    const vocoder_gains knots[BANK_TICK_KNOTS])
{
    if (is_idle(knots)) {
        self->voice = self->vocoded = (vocoder_power){0};
        memset(self->states, 0, sizeof self->states);
        return;
    }
    vocoder_output own = *self; // No store to the audio can change it, so it stays in registers
    const vocoder_gains ends[] = {knots[0], knots[1], knots[2]};
    const float per_frame = 1 / (float)audio->tick_frames;
    for (uint32_t i = 0; i < audio->frames; i++) {
        const vocoder_gains gains = gains_at(ends, (float)(audio->into_tick + i) * per_frame);
        const float mix = gains.at[VOCODER_WET_SHARE], gain = gains.at[VOCODER_WET_GAIN];
        float voice = 0, vocoded = 0;
        for (size_t channel = 0; channel < BANK_CHANNELS; channel++) {
            voice += weighted_power(&own, &own.voice.bass[channel], side_chain[channel][i]);
            vocoded += weighted_power(&own, &own.vocoded.bass[channel], audio->out[channel][i]);
        }
        const float level = lerp(1, levelling_gain(&own, gain * gain * voice, vocoded),
                                 gains.at[VOCODER_LEVELLING]);
        for (size_t channel = 0; channel < BANK_CHANNELS; channel++) {
            float treble = side_chain[channel][i];
            for (size_t n = 0; n < VOCODER_HIGH_PASSES; n++) {
                treble = svf_run(&own.high_passes[n], own.states[channel][n], treble);
            }
            const float wet =
                level * audio->out[channel][i] + gains.at[VOCODER_TREBLE] * gain * treble;
            audio->out[channel][i] = (1 - mix) * audio->in[channel][i] + mix * wet;
        }
    }
    *self = own;
}
