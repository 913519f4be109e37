// Spectral leakage between neighbouring peaks, which cutting a spectrum at its valleys gets wrong.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_LEAKAGE_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_LEAKAGE_H

#include "plugins/resynth/analysis/spectrum.h"

typedef struct {
    /// A sine's side lobes can form a peak of their own. This makes it move with the sine.
    void (*adopt_side_lobes)(resynth_peaks *peaks, const resynth_sizes *sizes);

    /// The lobes of two sines overlap, and the part of each that lies in the other's bins would
    /// move with the wrong one. This hands those parts back across the edge, and leaves the sum of
    /// all bins as it is.
    void (*unmix)(resynth_spectrum *spectrum, const resynth_sizes *sizes);
} resynth_leakage_loops;

SIMD_DECLARE(resynth_leakage_loops, resynth_leakage_cpu);

#endif
