// Moves a note toward the nearest one of a scale.
#ifndef WARPFX_PLUGINS_RESYNTH_VOICES_SNAP_H
#define WARPFX_PLUGINS_RESYNTH_VOICES_SNAP_H

#include "plugins/resynth/settings.h"

typedef struct {
    float ratio;      ///< Of the new frequency to the old
    int16_t semitone; ///< The note of the scale, counted from the key
} resynth_snapped;

/// A note halfway between two stays with `previous_semitone`.
resynth_snapped resynth_snap(float frequency, int16_t previous_semitone,
                             const resynth_settings *settings);

#endif
