// The path's last stage: a hop's voices become the oscillators and windows of its job. It keeps no
// state, so any thread may do it with a workspace of its own.
#ifndef WARPFX_PLUGINS_RESYNTH_LAYERS_H
#define WARPFX_PLUGINS_RESYNTH_LAYERS_H

#include "plugins/resynth/hop.h"
#include "plugins/resynth/synthesis/emit.h"

typedef struct {
    resynth_transients transients;
    const resynth_emit_loops *emit;
    /// The windows of both kinds of job. One of two hops fades in and out. One of four fades in,
    /// holds and fades out, between halves of a hop of silence.
    float *fade;
    float *unwindowed; ///< The same, divided by the analysis window
} resynth_layers;

/// False if memory is short; release it all the same.
bool resynth_layers_init(resynth_layers *self, const resynth_sizes *longest);
void resynth_layers_release(resynth_layers *self);

void resynth_layers_reset(resynth_layers *self, const resynth_sizes *sizes);

void resynth_layers_fill(resynth_layers *self, resynth_builder *builder, const resynth_hop *hop,
                         const resynth_sizes *sizes);

#endif
