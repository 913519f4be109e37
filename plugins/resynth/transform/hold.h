// Freeze and blur: a spectrum of steady sines that follows the input slowly, or not at all.
#ifndef WARPFX_PLUGINS_RESYNTH_TRANSFORM_HOLD_H
#define WARPFX_PLUGINS_RESYNTH_TRANSFORM_HOLD_H

#include "plugins/resynth/context.h"
#include "plugins/resynth/transform/sines.h"

typedef struct {
    resynth_sines sines;
    float share; ///< Its part of the sound's power, from 0 to 1

    float power;              ///< Of the latest held spectrum
    uint32_t sounding_frames; ///< How long the input has not been silent, up to a window
    uint32_t capture_frames;  ///< How much longer a freeze follows the input
    bool is_frozen;
    bool froze_in_silence; ///< It may then have caught the noise before the sound
} resynth_hold;

void resynth_hold_reset(resynth_hold *self);

/// Hears the power of each hop of input.
void resynth_hold_listen(resynth_hold *self, float power, const resynth_sizes *sizes);

/// Whether the next step changes anything.
bool resynth_hold_is_active(const resynth_hold *self, const resynth_settings *settings);

/// Makes the held spectrum from the context of the live one. At a share of 0 it means nothing.
void resynth_hold_step(resynth_hold *self, resynth_spectrum *held, const resynth_context *live);

#endif
