// Note tracking: joins each frame's notes into tracks that last, and names one of them the lead.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_TRACKS_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_TRACKS_H

#include "plugins/resynth/context.h"
#include "plugins/resynth/voices/intonation.h"

enum {
    RESYNTH_MAX_TRACKS = 2 * RESYNTH_MAX_NOTES,
    RESYNTH_NO_TRACK = RESYNTH_MAX_TRACKS
};

/// A track outlives its note by this long, which is more than a beat between two partials.
#define RESYNTH_TRACK_SECONDS 0.15F

typedef struct {
    resynth_intonation at[RESYNTH_MAX_TRACKS]; ///< Their pitches include the `pitch` control
    uint32_t hops_left[RESYNTH_MAX_TRACKS];    ///< 0 in a place that is free
    uint8_t of_note[RESYNTH_MAX_NOTES];        ///< For the latest frame's notes
    uint8_t lead;     ///< The latest note that stood out of its frame, or RESYNTH_NO_TRACK
    float lead_power; ///< Its recent peak
} resynth_tracks;

void resynth_tracks_reset(resynth_tracks *self);

/// Moves on by a hop. Unless the settings tune notes, only the loudest gets a track.
void resynth_tracks_step(resynth_tracks *self, const resynth_context *context);

/// NULL while there is none.
static inline const resynth_intonation *resynth_tracks_lead(const resynth_tracks *self)
{
    return self->lead == RESYNTH_NO_TRACK ? NULL : &self->at[self->lead];
}

#endif
