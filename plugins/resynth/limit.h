// The limit on the number of partials.
#ifndef WARPFX_PLUGINS_RESYNTH_LIMIT_H
#define WARPFX_PLUGINS_RESYNTH_LIMIT_H

#include "plugins/resynth/spectrum.h"

typedef struct {
    bool is_limiting; ///< In the frame before; set it to false to start afresh
    bool *was_dropped;
    int32_t *ranks;
} resynth_limit;

/// False if memory is short; free it all the same.
bool resynth_limit_allocate(resynth_limit *self, uint32_t max_peaks);
void resynth_limit_free(resynth_limit *self);

/// Drops all but the `most` strongest peaks.
void resynth_limit_apply(resynth_limit *self, resynth_spectrum *spectrum, uint32_t most);

#endif
