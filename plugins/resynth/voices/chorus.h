// The unison voices while `humanise` is on: each is the sound through a delay of its own, which
// wanders and so bends its pitch.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_CHORUS_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_CHORUS_H

#include "plugins/resynth/settings.h"

enum {
    RESYNTH_CHORUS_TAPS = 8,        ///< Of the interpolator
    RESYNTH_CHORUS_PHASE_BITS = 10, ///< It has a filter for each 1,024th of a frame
    RESYNTH_CHORUS_KNOTS = 4
};

/// No voice is later than this.
#define RESYNTH_CHORUS_SECONDS 0.1F

/// A value at the start of the hop that plays, and at its end.
typedef struct {
    float from, to;
} resynth_ramp;

typedef struct {
    float knot_seconds[RESYNTH_CHORUS_KNOTS]; ///< The delay is a cubic B-spline through these
    float progress;                           ///< From the second knot to the third
    uint32_t seed;
    resynth_ramp delay_frames, gains[PLUGIN_MAX_CHANNELS];
} resynth_chorus_voice;

typedef struct {
    resynth_chorus_voice voices[RESYNTH_MAX_UNISON];
    float (*filters)[RESYNTH_CHORUS_TAPS];
    float *lines[PLUGIN_MAX_CHANNELS]; ///< Rings, whose first taps are repeated at the end
    uint32_t line_frames, write_at;
    resynth_ramp send;     ///< The part of the sound that goes to the voices, and not past them
    uint32_t ringing_hops; ///< Until the lines are silent
} resynth_chorus;

/// False if memory is short; release it all the same.
bool resynth_chorus_init(resynth_chorus *self, const resynth_sizes *longest);
void resynth_chorus_release(resynth_chorus *self);

void resynth_chorus_reset(resynth_chorus *self, const resynth_chorus_settings *settings,
                          const resynth_sizes *sizes);

/// Moves on to the next hop.
void resynth_chorus_step(resynth_chorus *self, const resynth_chorus_settings *settings,
                         const resynth_sizes *sizes);

/// If not, the sound passes unchanged and need not be played.
static inline bool resynth_chorus_is_on(const resynth_chorus *self)
{
    return self->ringing_hops > 0;
}

/// Turns frames `first` to `first + frames` of the hop into the voices' sum, in place.
void resynth_chorus_play(resynth_chorus *self, float *const *sound, uint32_t first, uint32_t frames,
                         const resynth_sizes *sizes);

#endif
