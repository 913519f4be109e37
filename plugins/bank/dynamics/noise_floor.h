// An estimate of the steady noise in each band, made while a signal comes and goes over it. All of
// it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_NOISE_FLOOR_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_NOISE_FLOOR_H

#include "plugins/bank/dynamics/format.h"

typedef struct {
    uint32_t bands;
    float step_seconds;
    uint32_t steps;                   ///< That it has heard; it stops counting after a while
    uint32_t window_age;              ///< In steps
    float power[BANK_BAND_SLOTS];     ///< The estimate; it means nothing until `steps` is over 0
    float certainty[BANK_BAND_SLOTS]; ///< One over the deviation of `recent` in noise alone
    float recent[BANK_BAND_SLOTS];    ///< The mean power of the last moments
    float least[2][BANK_BAND_SLOTS];  ///< Of that, in this window and in the one before
} noise_floor;

/// `widths_hz` are the bandwidths of the detectors.
void noise_floor_reset(noise_floor *self, uint32_t bands, const float *widths_hz,
                       float step_seconds);

/// Takes each band's mean power over a step.
void noise_floor_update(noise_floor *self, const float *power);

#endif
