// Gives a shifted sound the temporal envelope of its source again, band by band. A phase vocoder
// smears that over its window, which dulls the hits within a mix.
#ifndef WARPFX_TOOLS_RENDER_ENVELOPE_H
#define WARPFX_TOOLS_RENDER_ENVELOPE_H

#include "tools/render/restorer.h"

typedef struct envelope_restorer envelope_restorer;

envelope_restorer *envelope_new(const restorer_spec *spec);

/// Also takes NULL.
void envelope_free(envelope_restorer *self);

/// What it adds to the latency.
uint32_t envelope_delay_frames(const envelope_restorer *self);

/// Takes a block of the source, and changes as many frames of the shifted sound in place.
void envelope_run(envelope_restorer *self, const signal_block *source, const signal_block *shifted);

#endif
