// What the window of Denoise shows.
#ifndef WARPFX_PLUGINS_DENOISE_DISPLAY_H
#define WARPFX_PLUGINS_DENOISE_DISPLAY_H

#include "plugins/bank/scale.h"

/// The first `band_count` bands lie at bark_centre_hz(band). Levels are those that a third of an
/// octave would read, as on the Filter Bank's meters, and no lower than DENOISE_SILENCE_DB.
typedef struct {
    float levels_db[BARK_BANDS]; ///< The input
    float noise_db[BARK_BANDS];  ///< The noise that is being removed, or learnt
    float gains_db[BARK_BANDS];  ///< From 0 down to minus the reduction
    float band_count;
    float has_profile;    ///< 1 or 0. Without one, Learnt passes the audio unchanged.
    float ignores_learn;  ///< 1 or 0. Learn has been on since the profile was restored.
    float learnt_seconds; ///< Of noise, since Learn went on; 0 while it is off
} denoise_display_data;

#endif
