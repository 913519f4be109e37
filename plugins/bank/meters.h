// The ballistics of the 31 band meters. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_METERS_H
#define WARPFX_PLUGINS_BANK_METERS_H

#include "plugins/bank/timing.h"

typedef struct {
    float part_in_a_step; ///< How far a meter goes toward the newest power
    float power[BANK_SLIDER_SLOTS];
    float levels_db[BANK_SLIDER_SLOTS];
} bank_meters;

/// Every level drops to silence.
void meters_reset(bank_meters *meters, const bank_timing *timing);

/// Takes the mean power of the first `bands` bands over one step.
void meters_update(bank_meters *meters, const float *power, uint32_t bands);

#endif
