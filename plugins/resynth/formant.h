// A spectrum's envelope: the resonances that its partials sample.
#ifndef WARPFX_PLUGINS_RESYNTH_FORMANT_H
#define WARPFX_PLUGINS_RESYNTH_FORMANT_H

#include "plugins/resynth/layout.h"
#include "plugins/resynth/spectrum.h"

typedef struct {
    float frequency, level; ///< The level is log2 of an amplitude
} resynth_envelope_point;

typedef struct {
    resynth_envelope_point *points; ///< From low to high; room for a point in each bin
    uint32_t count;
} resynth_envelope;

/// The spectrum needs its notes.
void resynth_envelope_find(resynth_envelope *self, const resynth_spectrum *spectrum,
                           const resynth_layout *layout);

/// `cursor` starts at 0, and makes it quick to ask for frequencies in order.
float resynth_envelope_level(const resynth_envelope *self, float frequency, uint32_t *cursor);

#endif
