// The 31 band meters: exponential time weighting, as in IEC 61672-1. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DISPLAY_METERS_H
#define WARPFX_PLUGINS_BANK_DISPLAY_METERS_H

#include "plugins/bank/design/timing.h"

typedef struct {
    float part_in_a_step;            ///< How far a meter goes toward the newest power
    float newest[BANK_SLIDER_SLOTS]; ///< Each band's mean power in the last step that measured it
    float power[BANK_SLIDER_SLOTS];
    float levels_db[BANK_SLIDER_SLOTS];
} bank_meters;

/// Every level drops to silence.
void meters_reset(bank_meters *meters, const bank_timing *timing);

/// Moves on by a step, in which the bands from `first` to before `end` were measured. If none was,
/// every level drops to silence.
void meters_update(bank_meters *meters, const float *power, uint32_t first, uint32_t end);

#endif
