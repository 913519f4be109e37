#include "plugins/resynth/voices/keyboard.h"

static const float BEND_SEMITONES = 2; // General MIDI's range

enum {
    NOTE_OFF = 0x80,
    NOTE_ON = 0x90,
    CONTROL_CHANGE = 0xB0,
    PITCH_BEND = 0xE0,
    BEND_CENTRE = 0x2000,

    SUSTAIN_PEDAL = 64,
    PEDAL_DOWN = 64, // And any higher value
    ALL_SOUND_OFF = 120,
    RESET_CONTROLLERS = 121,
    ALL_NOTES_OFF = 123 // So are the changes of mode above it
};

/// Lifts the key on these channels; RESYNTH_NO_KEY lifts all keys.
static void lift(resynth_keyboard *self, uint8_t key, uint16_t channels)
{
    for (uint32_t i = 0; i < self->count; i++) {
        if (key == RESYNTH_NO_KEY || key == self->sounding[i].key) {
            self->sounding[i].channels &= (uint16_t)~channels;
        }
    }
}

/// A key that already sounds becomes the latest.
static void press(resynth_keyboard *self, resynth_pressed_key pressed)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->sounding[i].key == pressed.key) {
            pressed.channels |= self->sounding[i].channels;
        } else {
            self->sounding[kept++] = self->sounding[i];
        }
    }
    self->sounding[kept] = pressed;
    self->count = kept + 1;
}

static void damp_lifted_keys(resynth_keyboard *self)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->sounding[i].channels) {
            self->sounding[kept++] = self->sounding[i];
        }
    }
    self->count = kept;
}

static void change_control(resynth_keyboard *self, uint8_t number, uint8_t value, uint16_t channel)
{
    if (number == SUSTAIN_PEDAL && value >= PEDAL_DOWN) {
        self->pedals |= channel;
    } else if (number == SUSTAIN_PEDAL || number == RESET_CONTROLLERS || number == ALL_SOUND_OFF) {
        self->pedals &= (uint16_t)~channel;
    }
    if (number == RESET_CONTROLLERS) {
        self->bend = 0;
    } else if (number == ALL_SOUND_OFF || number >= ALL_NOTES_OFF) {
        lift(self, RESYNTH_NO_KEY, channel);
    }
}

void resynth_keyboard_play(resynth_keyboard *self, midi_message message)
{
    const uint8_t kind = message.status & 0xF0, first = message.data[0], second = message.data[1];
    const uint16_t channel = (uint16_t)(1U << (message.status & 0x0F));
    if (kind == NOTE_ON && second > 0) {
        press(self, (resynth_pressed_key){channel, first, second});
    } else if (kind == NOTE_ON || kind == NOTE_OFF) {
        lift(self, first, channel);
    } else if (kind == CONTROL_CHANGE) {
        change_control(self, first, second, channel);
    } else if (kind == PITCH_BEND) {
        self->bend = BEND_SEMITONES * (float)((second << 7 | first) - BEND_CENTRE) / BEND_CENTRE;
    }
    if (!self->pedals) {
        damp_lifted_keys(self);
    }
}

static void add_keys(resynth_chord *chord, const resynth_keyboard *self, bool down)
{
    for (uint32_t i = self->count; i > 0 && chord->count < RESYNTH_KEY_VOICES; i--) {
        const resynth_pressed_key *pressed = &self->sounding[i - 1];
        if ((pressed->channels != 0) == down) {
            chord->keys[chord->count] = pressed->key;
            chord->velocities[chord->count++] = pressed->velocity;
        }
    }
}

resynth_chord resynth_keyboard_chord(const resynth_keyboard *self)
{
    resynth_chord chord = {.bend = self->bend};
    add_keys(&chord, self, true);
    add_keys(&chord, self, false);
    return chord;
}
