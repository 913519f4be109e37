// An estimate of the steady noise in each band, made while a signal comes and goes over it. All of
// it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_NOISE_FLOOR_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_NOISE_FLOOR_H

#include "plugins/bank/dynamics/format.h"

#include <stddef.h>

typedef struct {
    uint32_t bands;
    float step_seconds;
    uint32_t steps;                   ///< That it has heard; it stops counting after a while
    uint32_t window_age;              ///< In steps
    float power[BANK_BAND_SLOTS];     ///< The estimate; 0 until `steps` is over 0
    float certainty[BANK_BAND_SLOTS]; ///< One over the deviation of `recent` in noise alone
    float recent[BANK_BAND_SLOTS];    ///< The mean power of the last moments
    float least[2][BANK_BAND_SLOTS];  ///< Of that, in this window and in the one before
} noise_floor;

/// `widths_hz` are the bandwidths of the detectors.
void noise_floor_reset(noise_floor *self, uint32_t bands, const float *widths_hz,
                       float step_seconds);

/// Takes each band's mean power over a step.
void noise_floor_update(noise_floor *self, const float *power);

/// So much of a band's estimate as first_word.h is sure of; 0 while nothing is known of the sound.
static inline float noise_floor_sure_power(const noise_floor *self, size_t band, float share)
{
    return share < 1 ? share * self->power[band] + BANK_NO_POWER : self->power[band];
}

#endif
