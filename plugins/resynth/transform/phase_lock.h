// Phase locking: it keeps the peaks of one voice in step with each other, which a phase vocoder
// alone does not. Both turn the phases of a shift that has just moved on by a hop.
#ifndef WARPFX_PLUGINS_RESYNTH_TRANSFORM_PHASE_LOCK_H
#define WARPFX_PLUGINS_RESYNTH_TRANSFORM_PHASE_LOCK_H

#include "plugins/resynth/transform/shift.h"

typedef struct {
    /// Neighbouring peaks that overlap, so that they don't cancel where they meet.
    void (*neighbours)(resynth_shift *shift, const resynth_context *context);

    /// The harmonics of a solo note, which is what tells a voice from a chorus.
    void (*harmonics)(resynth_shift *shift, const resynth_context *context);
} resynth_phase_lock_loops;

SIMD_DECLARE(resynth_phase_lock_loops, resynth_phase_lock);

#endif
