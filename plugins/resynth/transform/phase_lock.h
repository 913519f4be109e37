// Keeps the harmonics of a solo note in step, which is what tells a voice from a chorus.
#ifndef WARPFX_PLUGINS_RESYNTH_TRANSFORM_PHASE_LOCK_H
#define WARPFX_PLUGINS_RESYNTH_TRANSFORM_PHASE_LOCK_H

#include "plugins/resynth/transform/shift.h"

/// Turns the phases of a voice that has just moved on by a hop.
void resynth_lock_harmonics(resynth_shift *shift, const resynth_context *context);

#endif
