// The notes of a scale. Pitches are MIDI numbers, and bit n of a scale is the note n semitones
// above C. A scale has at least one note.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_SCALE_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_SCALE_H

#include <stdbool.h>
#include <stdint.h>

static inline bool resynth_scale_has(uint32_t scale, int32_t note)
{
    return scale >> (note % 12 + 12) % 12 & 1;
}

int32_t resynth_scale_nearest(uint32_t scale, float pitch);

/// The note of the scale that is about `interval` semitones from `note`. Of two that are as near,
/// it is the one that leaves a third a third and a fifth a fifth.
int32_t resynth_scale_harmony(uint32_t scale, int32_t note, float interval);

#endif
