// Steady sines that stand for what a spectrum has held of late.
#ifndef WARPFX_PLUGINS_RESYNTH_TRANSFORM_SINES_H
#define WARPFX_PLUGINS_RESYNTH_TRANSFORM_SINES_H

#include "plugins/resynth/analysis/frame.h"

enum {
    RESYNTH_SINE_ROOM = RESYNTH_MAX_BINS + SIMD_MAX_LANES
};

/// One for each bin. All but the phases are running means.
typedef struct {
    float left[RESYNTH_SINE_ROOM], right[RESYNTH_SINE_ROOM]; ///< Powers
    /// Right times left's conjugate
    float cross_re[RESYNTH_SINE_ROOM], cross_im[RESYNTH_SINE_ROOM];
    float frequency[RESYNTH_SINE_ROOM];
    float multiple[RESYNTH_SINE_ROOM]; ///< Of its note's fundamental
    float majority[RESYNTH_SINE_ROOM]; ///< The power that agrees with that, less the rest
    uint32_t phase[RESYNTH_SINE_ROOM];
    float power[RESYNTH_SINE_ROOM];  ///< Of both channels, and 0 after the last bin
    int32_t peak[RESYNTH_SINE_ROOM]; ///< Its place in the latest spectrum, or that of one below
} resynth_sines;

/// Makes all silent.
void resynth_sines_reset(resynth_sines *sines, uint32_t bins);

/// Moves the running means this part of the way to the input.
void resynth_sines_follow(resynth_sines *sines, const resynth_frame *input, float weight,
                          const resynth_sizes *sizes);

/// Moves on by a hop, and makes each audible sine a peak of one bin. Those after the lowest
/// RESYNTH_MAX_PEAKS are left out.
void resynth_sines_step(resynth_sines *sines, resynth_spectrum *spectrum,
                        const resynth_sizes *sizes);

#endif
