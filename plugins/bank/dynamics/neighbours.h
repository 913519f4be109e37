// How far each band stands over the spectrum around it. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_DYNAMICS_NEIGHBOURS_H
#define WARPFX_PLUGINS_BANK_DYNAMICS_NEIGHBOURS_H

#include "plugins/bank/dynamics/format.h"

typedef struct {
    uint32_t bands;
    uint32_t reach; ///< Bands to each side, from which on they don't count
    float step_seconds;
    float bar_db[BANK_BAND_SLOTS]; ///< The least evidence of a resonance
    float recent[BANK_BAND_SLOTS]; ///< The mean power of the last moments

    /// The means over time of the excess and of its opening, and how much has gone into them.
    float lasting_db[BANK_BAND_SLOTS], opened_db[BANK_BAND_SLOTS], seconds[BANK_BAND_SLOTS];
} band_neighbours;

void neighbours_reset(band_neighbours *self, uint32_t bands, uint32_t per_octave,
                      float step_seconds);

/// Takes each band's mean power over a step, and writes its ratio to the neighbours' power.
void neighbours_compare(band_neighbours *self, const float *power, float *ratios);

/// The same for what lasts: a resonance has its height, and all else 1. Through digital silence,
/// the ratios stay as they are.
void neighbours_compare_over_time(band_neighbours *self, const float *power, float *ratios);

#endif
