// The settings and the state of the dynamics, as the CPU and the kernels both see them.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_FORMAT_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_FORMAT_H

#include "gpu/dialect.h"

#define BANK_NO_POWER 1e-20F // Keeps a logarithm or a quotient finite

enum {
    BANK_CHANNELS = 2,
    BANK_BAND_SLOTS = 240,     ///< Dynamic bands, at the finest resolution
    BANK_SUPPRESSOR_SLOTS = 96 ///< Denoise's bands; they fill whole vectors
};

/// How a band's power becomes its gain; gain_math.h has the formulas.
typedef struct {
    float threshold_db, tilt_db; ///< At band 0, and the rise from band to band
    float side;                  ///< 1 if gain falls above the threshold, -1 if below
    float slope, range_db;       ///< The cut for each dB beyond the threshold, and its limit
    float rising, falling;       ///< The part of the way that the follower goes in a tick
    float smoothing;             ///< The same for the gain, on its way to the follower
    float link;                  ///< 1 if both channels follow the louder, 0 if each its own

    /// The vocoder's formant shift: band b follows the power at b - shift - shift_fraction.
    int32_t shift;
    float shift_fraction;
} bank_gain_computer;

/// Each band's mean power over a step.
typedef struct {
    float at[BANK_CHANNELS][BANK_BAND_SLOTS];
} bank_mean_power;

/// What thresholds are relative to: the gain computer sees a band's power * scale + offset. It
/// changes slowly, so the host works it out between two jobs.
typedef struct {
    float scale[BANK_CHANNELS][BANK_BAND_SLOTS], offset[BANK_BAND_SLOTS];
} bank_reference;

/// In Denoise, this takes the place of the gain computer's curve, and the reference is the noise;
/// suppressor_math.h has the formulas.
typedef struct {
    float link[BANK_SUPPRESSOR_SLOTS]; ///< 1 if the channels follow their mean, 0 if each its own

    /// One over the deviation of `nearby` in noise alone.
    float certainty[BANK_CHANNELS][BANK_SUPPRESSOR_SLOTS];

    float renewal, averaging; ///< The part of the way that `clean` and `nearby` go in a tick
} bank_suppressor;

/// Powers, in multiples of the noise's.
typedef struct {
    float clean[BANK_SUPPRESSOR_SLOTS];  ///< The estimate of the signal's
    float nearby[BANK_SUPPRESSOR_SLOTS]; ///< The mean over the last moments and the neighbours
} bank_suppressor_state;

/// All that one job hands to the next: two one-pole filters in a row for each band's gain.
typedef struct {
    float follower[BANK_CHANNELS][BANK_BAND_SLOTS];
    float gain[BANK_CHANNELS][BANK_BAND_SLOTS];
    float earlier_gain[BANK_CHANNELS][BANK_BAND_SLOTS]; ///< A tick before
    bank_suppressor_state suppressor[BANK_CHANNELS];
} bank_envelopes;

#endif
