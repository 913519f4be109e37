// The period of the input at the centre of the window. It looks at a few periods only, so it
// follows speech that is too quick for the spectrum.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_PERIOD_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_PERIOD_H

#include "plugins/resynth/analysis/input.h"

#include "common/simd/simd.h"

typedef struct {
    float frequency; ///< In turns a sample frame
    float clarity;   ///< 1 if the input repeats exactly, and about 0 for noise
} resynth_period;

typedef struct {
    resynth_period (*find)(const resynth_input *input, const resynth_sizes *sizes);
} resynth_period_loops;

SIMD_DECLARE(resynth_period_loops, resynth_period_cpu);

#endif
