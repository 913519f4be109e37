// Windows of input. Each lies in one piece, and stays while so many later ones are taken in.
#ifndef WARPFX_PLUGINS_RESYNTH_ANALYSIS_INPUT_H
#define WARPFX_PLUGINS_RESYNTH_ANALYSIS_INPUT_H

#include "plugins/resynth/sizes.h"

typedef struct {
    const float *samples[2]; ///< A window for each channel, after the rest of the long one
    float power;             ///< The mean square of the latest hop, summed over the channels
    uint32_t silent_frames;  ///< How long there has been nothing at all, up to a window
} resynth_input;

static inline bool resynth_input_is_silent(const resynth_input *self, const resynth_sizes *sizes)
{
    return self->silent_frames == sizes->window_frames;
}

typedef struct {
    float *lines[2];
    uint32_t end; ///< Where the caller writes the next hop
    uint32_t windows, silent_frames;
} resynth_history;

/// It keeps the latest `windows`. False if memory is short; release it all the same.
bool resynth_history_init(resynth_history *self, const resynth_sizes *longest, uint32_t windows);
void resynth_history_release(resynth_history *self);

void resynth_history_reset(resynth_history *self, const resynth_sizes *sizes);

/// Takes in the hop that the caller has written, and returns the window that ends with it.
resynth_input resynth_history_step(resynth_history *self, const resynth_sizes *sizes);

#endif
