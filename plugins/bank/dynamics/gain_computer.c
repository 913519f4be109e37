#include "plugins/bank/dynamics/gain_computer.h"

#include "common/dsp/units.h"
#include "plugins/bank/ports.h"

// Keeps a fast attack from spreading over the neighbouring bands.
static const float SMOOTHING_MS = 1.3F;

// With a carrier of pink noise at this level, the vocoder's output is as loud as its side-chain.
static const float CARRIER_DB = -6;
static const float VOCODER_RANGE_DB = 140; // Deep enough to be silence

/// Sets the threshold at 1 kHz, and its slope.
static void set_threshold(bank_gain_computer *computer, const float *controls, float db,
                          float db_per_octave)
{
    const uint32_t per_octave = (uint32_t)controls[BANK_RESOLUTION];
    computer->threshold_db = db + db_per_octave * (float)bank_centre_octaves(per_octave, 0);
    computer->tilt_db = db_per_octave / (float)per_octave;
}

static bank_gain_computer computer_for(const float *controls, float tick_seconds, bool gate)
{
    const float attack = one_pole_coefficient(tick_seconds, controls[BANK_ATTACK]);
    const float release = one_pole_coefficient(tick_seconds, controls[BANK_RELEASE]);
    bank_gain_computer computer = {
        .side = gate ? -1.0F : 1.0F,
        .slope = gate ? controls[BANK_RATIO] - 1 : 1 - 1 / controls[BANK_RATIO],
        .range_db = controls[BANK_RANGE],
        .rising = gate ? attack : release,
        .falling = gate ? release : attack,
        .smoothing = one_pole_coefficient(tick_seconds, SMOOTHING_MS),
        .link = controls[BANK_LINK] / 100,
    };
    set_threshold(&computer, controls, controls[BANK_THRESHOLD], controls[BANK_TILT]);
    return computer;
}

/// A gate of ratio 2 makes each band's gain proportional to the side-chain's amplitude in it.
static void make_vocoding(bank_gain_computer *computer, const float *controls)
{
    const float bands = (float)bank_band_count((uint32_t)controls[BANK_RESOLUTION]);
    const float carrier_band_db = CARRIER_DB - 10 * log10f(bands);
    set_threshold(computer, controls, carrier_band_db + 20 * log10f(VOCODER_MOST_GAIN),
                  -controls[BANK_TILT]);
    computer->slope = 1;
    computer->range_db = VOCODER_RANGE_DB;
}

static uint8_t resolution_of(const float *controls)
{
    return (uint8_t)port_nearest_choice(&bank_controls[BANK_RESOLUTION], controls[BANK_RESOLUTION]);
}

dynamics_settings dynamics_for_equaliser(const float *controls, float tick_seconds)
{
    const bool on = controls[BANK_MODE] != BANK_DYNAMICS_OFF;
    return (dynamics_settings){
        .mode = {.on = on,
                 .resolution = on ? resolution_of(controls) : 0,
                 .relative_to = on ? (uint8_t)controls[BANK_RELATIVE_TO] : 0},
        .computer = computer_for(controls, tick_seconds, controls[BANK_MODE] == BANK_DYNAMICS_GATE),
    };
}

dynamics_settings dynamics_for_vocoder(const float *controls, float tick_seconds)
{
    const bool vocoding = controls[BANK_MODE] == VOCODER_MODE_VOCODE;
    dynamics_settings settings = {
        .mode = {.on = true,
                 .vocoding = vocoding,
                 .ducking = !vocoding,
                 .resolution = resolution_of(controls),
                 .relative_to = vocoding ? 0 : (uint8_t)controls[VOCODER_RELATIVE_TO]},
        .computer = computer_for(controls, tick_seconds, vocoding),
    };
    if (vocoding) {
        make_vocoding(&settings.computer, controls);
    }
    const float shift = controls[VOCODER_FORMANT] * controls[BANK_RESOLUTION] / 12;
    settings.computer.shift = (int32_t)floorf(shift);
    settings.computer.shift_fraction = shift - floorf(shift);
    return settings;
}
