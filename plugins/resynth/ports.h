// The ports of Resynth.
#ifndef WARPFX_PLUGINS_RESYNTH_PORTS_H
#define WARPFX_PLUGINS_RESYNTH_PORTS_H

#include "common/plugin/plugin.h"

enum {
    RESYNTH_HARMONIES = 3,
    RESYNTH_KEY_VOICES = 8, ///< The harmonies that MIDI can play
    RESYNTH_MAX_UNISON = 64,
    RESYNTH_MUTED_DB = -60,      ///< A voice at this level is off
    RESYNTH_ALL_PARTIALS = 4096, ///< The top of `partials`, which sets no limit
    RESYNTH_NO_LIMIT_HZ = 24000  ///< The top of `max_frequency`, which sets none either
};

/// A harmony's controls, counted from RESYNTH_FIRST_HARMONY + its number * RESYNTH_HARMONY_STRIDE.
enum {
    RESYNTH_HARMONY_INTERVAL,
    RESYNTH_HARMONY_LEVEL,
    RESYNTH_HARMONY_PAN,
    RESYNTH_HARMONY_STRIDE
};

enum {
    RESYNTH_PITCH = PLUGIN_FIRST_CONTROL,
    RESYNTH_FREQUENCY_SHIFT,
    RESYNTH_STRETCH,
    RESYNTH_FORMANT,
    RESYNTH_FORMANT_SHIFT,
    RESYNTH_FIRST_HARMONY,
    RESYNTH_VOICES = RESYNTH_FIRST_HARMONY + RESYNTH_HARMONIES * RESYNTH_HARMONY_STRIDE,
    RESYNTH_DETUNE,
    RESYNTH_SPREAD,
    RESYNTH_SNAP,
    RESYNTH_KEY,
    RESYNTH_SCALE,
    RESYNTH_TUNING,
    RESYNTH_FREEZE,
    RESYNTH_BLUR,
    RESYNTH_PARTIALS,
    RESYNTH_MAX_FREQUENCY,
    RESYNTH_WINDOW,
    RESYNTH_MIX,
    RESYNTH_GAIN,
    RESYNTH_CONTROL_TIMING,
    RESYNTH_FREEWHEELING,
    RESYNTH_RETUNE,
    RESYNTH_FIRST_NOTE, ///< The twelve switches of the custom scale, from C
    RESYNTH_LEAD_LEVEL = RESYNTH_FIRST_NOTE + 12,
    RESYNTH_TUNE_LEAD,
    RESYNTH_MIDI,
    RESYNTH_HUMANISE,
    RESYNTH_ALIGN_DRY,
    RESYNTH_NOTE,
    RESYNTH_CENTS,
    RESYNTH_CONTROL_COUNT
};

typedef enum {
    RESYNTH_LIVE,
    RESYNTH_NORMAL,
    RESYNTH_FINE,
    RESYNTH_WINDOW_COUNT
} resynth_window;

typedef enum {
    RESYNTH_MIDI_OFF,
    RESYNTH_MIDI_TUNE,
    RESYNTH_MIDI_HARMONISE
} resynth_midi_use;

/// X(name, notes): bit n of the notes is set if the scale has the note n semitones above the key.
/// The custom scale has its switches instead.
#define RESYNTH_EACH_SCALE(X)                                                                      \
    X("Chromatic", 0xFFF)                                                                          \
    X("Major", 0xAB5)                                                                              \
    X("Minor", 0x5AD)                                                                              \
    X("Harmonic minor", 0x9AD)                                                                     \
    X("Major pentatonic", 0x295)                                                                   \
    X("Minor pentatonic", 0x4A9)                                                                   \
    X("Blues", 0x4E9)                                                                              \
    X("Whole tone", 0x555)                                                                         \
    X("Root and fifth", 0x081)                                                                     \
    X("Custom", 0)

extern const port_info resynth_controls[RESYNTH_CONTROL_COUNT];

/// The scale that the controls choose: bit n is the note n semitones above C.
uint32_t resynth_scale_of(const float *controls);

#endif
