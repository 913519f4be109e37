// What sounds beside a voice: instruments, a hum, or the echo of an earlier note.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_ACCOMPANIMENT_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_ACCOMPANIMENT_H

#include "common/util.h"
#include "plugins/resynth/analysis/spectrum.h"

enum {
    RESYNTH_MAX_ACCOMPANYING = 32,
    RESYNTH_ACCOMPANIMENT_BINS = 512 ///< Up to 6 kHz at Normal
};

/// What lies lower is a rumble or a hum.
#define RESYNTH_LOWEST_VOICE_HZ 70.0F

typedef struct {
    uint16_t peaks[RESYNTH_MAX_ACCOMPANYING]; ///< From low to high; they move as in a mix
    uint32_t count, bins;
    bool is_loud; ///< The sound is then a mix

    float steadiness[RESYNTH_ACCOMPANIMENT_BINS]; ///< A running mean, which a clean sine takes to 1
    float level;                                  ///< The power of the loudest recent frame
    float power; ///< The most that it has had, until it is forgotten
    float unheard_seconds;
} resynth_accompaniment;

/// From 1 for a frequency at a harmonic, to 0 for one that is too far off to be the voice's.
static inline float resynth_harmonic_fit(float frequency, float fundamental)
{
    const float tolerance = 0.15F; // Of the fundamental
    const float multiple = frequency / fundamental;
    const float off = (multiple - ROUND_FLOAT(multiple)) / tolerance;
    return MAX(1 - off * off, 0);
}

/// Moves on by a hop. `fundamental` is the voice's, or 0 if it has none.
void resynth_follow_accompaniment(resynth_accompaniment *self, const resynth_peaks *peaks,
                                  float fundamental, const resynth_sizes *sizes);

#endif
