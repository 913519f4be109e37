// The sharp resonances of a voice or an instrument, which mostly peak between two harmonics.
#ifndef WARPFX_PLUGINS_RESYNTH_FORMANT_TRACKER_H
#define WARPFX_PLUGINS_RESYNTH_FORMANT_TRACKER_H

#include "plugins/resynth/formant/model.h"

#include <stdbool.h>

enum {
    RESYNTH_MAX_POINTS = 2048 ///< Enough for the lowest voice, up to 48 kHz
};

/// Places where the envelope is known, from low to high, in a model's units.
typedef struct {
    float khz[RESYNTH_MAX_POINTS], levels[RESYNTH_MAX_POINTS];
    bool is_harmonic[RESYNTH_MAX_POINTS];
    uint32_t count;
} resynth_points;

typedef struct {
    const resynth_model_loops *loops;
    resynth_model model;
    float doubt; ///< The variance of the harmonics' levels around it; at 1 it counts half
    float trust; ///< From 0 to 1: how well it explains the harmonics
    float low_khz, high_khz; ///< Its curve is flat outside these
    uint32_t turn;           ///< Counts the hops
} resynth_tracker;

/// Leaves none.
static inline void resynth_tracker_forget(resynth_tracker *self)
{
    *self = (resynth_tracker){self->loops};
}

/// Takes the points of one more hop of a note.
void resynth_tracker_follow(resynth_tracker *self, const resynth_points *points);

/// Adds their curve, times `scale`, to the levels at these rising frequencies.
void resynth_tracker_add(const resynth_tracker *self, float scale, const float *khz, float *levels,
                         uint32_t count);

#endif
