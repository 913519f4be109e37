// The path's first stage that keeps state. It decides how each hop is to be analysed further: with
// a frame of its own or not, and as a solo voice or with the long window's tones.
#ifndef WARPFX_PLUGINS_RESYNTH_LISTENER_H
#define WARPFX_PLUGINS_RESYNTH_LISTENER_H

#include "plugins/resynth/hop.h"

typedef struct {
    const resynth_period_loops *period;
    const resynth_solo *solo;    ///< The hop before had this,
    uint32_t span;               ///< and this
    resynth_noisiness noisiness; ///< Of the pairs so far
    resynth_tone_finder tone_finder;
} resynth_listener;

/// False if memory is short; release it all the same.
bool resynth_listener_init(resynth_listener *self);
void resynth_listener_release(resynth_listener *self);

void resynth_listener_reset(resynth_listener *self, const resynth_sizes *sizes);

/// Writes the hop's span, solo and tones. The second hop of a pair has no spectrum yet.
void resynth_listener_step(resynth_listener *self, resynth_hop *hop, const resynth_sizes *sizes);

#endif
