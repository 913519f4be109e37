// Some values on their way to new ones: the mean of their last GLIDE_TICKS settings under a Hann
// window, as schedule.h has it for the job. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_CASCADE_GLIDE_H
#define WARPFX_PLUGINS_BANK_CASCADE_GLIDE_H

#include "plugins/bank/schedule.h"

enum {
    GLIDE_MAX_VALUES = 80
};

typedef struct {
    float wanted[GLIDE_MAX_VALUES];
    float past[GLIDE_TICKS][GLIDE_MAX_VALUES];
    float weights[GLIDE_TICKS];
    uint32_t count, tick;
    uint32_t ticks_left; ///< Until the values are exactly the wanted ones
} value_glide;

void glide_reset(value_glide *self, const float *values, uint32_t count);
void glide_aim(value_glide *self, const float *values);

/// Moves on by a tick, and writes the values. False, with nothing written, if they rest.
bool glide_tick(value_glide *self, float *values);

#endif
