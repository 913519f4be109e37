// A noise floor begins as whatever is heard first. If that is a word, the floor is far too high
// until the voice has paused, and a gate on it would take the word away. This tells such a start
// from one with noise, at any level. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_FIRST_WORD_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_FIRST_WORD_H

#include "common/dsp/svf.h"
#include "plugins/bank/design/timing.h"
#include "plugins/bank/tick_audio.h"

enum {
    FIRST_WORD_LAGS = 256, ///< They span three periods of the lowest pitch
    FIRST_WORD_SECTIONS = 3
};

typedef struct {
    svf_terms sections[FIRST_WORD_SECTIONS];
    float states[FIRST_WORD_SECTIONS][2];
    uint32_t decimation;  ///< The frames in a sample of the vowels' band
    uint32_t frames_left; ///< Until the next one
    float sample_rate, step_seconds;

    uint32_t samples;                                          ///< Since the first sound
    float past[FIRST_WORD_LAGS];                               ///< The newest first
    float products[FIRST_WORD_LAGS], squares[FIRST_WORD_LAGS]; ///< Running sums, for each lag
    float sibilant_power;                                      ///< The same, in their band

    uint32_t early_steps; ///< By which the word was heard before the detectors get to it
    float doubt;          ///< In the floor, from 0 to 1
} first_word;

void first_word_reset(first_word *self, const bank_timing *timing);

/// Takes the inputs of some of a step's audio, as early as they are known.
void first_word_hear(first_word *self, const tick_audio *audio);

/// Returns the share of the floor's power that is surely noise; all of it, after a start with
/// noise.
float first_word_end_step(first_word *self);

#endif
