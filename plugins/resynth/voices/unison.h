// The voices that the job makes of every oscillator.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_UNISON_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_UNISON_H

#include "plugins/resynth/settings.h"
#include "plugins/resynth/synthesis/oscillator_math.h"

typedef struct {
    uint32_t voices, fading_voices;
    float progress; ///< Of the fade from one set to the other, from 0 to 1
} resynth_unison;

/// Where a voice of a set stands at full spread, from -1 (left) to 1. Voices stand in pairs.
float resynth_unison_pan(uint32_t voice, uint32_t count);

void resynth_unison_reset(resynth_unison *self, const resynth_settings *settings);

/// Moves on by a hop, and gives the job its voices.
void resynth_unison_step(resynth_unison *self, const resynth_settings *settings,
                         const resynth_sizes *sizes, resynth_job *job);

#endif
