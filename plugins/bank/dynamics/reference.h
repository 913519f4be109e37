// What the threshold is relative to. It changes slowly, so the host's thread works it out once a
// step, from the input and from the bands' mean powers. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_REFERENCE_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_REFERENCE_H

#include "plugins/bank/dynamics/first_word.h"
#include "plugins/bank/dynamics/gain_computer.h"
#include "plugins/bank/dynamics/hearing.h"
#include "plugins/bank/dynamics/loudness.h"
#include "plugins/bank/dynamics/neighbours.h"
#include "plugins/bank/dynamics/noise_floor.h"

typedef struct {
    bank_reference bands;          ///< For the gain computer
    float powers[BANK_BAND_SLOTS]; ///< Where a threshold of 0 dB lies; 0 while that is not known

    bank_timing timing;
    float step_seconds;
    bank_hearing hearing;
    bool step_sounds;
    dynamics_mode mode;
    uint32_t band_count;
    running_loudness loudness;
    noise_floor floor;
    first_word first_word;
    float most_noise; ///< In a side-chain, over all bands
    band_neighbours neighbours;
} reference_tracker;

/// Forgets all audio. A start must follow.
void reference_reset(reference_tracker *self, const bank_timing *timing);

/// A relative threshold starts out of reach: a gate is shut, and a compressor does nothing. Only
/// the ducker starts from an ordinary loudness, and a first word opens a gate on the noise floor.
void reference_start(reference_tracker *self, dynamics_mode mode);

/// Takes the inputs of some of a step's audio, as it enters the detectors.
void reference_hear(reference_tracker *self, const tick_audio *audio);

/// Takes each band's mean power over the latest step that has been measured, or NULL if none has.
void reference_end_step(reference_tracker *self, const float *power);

#endif
