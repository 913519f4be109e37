// Where one voice sends each peak: its interval, then snap and stretch, which go by the peak's
// note.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_TUNER_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_TUNER_H

#include "plugins/resynth/transform/shift.h"

/// What snap and stretch make of a peak.
typedef struct {
    float multiple;     ///< Of its note's fundamental
    float ratio;        ///< Of its frequency to what it would be without them
    float power;        ///< The peak's
    int16_t semitone;   ///< The note of the scale that it snaps to, counted from the key
    uint16_t hold_hops; ///< For so long it keeps these, should it seem to be another multiple
} resynth_tuning;

typedef struct {
    resynth_tuning tunings[2][RESYNTH_PEAK_ROOM]; ///< The latest frame's are on `side`
    bool side;
    bool has_tunings; ///< Otherwise that frame had no snap or stretch
} resynth_tuner;

static inline void resynth_tuner_reset(resynth_tuner *self)
{
    self->has_tunings = false;
}

/// Moves on by a hop, and fills in the targets of the voice with this number.
void resynth_tuner_step(resynth_tuner *self, resynth_targets *targets,
                        const resynth_context *context, uint32_t voice);

#endif
