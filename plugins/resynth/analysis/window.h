// The analysis window: a sum of three cosines, whose weights give a narrow main lobe, and side
// lobes that start at -56 dB and fall by 18 dB an octave.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_WINDOW_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_WINDOW_H

#include <math.h>

#define RESYNTH_WINDOW_0 0.4243F
#define RESYNTH_WINDOW_1 0.5F
#define RESYNTH_WINDOW_2 0.0757F

enum {
    RESYNTH_WINDOW_BINS = 5 ///< Those of a sine at the centre of a bin
};

/// A sine's main lobe reaches this far on either side.
#define RESYNTH_MAIN_LOBE_BINS 3.0F

/// A sine's squared amplitude, over the power of its bins.
#define RESYNTH_POWER_SCALE                                                                        \
    (1 / (RESYNTH_WINDOW_0 * RESYNTH_WINDOW_0 +                                                    \
          (RESYNTH_WINDOW_1 * RESYNTH_WINDOW_1 + RESYNTH_WINDOW_2 * RESYNTH_WINDOW_2) / 2))

/// Where `time` runs from -0.5 to 0.5.
static inline float resynth_window_at(float time)
{
    const double radians = 2 * M_PI * (double)time;
    return RESYNTH_WINDOW_0 + RESYNTH_WINDOW_1 * (float)cos(radians) +
           RESYNTH_WINDOW_2 * (float)cos(2 * radians);
}

#endif
