// What the windows of the Filter Bank, the vocoder and the splitter show.
#ifndef WARPFX_PLUGINS_BANK_DISPLAY_H
#define WARPFX_PLUGINS_BANK_DISPLAY_H

#include "plugins/bank/scale.h"

enum {
    BANK_RESPONSE_POINTS = 256,
    BANK_SILENCE_DB = -120 ///< No level, gain or response is lower
};

typedef struct {
    /// The input in each third, as on the `level_*` ports. The vocoder shows its side-chain.
    float levels_db[BANK_THIRDS];

    /// The response of the filters as they now are, at bank_response_hz(). The splitter's is flat.
    float response_db[BANK_RESPONSE_POINTS];

    float curve_db[BANK_RESPONSE_POINTS]; ///< The loaded curve alone; all 0 if there is none

    /// What the dynamics do to the first `gain_count` bands, at bank_centre_hz(per_octave, band),
    /// in whichever channel is turned down more. The count is 0 while dynamics are off.
    float gains_db[BANK_MAX_BANDS];
    float gain_count, per_octave;

    /// Where a threshold of 0 dB lies at each third: at 0 for Full scale, and at BANK_SILENCE_DB
    /// while a relative one is not known.
    float reference_db[BANK_THIRDS];

    float resolved_hz; ///< The lowest centre that is fully resolved
    float nyquist_hz;  ///< Nothing above it means anything
} bank_display_data;

/// 15.8 Hz to 24.4 kHz, 24 points an octave. Every eighth point is the centre of a third.
static inline double bank_response_octaves(uint32_t point)
{
    return point / 24.0 - 6;
}

static inline double bank_response_hz(uint32_t point)
{
    return bank_octaves_to_hz(bank_response_octaves(point));
}

#endif
