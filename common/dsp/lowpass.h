// Linear-phase low-pass filters: a sinc under a Kaiser window that is lowered to end at zero.
// The filter is given in hertz and seconds, so it has the same response at every rate that holds
// it: the gain is 1/2 at the cutoff, and settles within beta / (2 pi reach) Hz to either side.
#ifndef WARPFX_COMMON_DSP_LOWPASS_H
#define WARPFX_COMMON_DSP_LOWPASS_H

#include <stdint.h>

typedef struct {
    double cutoff_hz;
    double reach_seconds; ///< From the centre to either end
    double beta;          ///< At most 12; the ripple is about -(9 * beta + 9) dB
} lowpass;

/// How many taps, from the centre on, are not zero.
uint32_t lowpass_half_taps(const lowpass *filter, double rate);

/// Writes `count` taps from the centre on; tap -n equals tap n.
void lowpass_design(const lowpass *filter, double rate, double *taps, uint32_t count);

#endif
