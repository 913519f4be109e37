// The running loudness of a programme, which holds through its pauses. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_LOUDNESS_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_LOUDNESS_H

#include "common/dsp/svf.h"
#include "plugins/bank/design/timing.h"
#include "plugins/bank/tick_audio.h"

enum {
    LOUDNESS_SECTIONS = 2
};

/// Powers are on the bands' scale, where a full-scale sine at 1 kHz has 1.
typedef struct {
    svf_terms weighting[LOUDNESS_SECTIONS];
    float states[BANK_CHANNELS][LOUDNESS_SECTIONS][2];
    float step_seconds, square_share;
    float step_power; ///< So far
    float moment;     ///< The power of the last moments
    float dip;        ///< The least that that has lately been
    float seconds;    ///< How much of the programme the mean stands for
    float power;      ///< The mean; 0 until there has been a sound
} running_loudness;

void loudness_reset(running_loudness *self, const bank_timing *timing);

/// Takes the inputs of some of a step's audio.
void loudness_hear(running_loudness *self, const tick_audio *audio);

void loudness_end_step(running_loudness *self, bool is_silent);

#endif
