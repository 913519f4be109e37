// Freeze and blur: a spectrum of steady sines that follows the input slowly, or not at all.
#ifndef WARPFX_PLUGINS_RESYNTH_TRANSFORM_HOLD_H
#define WARPFX_PLUGINS_RESYNTH_TRANSFORM_HOLD_H

#include "plugins/resynth/context.h"
#include "plugins/resynth/transform/sines.h"

/// Between the live sound and the held one. So long after both are off, a step changes nothing.
#define RESYNTH_HOLD_FADE_SECONDS 0.06F

/// A shorter blur leaves some of the input as it is.
#define RESYNTH_FULL_BLUR_SECONDS 0.5F

typedef struct {
    resynth_sines sines;
    float share; ///< Its part of the sound's power, from 0 to 1

    float power;              ///< Of the latest held spectrum
    uint32_t sounding_frames; ///< How long the input has not been silent, up to a window
    uint32_t capture_frames;  ///< How much longer a freeze follows the input
    float captured_power;     ///< Tonal, of the input that a freeze in silence took
    bool is_frozen;
    bool froze_in_silence; ///< It may then have caught the noise before the sound
} resynth_hold;

void resynth_hold_reset(resynth_hold *self);

/// Hears the power of each hop of input.
void resynth_hold_listen(resynth_hold *self, float power, const resynth_sizes *sizes);

/// Makes the held spectrum from the context of the live one. At a share of 0 it means nothing.
void resynth_hold_step(resynth_hold *self, resynth_spectrum *held, const resynth_context *live);

#endif
