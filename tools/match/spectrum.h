// A recording's long-term average spectrum by Welch's method (1967), in bands a twelfth of an
// octave apart, and how far each band rises above its own noise floor.
#ifndef WARPFX_TOOLS_MATCH_SPECTRUM_H
#define WARPFX_TOOLS_MATCH_SPECTRUM_H

#include <math.h>
#include <stdbool.h>

enum {
    MATCH_PER_OCTAVE = 12,
    MATCH_BANDS = 10 * MATCH_PER_OCTAVE + 1
};

typedef struct {
    int bands;                 ///< That lie below half the sample rate
    double power[MATCH_BANDS]; ///< The mean over time and channels, whatever the rate

    /// In dB, and less what chance explains. Steady noise has none.
    double over_floor_db[MATCH_BANDS];

    /// How far the power varies, over how far that of steady noise would. A held tone has 0.
    double spread[MATCH_BANDS];
} average_spectrum;

static inline double match_band_hz(double band)
{
    return 20 * exp2(band / MATCH_PER_OCTAVE);
}

/// False, with the cause reported, if the file can't be read, is too short or is silent.
bool spectrum_measure(average_spectrum *self, const char *path);

#endif
