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

/// Two microphones differ in their noise, so each channel has a floor of its own.
typedef struct {
    bank_hearing hearing;
    bool step_sounds;
    noise_floor floor;
    first_word first_word;
} channel_floor;

typedef struct {
    bank_reference bands; ///< For the gain computer

    /// Where a threshold of 0 dB lies; 0 while that is not known.
    float powers[BANK_CHANNELS][BANK_BAND_SLOTS];

    bank_timing timing;
    float step_seconds;
    uint32_t channels;
    bank_hearing hearing; ///< Of any channel
    dynamics_mode mode;
    uint32_t band_count;
    running_loudness loudness;
    channel_floor floors[BANK_CHANNELS]; ///< The ducker has one for both
    float most_noise;                    ///< In a side-chain, over all bands
    band_neighbours neighbours;
} reference_tracker;

/// Forgets all audio. A start must follow.
void reference_reset(reference_tracker *self, const bank_timing *timing, uint32_t channels);

/// A relative threshold starts out of reach: a gate is shut, and a compressor does nothing. Only
/// the ducker starts from an ordinary loudness, and a first word opens a gate on the noise floor.
void reference_start(reference_tracker *self, dynamics_mode mode);

/// Takes the inputs of some of a step's audio, as it enters the detectors.
void reference_hear(reference_tracker *self, const tick_audio *audio);

/// Takes the powers of the latest step that has been measured, or NULL if none has. `link` is the
/// gain computer's.
void reference_end_step(reference_tracker *self, const bank_mean_power *measured, float link);

/// Where a threshold of 0 dB lies in the mean of the channels.
static inline float reference_power(const reference_tracker *self, uint32_t band)
{
    return (self->powers[0][band] + self->powers[self->channels - 1][band]) / 2;
}

#endif
