// Where each voice sends each peak: by the voice's interval or key, and then by snap and stretch,
// which go by the peak's note.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_TUNER_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_TUNER_H

#include "plugins/resynth/transform/shift.h"
#include "plugins/resynth/voices/tracks.h"

/// A peak's place in a note.
typedef struct {
    float multiple;     ///< Of the note's fundamental
    float power;        ///< The peak's
    uint16_t hold_hops; ///< For so long it keeps its place, should it seem to have another
    uint8_t track;      ///< The note's, or RESYNTH_NO_TRACK
} resynth_membership;

typedef struct {
    resynth_tracks tracks;
    resynth_membership members[2][RESYNTH_PEAK_ROOM]; ///< The latest frame's are on `side`
    bool side;
    uint32_t member_count; ///< Silence has none
    bool has_members;      ///< Otherwise the settings of that frame tuned nothing

    // A key pulls the whole sound by the lead's distance from it. These are in semitones.
    float lead_pitch, lead_vibrato; ///< The latest; the vibrato is the part that voices keep
    float lead_shift;               ///< What tuning added to the lead in the latest hop
    float glide;                    ///< What is left of the latest change of the tuning key
    uint8_t key;                    ///< That key
} resynth_tuner;

void resynth_tuner_reset(resynth_tuner *self);

/// Moves on by a hop, whose frame may be empty.
void resynth_tuner_listen(resynth_tuner *self, const resynth_context *context);

/// Fills in the targets of the voice with this number, and returns the ratio for its resonances.
float resynth_tuner_aim(const resynth_tuner *self, resynth_targets *targets,
                        const resynth_context *context, uint32_t voice);

/// The semitones that a voice adds to a track's pitch. The track may be NULL.
float resynth_tuner_shift(const resynth_tuner *self, const resynth_intonation *track,
                          const resynth_settings *settings, uint32_t voice);

#endif
