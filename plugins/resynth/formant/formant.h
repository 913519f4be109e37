// Keeps or moves formants, by changing the levels of the peaks that a voice has moved.
#ifndef WARPFX_PLUGINS_RESYNTH_FORMANT_FORMANT_H
#define WARPFX_PLUGINS_RESYNTH_FORMANT_FORMANT_H

#include "plugins/resynth/formant/envelope.h"
#include "plugins/resynth/transform/shift.h"

typedef struct {
    resynth_envelope envelope;
    float old_levels[RESYNTH_PEAK_ROOM]; ///< The envelope's, where each peak was
    float new_levels[RESYNTH_PEAK_ROOM]; ///< and where a voice has put it
    float limits[RESYNTH_PEAK_ROOM];     ///< The most gain for each peak
} resynth_formants;

/// For one that is all zeros. Not real-time safe.
void resynth_formants_init(resynth_formants *self);

/// The next frame is the first.
void resynth_formants_reset(resynth_formants *self);

/// Once a hop, before the voices.
void resynth_formants_follow(resynth_formants *self, const resynth_frame *frame,
                             const resynth_sizes *sizes);

/// Gives each peak the level that the envelope, moved by `ratio`, has at the peak's new frequency.
/// The total power stays.
void resynth_formants_move(resynth_formants *self, resynth_shift *shift,
                           const resynth_context *context, float ratio);

#endif
