// The lead voice and the harmonies: all that happens to a frame between analysis and synthesis.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_VOICE_SET_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_VOICE_SET_H

#include "plugins/resynth/formant/formant.h"
#include "plugins/resynth/formant/remap.h"
#include "plugins/resynth/voices/tuner.h"

typedef struct {
    resynth_shift shift;
    resynth_remap remap; ///< For a solo voice whose formants are moved
} resynth_voice;

typedef struct {
    resynth_voice at[RESYNTH_VOICE_COUNT]; ///< The lead comes first
    resynth_targets targets;               ///< Of the voice in hand
    resynth_tuner tuner;                   ///< The caller lets it listen to each frame
    resynth_formants formants;
    float thinning[RESYNTH_PEAK_ROOM]; ///< Gains, from resynth_thin()
    const resynth_shift_loops *loops;
} resynth_voice_set;

/// For one that is all zeros. Not real-time safe.
void resynth_voice_set_init(resynth_voice_set *self);

/// No voice sounds, and the next step starts afresh.
void resynth_voice_set_reset(resynth_voice_set *self);

/// Leaves the shift of each voice that is on, for the frame of this context. The voices share
/// `most_bins` oscillators.
void resynth_voice_set_step(resynth_voice_set *self, const resynth_context *context,
                            bool skips_lead, uint32_t most_bins);

/// Copies what it takes to sound each voice, and returns `to`.
const resynth_voice *resynth_voice_set_copy(resynth_voice *to, const resynth_voice_set *self);

#endif
