#include "plugins/bank/settings.h"

#include "common/dsp/fast_log.h"
#include "common/dsp/units.h"
#include "common/util.h"
#include "plugins/bank/design/bands.h"

// In dB a third. A slider's label is up to 1% off its centre, and a steeper slope would leave the
// gain untrue at one of them. It would also move a stored setting's octaves by over 0.3 dB.
static const float STEEPEST_SLOPE_DB = 2.5F;

static void set_equaliser(bank_glides *glides, const float *controls, double rate)
{
    const uint32_t thirds = bands_in_use(rate, 3);
    for (uint32_t i = 0; i < BANK_THIRDS; i++) {
        glides->sliders[i] = db_to_gain(controls[BANK_FIRST_SLIDER + i]);
        const float slope_db = bank_slider_slope(controls + BANK_FIRST_SLIDER, thirds, i);
        const float quarter_db = CLAMP(slope_db, -STEEPEST_SLOPE_DB, STEEPEST_SLOPE_DB) / 4;
        glides->tilts[i] = glides->sliders[i] * quarter_db / DB_PER_NEPER;
    }
    glides->dry = glides->wet = db_to_gain(controls[BANK_GAIN]);
}

static void set_vocoder(bank_glides *glides, const float *controls)
{
    float *gains = glides->vocoder.at;
    if (controls[BANK_MODE] == VOCODER_MODE_VOCODE) {
        glides->dry = 0;
        glides->wet = db_to_gain(controls[VOCODER_GAIN]);
        gains[VOCODER_LEVELLING] = controls[VOCODER_LEVEL_FROM];
        gains[VOCODER_TREBLE] = controls[VOCODER_UNVOICED] / 100;
    }
    gains[VOCODER_WET_SHARE] = controls[VOCODER_MIX] / 100;
    gains[VOCODER_WET_GAIN] = glides->wet;
}

static void set_splitter(bank_glides *glides, const float *controls)
{
    for (uint32_t octave = 1; octave < BANK_OCTAVES; octave++) {
        glides->merges[octave] = controls[SPLIT_FIRST_MERGE + octave - 1];
    }
}

bank_settings settings_from_controls(bank_kind kind, const bank_timing *timing,
                                     const float *controls)
{
    const float tick_seconds = (float)(timing->tick_frames / timing->rate);
    bank_settings settings = {.glides = {.dry = 1, .wet = 1}};
    for (uint32_t i = 0; i < BANK_SLIDER_SLOTS; i++) {
        settings.glides.sliders[i] = 1;
    }
    if (kind == BANK_EQUALISER) {
        set_equaliser(&settings.glides, controls, timing->rate);
        settings.dynamics = dynamics_for_equaliser(controls, tick_seconds);
    } else if (kind == BANK_VOCODER) {
        set_vocoder(&settings.glides, controls);
        settings.dynamics = dynamics_for_vocoder(controls, tick_seconds);
    } else {
        set_splitter(&settings.glides, controls);
    }
    return settings;
}
