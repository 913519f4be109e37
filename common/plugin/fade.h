// A crossfade along an S-curve, which can turn round at any place.
#ifndef WARPFX_COMMON_PLUGIN_FADE_H
#define WARPFX_COMMON_PLUGIN_FADE_H

#include "common/util.h"

typedef struct {
    uint32_t frames; ///< From silent to full
    uint32_t at;     ///< From 0, which is silent, to `frames`
} fade;

static inline fade fade_moved(fade self, bool rising, uint32_t frames)
{
    self.at = rising ? MIN(self.at + frames, self.frames) : self.at - MIN(self.at, frames);
    return self;
}

/// Blends `signal` with `other`, or with silence if that is NULL.
static inline void fade_apply(fade self, bool rising, float *signal, const float *other,
                              uint32_t frames)
{
    if (rising && self.at == self.frames) {
        return;
    }
    for (uint32_t i = 0; i < frames; i++) {
        const float x = (float)fade_moved(self, rising, i + 1).at / (float)self.frames;
        const float gain = x * x * (3 - 2 * x);
        signal[i] = gain * signal[i] + (other ? (1 - gain) * other[i] : 0);
    }
}

#endif
