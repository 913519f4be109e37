// The settings and the state of the dynamics, as the CPU and the kernels both see them.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_FORMAT_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_FORMAT_H

#include "gpu/dialect.h"

enum {
    BANK_CHANNELS = 2,
    BANK_BAND_SLOTS = 240 ///< Dynamic bands, at the finest resolution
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

/// All that one job hands to the next: two one-pole filters in a row for each band's gain.
typedef struct {
    float follower[BANK_CHANNELS][BANK_BAND_SLOTS];
    float gain[BANK_CHANNELS][BANK_BAND_SLOTS];
    float earlier_gain[BANK_CHANNELS][BANK_BAND_SLOTS]; ///< A tick before
} bank_envelopes;

#endif
