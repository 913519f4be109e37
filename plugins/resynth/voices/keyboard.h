// A MIDI keyboard on all channels: its keys, sustain pedal and pitch wheel.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_KEYBOARD_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_KEYBOARD_H

#include "plugins/resynth/ports.h"

enum {
    RESYNTH_KEY_COUNT = 128,
    RESYNTH_NO_KEY = RESYNTH_KEY_COUNT
};

/// The keys that are to sound: those that are down, then those that the pedal holds, and the
/// latest first in each group.
typedef struct {
    uint8_t keys[RESYNTH_KEY_VOICES], velocities[RESYNTH_KEY_VOICES];
    uint32_t count;
    float bend; ///< In semitones
} resynth_chord;

typedef struct {
    uint16_t channels; ///< A bit for each on which it is down
    uint8_t key, velocity;
} resynth_pressed_key;

/// All zeros is a keyboard at rest.
typedef struct {
    resynth_pressed_key sounding[RESYNTH_KEY_COUNT]; ///< In the order of their pressing
    uint32_t count;
    uint16_t pedals; ///< A bit for each channel
    float bend;
} resynth_keyboard;

void resynth_keyboard_play(resynth_keyboard *self, midi_message message);

resynth_chord resynth_keyboard_chord(const resynth_keyboard *self);

#endif
