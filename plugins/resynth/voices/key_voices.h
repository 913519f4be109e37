// Voice allocation: gives each key of a chord a voice, and fades the voices in and out.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_KEY_VOICES_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_KEY_VOICES_H

#include "plugins/resynth/voices/keyboard.h"

/// All zeros is silence.
typedef struct {
    uint8_t keys[RESYNTH_KEY_VOICES];
    float gains[RESYNTH_KEY_VOICES]; ///< A voice at 0 is free
} resynth_key_voices;

/// Moves on by a hop.
void resynth_key_voices_step(resynth_key_voices *self, const resynth_chord *chord,
                             float hop_seconds);

#endif
