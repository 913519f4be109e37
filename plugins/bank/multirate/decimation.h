// The decimation tree: each input becomes an octave tree, a step at a time. All but init and
// release is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_MULTIRATE_DECIMATION_H
#define WARPFX_PLUGINS_BANK_MULTIRATE_DECIMATION_H

#include "plugins/bank/design/timing.h"
#include "plugins/bank/multirate/octave_tree.h"

typedef struct {
    uint32_t inputs;        ///< The channels, then those of any side-chain
    uint32_t meter_frames;  ///< No meter looks further back
    uint32_t silent_frames; ///< For which all inputs have been 0, up to that
    octave_tree trees[PLUGIN_MAX_INPUTS];
} bank_decimation;

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool decimation_init(bank_decimation *self, const bank_timing *longest, uint32_t inputs);
void decimation_release(bank_decimation *self);

void decimation_reset(bank_decimation *self, const bank_timing *timing);

/// Takes each input's frames from `first` on into tier 0, at frame `now`.
static inline void decimation_write(bank_decimation *self, uint32_t now, const float *const *in,
                                    uint32_t first, uint32_t frames)
{
    for (uint32_t i = 0; i < self->inputs; i++) {
        ring_write(&self->trees[i].tiers[0], now, in[i] + first, frames);
    }
}

/// Call it when tier 0 of each tree has gained the step that ends at frame `now`. Returns whether
/// any sound is left: in the output, or within reach of a filter or, if they are wanted, of the
/// meters.
bool decimation_step(bank_decimation *self, const bank_timing *timing, uint32_t now,
                     bool for_meters);

#endif
