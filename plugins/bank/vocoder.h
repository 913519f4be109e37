// The vocoder's last stage, at every precision. It brings the vocoded sound to the side-chain's
// level by feed-forward automatic gain control, adds the side-chain's own treble as hardware
// vocoders do for consonants, and mixes in the input. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_VOCODER_H
#define WARPFX_PLUGINS_BANK_VOCODER_H

#include "common/dsp/svf.h"
#include "plugins/bank/tick_audio.h"

enum {
    VOCODER_WET_SHARE,
    VOCODER_WET_GAIN,  ///< Which the vocoded sound already has
    VOCODER_LEVELLING, ///< 1 if the level is the side-chain's alone
    VOCODER_TREBLE,
    VOCODER_GAINS
};

typedef struct {
    float at[VOCODER_GAINS];
} vocoder_gains;

enum {
    VOCODER_HIGH_PASSES = 2
};

/// A signal's power, summed over the channels.
typedef struct {
    float slow, fast;
    float bass[BANK_CHANNELS]; ///< The state of its shelf
} vocoder_power;

typedef struct {
    float slow_coefficient, fast_coefficient, shelf_coefficient;
    vocoder_power voice, vocoded;
    svf_terms high_passes[VOCODER_HIGH_PASSES];
    float states[BANK_CHANNELS][VOCODER_HIGH_PASSES][2];
} vocoder_output;

void vocoder_reset(vocoder_output *self, double rate);

/// The audio's outputs hold the effect alone, and its inputs and `side_chain` are in time with it.
void vocoder_finish(vocoder_output *self, const tick_audio *audio,
                    const float *const side_chain[BANK_CHANNELS],
                    const vocoder_gains knots[BANK_TICK_KNOTS]);

#endif
