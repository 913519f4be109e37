// From the controls to what each frame is made with. A change waits until the input that came with
// it is at the centre of the window, unless it belongs to the output, and is then smoothed.
#ifndef WARPFX_PLUGINS_RESYNTH_SETTINGS_H
#define WARPFX_PLUGINS_RESYNTH_SETTINGS_H

#include "plugins/resynth/sizes.h"

enum {
    RESYNTH_VOICE_COUNT = 1 + RESYNTH_HARMONIES, ///< The lead voice comes first
    RESYNTH_MAX_CONTROL_DELAY = 16               ///< Hops in half the longest window
};

typedef struct {
    float ratio;         ///< Of its frequencies to the input's
    float formant_ratio; ///< The same for its resonances
    float left, right;   ///< Its gains; both are 0 if it is off
} resynth_voice_settings;

static inline bool resynth_voice_is_on(const resynth_voice_settings *voice)
{
    return voice->left > 0 || voice->right > 0;
}

/// Frequencies are in turns a sample frame, and amounts run from 0 to 1.
typedef struct {
    resynth_voice_settings voices[RESYNTH_VOICE_COUNT];
    bool moves_formants;
    float frequency_shift, stretch;
    float snap, key_frequency;
    uint32_t scale; ///< Bit n is the note n semitones above the key
    uint32_t unison_voices;
    float detune, spread; ///< The outer voices have 1 - detune and 1 + detune times the frequency
    bool freeze;
    float blur_seconds;
    uint32_t partials;
    float ceiling; ///< Nothing sounds above it
    float mix, gain;

    bool keeps_frequencies; ///< The lead voice leaves every partial where it is
    bool keeps_levels;      ///< It neither limits them nor moves their formants
} resynth_settings;

typedef struct {
    float latest[RESYNTH_CONTROL_COUNT];                             ///< As the host last set them
    float waiting[RESYNTH_MAX_CONTROL_DELAY][RESYNTH_CONTROL_COUNT]; ///< A ring, with a row a hop
    uint32_t oldest;
    bool waits;                           ///< Otherwise the latest are due at once
    float present[RESYNTH_CONTROL_COUNT]; ///< Delayed and smoothed
} resynth_smoother;

/// Jumps to these controls.
void resynth_smoother_reset(resynth_smoother *self, const float *controls);

/// Takes the controls that come with the latest input.
void resynth_smoother_aim(resynth_smoother *self, const float *controls);

/// Moves on by a hop.
void resynth_smoother_step(resynth_smoother *self, const resynth_sizes *sizes);

resynth_settings resynth_settings_now(const resynth_smoother *smoother, const resynth_sizes *sizes);

#endif
