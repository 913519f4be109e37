// What the controls ask of the dynamics. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_GAIN_COMPUTER_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_GAIN_COMPUTER_H

#include "plugins/bank/dynamics/format.h"

/// The vocoder's gain in a band where the side-chain is loudest: +6 dB.
#define VOCODER_MOST_GAIN 2.0F

/// Dynamics that differ in these can't glide into each other: one fades out, and the next in.
typedef struct {
    bool on;
    bool vocoding;       ///< The bands stand alone; otherwise they correct the dry signal
    bool ducking;        ///< By a side-chain
    uint8_t resolution;  ///< 0 to 3, for 3 to 24 bands an octave
    uint8_t relative_to; ///< As the port
} dynamics_mode;

typedef struct {
    dynamics_mode mode;
    bank_gain_computer computer;
} dynamics_settings;

/// For envelopes that move on once in `tick_seconds`.
dynamics_settings dynamics_for_equaliser(const float *controls, float tick_seconds);
dynamics_settings dynamics_for_vocoder(const float *controls, float tick_seconds);

static inline bool dynamics_same_mode(dynamics_mode a, dynamics_mode b)
{
    return a.on == b.on && a.vocoding == b.vocoding && a.resolution == b.resolution &&
           a.relative_to == b.relative_to;
}

#endif
