#include "plugins/resynth/voices/key_voices.h"

#include "common/util.h"

static const float FADE_SECONDS = 0.016F; // Between silence and the highest velocity

/// The voice that sings the key, or else RESYNTH_KEY_VOICES.
static uint32_t voice_of(const resynth_key_voices *self, uint8_t key)
{
    uint32_t voice = 0;
    while (voice < RESYNTH_KEY_VOICES && !(self->gains[voice] > 0 && self->keys[voice] == key)) {
        voice++;
    }
    return voice;
}

/// Of those that have no key to sing. There is one, since a chord has no more keys than voices.
static uint32_t quietest_voice(const resynth_key_voices *self, const float *wanted)
{
    uint32_t quietest = 0;
    for (uint32_t voice = 1; voice < RESYNTH_KEY_VOICES; voice++) {
        if (wanted[quietest] > 0 ||
            (wanted[voice] == 0 && self->gains[voice] < self->gains[quietest])) {
            quietest = voice;
        }
    }
    return quietest;
}

/// General MIDI's curve: half the velocity is 12 dB less.
static float gain_of(uint8_t velocity)
{
    return (float)(velocity * velocity) / (127 * 127);
}

void resynth_key_voices_step(resynth_key_voices *self, const resynth_chord *chord,
                             float hop_seconds)
{
    float wanted[RESYNTH_KEY_VOICES + 1] = {0};
    uint32_t voices[RESYNTH_KEY_VOICES];
    for (uint32_t i = 0; i < chord->count; i++) {
        voices[i] = voice_of(self, chord->keys[i]);
        wanted[voices[i]] = gain_of(chord->velocities[i]);
    }
    for (uint32_t i = 0; i < chord->count; i++) {
        if (voices[i] == RESYNTH_KEY_VOICES) {
            const uint32_t voice = quietest_voice(self, wanted);
            self->keys[voice] = chord->keys[i];
            wanted[voice] = gain_of(chord->velocities[i]);
        }
    }
    const float step = hop_seconds / FADE_SECONDS;
    for (uint32_t i = 0; i < RESYNTH_KEY_VOICES; i++) {
        self->gains[i] = CLAMP(wanted[i], self->gains[i] - step, self->gains[i] + step);
    }
}
