// Gives a shifted sound the attacks of its source again. A phase vocoder starts a hit about a
// millisecond early and too softly, and a slower tempo multiplies that time.
#ifndef WARPFX_TOOLS_RENDER_ATTACKS_H
#define WARPFX_TOOLS_RENDER_ATTACKS_H

#include "tools/render/restorer.h"

typedef struct attack_restorer attack_restorer;

attack_restorer *attacks_new(const restorer_spec *spec);

/// Also takes NULL.
void attacks_free(attack_restorer *self);

/// What it adds to the latency.
uint32_t attacks_delay_frames(const attack_restorer *self);

/// Takes a block of the source, and changes as many frames of the shifted sound in place.
void attacks_run(attack_restorer *self, const signal_block *source, const signal_block *shifted);

#endif
