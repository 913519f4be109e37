// The stereo link of Denoise. One gain for both channels keeps a sound in its place, and is the
// surer for having heard it twice. That holds only where the sound stands about as far over the
// noise in both. Elsewhere, as with two microphones, each channel needs a gain of its own.
#ifndef WARPFX_PLUGINS_DENOISE_LINK_H
#define WARPFX_PLUGINS_DENOISE_LINK_H

#include "plugins/denoise/noise.h"

/// Writes the suppressor's `link` for each band. Real-time safe.
void link_channels(const noise_estimate noise[BANK_CHANNELS], const bank_reference *reference,
                   float *link);

#endif
