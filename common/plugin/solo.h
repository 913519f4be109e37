// Lets a user hear one third of an octave of the output alone. It is a cascade of state-variable
// band-passes in the trapezoidal form, which stays stable while its centre glides.
#ifndef WARPFX_COMMON_PLUGIN_SOLO_H
#define WARPFX_COMMON_PLUGIN_SOLO_H

#include "common/plugin/plugin.h"

enum {
    SOLO_SECTIONS = 3
};

typedef struct {
    double band, low;
} solo_section;

/// Zeroed, it is off.
typedef struct {
    double share;   ///< Of the band in the output
    double tangent; ///< Of pi times the centre over the rate
    solo_section sections[PLUGIN_MAX_CHANNELS][SOLO_SECTIONS];
} solo_filter;

/// Fades to the band around `centre_hz`, or back to the whole output if that is 0. Real-time safe.
void solo_process(solo_filter *self, const plugin_block *block, uint32_t channels, double rate,
                  double centre_hz);

#endif
