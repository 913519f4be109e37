// The 31 band meters: when they run, and their ballistics. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DISPLAY_METERS_H
#define WARPFX_PLUGINS_BANK_DISPLAY_METERS_H

#include "plugins/bank/design/timing.h"

typedef struct {
    bool on;                         ///< By their switch
    uint32_t watched_steps;          ///< How much longer they run for a window, even if off
    float part_in_a_step;            ///< How far a meter goes toward the newest power
    float newest[BANK_SLIDER_SLOTS]; ///< Each band's mean power in the last step that measured it
    float power[BANK_SLIDER_SLOTS];
    float levels_db[BANK_SLIDER_SLOTS];
} bank_meters;

/// Every level drops to silence.
void meters_reset(bank_meters *meters, const bank_timing *timing);

/// Keeps meters that have no switch running for a while.
void meters_watch(bank_meters *meters);

static inline bool meters_are_wanted(const bank_meters *meters)
{
    return meters->on || meters->watched_steps > 0;
}

/// Moves on by a step, in which the bands from `first` to before `end` were measured. If none was,
/// every level drops to silence.
void meters_update(bank_meters *meters, const float *power, uint32_t first, uint32_t end);

#endif
