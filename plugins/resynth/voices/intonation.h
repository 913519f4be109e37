// Follows one sung or played note: its vibrato, its centre, the note of the scale that it is meant
// to be, and the correction that takes it there. Pitches are MIDI numbers, and so in semitones.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_INTONATION_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_INTONATION_H

#include <stdint.h>

enum {
    RESYNTH_INTONATION_HOPS = 128 ///< A power of two, and 0.24 s of the shortest hops
};

typedef struct {
    float hop_seconds;
    uint32_t scale;       ///< See scale.h
    float retune_seconds; ///< The correction's time constant; 0 is instant
} resynth_intonation_rules;

typedef struct {
    float pitch;
    float vibrato; ///< The part of it that swings
    int32_t target;
    float correction;

    float pitches[RESYNTH_INTONATION_HOPS], depths[RESYNTH_INTONATION_HOPS]; ///< Rings
    uint32_t newest, known_hops;
    float centre;          ///< Midway between its peaks
    float skew;            ///< The mean of the pitch is so far above that
    float depth;           ///< Of the vibrato, to either side
    float mean;            ///< Of the centre, since the latest step
    float age_seconds;     ///< Since then
    float target_seconds;  ///< Since the target changed
    float doubt_seconds;   ///< How long another note has been nearer than the target
    float melodic_seconds; ///< For so long, a change of direction is the melody's
} resynth_intonation;

/// Starts a note, whose first step comes next.
void resynth_intonation_reset(resynth_intonation *self, float pitch,
                              const resynth_intonation_rules *rules);

/// Moves on by a hop.
void resynth_intonation_step(resynth_intonation *self, float pitch,
                             const resynth_intonation_rules *rules);

/// The part of a vibrato that a full correction leaves, from 0 to 1.
float resynth_kept_vibrato(float retune_seconds);

#endif
