// The latest window of input.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_INPUT_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_INPUT_H

#include "plugins/resynth/sizes.h"

typedef struct {
    float *rings[2];        ///< A window for each channel
    uint32_t oldest;        ///< Where the caller writes the next hop
    float power;            ///< The mean square of the latest hop, summed over the channels
    uint32_t silent_frames; ///< How long there has been nothing at all, up to a window
} resynth_input;

/// False if memory is short; release it all the same.
bool resynth_input_init(resynth_input *self, const resynth_sizes *longest);
void resynth_input_release(resynth_input *self);

void resynth_input_reset(resynth_input *self, const resynth_sizes *sizes);

/// Takes in the hop that the caller has written.
void resynth_input_step(resynth_input *self, const resynth_sizes *sizes);

#endif
