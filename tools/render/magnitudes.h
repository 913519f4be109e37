// Gives a shifted sound the short-time magnitudes of its source again. A phase vocoder moves the
// partials within one peak together, so that their beat changes with the tempo and they are
// detuned against each other.
#ifndef WARPFX_TOOLS_RENDER_MAGNITUDES_H
#define WARPFX_TOOLS_RENDER_MAGNITUDES_H

#include "tools/render/restorer.h"

typedef struct magnitude_restorer magnitude_restorer;

/// FFmpeg's libraries must be loaded.
magnitude_restorer *magnitudes_new(const restorer_spec *spec);

/// Also takes NULL.
void magnitudes_free(magnitude_restorer *self);

/// What it adds to the latency.
uint32_t magnitudes_delay_frames(const magnitude_restorer *self);

/// Takes a block of the source, and changes as many frames of the shifted sound in place.
void magnitudes_run(magnitude_restorer *self, const signal_block *source,
                    const signal_block *shifted);

#endif
