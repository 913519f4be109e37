// The sharp resonances of a voice or an instrument, which mostly peak between two harmonics.
#ifndef WARPFX_PLUGINS_RESYNTH_RESONANCES_H
#define WARPFX_PLUGINS_RESYNTH_RESONANCES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    RESYNTH_MAX_RESONANCES = 6 ///< A voice has five under 5 kHz, and the nose adds one
};

/// A place where the envelope is known. Levels are log2 of an amplitude.
typedef struct {
    float bin, level;
    bool is_harmonic;
} resynth_envelope_point;

/// At a bin b, it divides the power by (b^2 - centre_squared)^2 + damping.
typedef struct {
    double centre_squared, damping;
    uint32_t first_point; ///< Of the three that it is fitted to
} resynth_resonance;

/// Resonances in series. All zeros is none.
typedef struct {
    resynth_resonance list[RESYNTH_MAX_RESONANCES];
    uint32_t count;
    float top_bin, top_level; ///< Their curve is flat from here on
} resynth_resonances;

/// Finds the lowest resonances among the points under `highest_bin`.
resynth_resonances resynth_fit_resonances(const resynth_envelope_point *points, uint32_t count,
                                          float highest_bin, float narrowest_bins);

/// Their curve, for a bin under `top_bin`. Only the differences between its levels mean something.
float resynth_resonances_level(const resynth_resonances *self, float bin);

#endif
