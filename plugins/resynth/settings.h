// From the controls and MIDI to what each frame is made with. A change waits until the input that
// came with it is at the centre of the window, unless it belongs to the output, and is then
// smoothed.
#ifndef WARPFX_PLUGINS_RESYNTH_SETTINGS_H
#define WARPFX_PLUGINS_RESYNTH_SETTINGS_H

#include "plugins/resynth/sizes.h"
#include "plugins/resynth/voices/key_voices.h"

enum {
    RESYNTH_FIRST_KEY_VOICE = 1 + RESYNTH_HARMONIES, ///< After the lead voice and the harmonies
    RESYNTH_VOICE_COUNT = RESYNTH_FIRST_KEY_VOICE + RESYNTH_KEY_VOICES,
    RESYNTH_MAX_CONTROL_DELAY = 16 ///< Hops in half the longest window
};

typedef struct {
    float ratio;         ///< Of its frequencies to the input's, before any tuning
    float formant_ratio; ///< The same for its resonances
    float left, right;   ///< Its gains; both are 0 if it is off
    float interval;      ///< Semitones from the lead, which `ratio` includes
    uint8_t key;         ///< The MIDI key that it sings, or RESYNTH_NO_KEY
} resynth_voice_settings;

static inline bool resynth_voice_is_on(const resynth_voice_settings *voice)
{
    return voice->left > 0 || voice->right > 0;
}

typedef struct {
    uint32_t voices;
    float humanise, detune, spread;
} resynth_chorus_settings;

/// Frequencies are in turns a sample frame, and amounts run from 0 to 1.
typedef struct {
    resynth_voice_settings voices[RESYNTH_VOICE_COUNT];
    bool moves_formants;
    float frequency_shift, stretch;
    float keeps_formants;

    bool tunes; ///< Snap, stretch or MIDI is on, so a peak's note matters
    float snap, retune_seconds, tune_lead;
    float note_0_frequency; ///< The input's frequency that `pitch` takes to MIDI's note 0
    uint32_t scale;         ///< Bit n is the note n semitones above C; never empty
    uint8_t tuning_key;     ///< The MIDI key that the lead is pulled to, or RESYNTH_NO_KEY
    float bend;             ///< Of all keys, in semitones

    resynth_chorus_settings chorus;
    uint32_t unison_voices; ///< Those that the job makes; one while the chorus is on
    float detune, spread;   ///< The outer voices have 1 - detune and 1 + detune times the frequency
    bool freeze;
    float blur_seconds;
    uint32_t partials;
    float ceiling; ///< Nothing sounds above it
    float mix, gain;

    bool keeps_frequencies; ///< The lead voice leaves every partial where it is
    bool mutes_infrasound;  ///< It stays where it is, and a faster tempo would make it audible
    bool keeps_levels;      ///< It neither limits them nor moves their formants
} resynth_settings;

typedef struct {
    float controls[RESYNTH_CONTROL_COUNT];
    resynth_chord chord;
} resynth_requests;

typedef struct {
    resynth_keyboard keyboard;
    resynth_requests latest;                             ///< As the host last set them
    resynth_requests waiting[RESYNTH_MAX_CONTROL_DELAY]; ///< A ring, with one for each hop
    uint32_t oldest;
    bool waits;               ///< Otherwise the latest are due at once
    resynth_requests present; ///< Delayed and smoothed
    resynth_key_voices key_voices;
    float output_ratio; ///< See resynth_scale_output(); 0 if it has not been set
} resynth_smoother;

/// Jumps to these controls, with no key down.
void resynth_smoother_reset(resynth_smoother *self, const float *controls);

/// Takes the controls that come with the latest input.
void resynth_smoother_aim(resynth_smoother *self, const float *controls);

/// The same for a MIDI message.
void resynth_smoother_play(resynth_smoother *self, midi_message message);

/// Moves on by a hop.
void resynth_smoother_step(resynth_smoother *self, const resynth_sizes *sizes);

/// Whether the next step will change no control, for all that is known now.
bool resynth_smoother_rests(const resynth_smoother *self);

resynth_settings resynth_settings_now(const resynth_smoother *smoother, const resynth_sizes *sizes);

#endif
