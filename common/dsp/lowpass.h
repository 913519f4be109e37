// Linear-phase low-pass filters by the window method (Kaiser, "Nonrecursive digital filter design
// using the I0-sinh window function", 1974), with the window lowered to end at zero.
//
// The filter is given in hertz and seconds, so it has the same response at every rate that holds
// it: the gain is 1/2 at the cutoff, and settles within beta / (2 pi half_seconds) Hz to either
// side.
#ifndef WARPFX_COMMON_DSP_LOWPASS_H
#define WARPFX_COMMON_DSP_LOWPASS_H

#include <stdint.h>

enum {
    LOWPASS_MAX_HALF_TAPS = 2048
};

typedef struct {
    double cutoff_hz;
    double half_seconds; ///< From the centre to either end
    double beta;         ///< At most 12; the ripple is about -(9 * beta + 9) dB
} lowpass;

/// How many taps, from the centre on, are not zero.
uint32_t lowpass_half_taps(const lowpass *filter, double rate);

/// Keeps the last filter's window, which is most of the work and often fits the next. Zero it
/// first.
typedef struct {
    double half_samples, beta;
    double weights[LOWPASS_MAX_HALF_TAPS];
} lowpass_designer;

/// Adds the taps from the centre on, times `gain`; tap -n equals tap n.
void lowpass_add(lowpass_designer *designer, const lowpass *filter, double rate, double gain,
                 double *taps);

/// Writes the taps of the filter shifted up to `centre_hz`, where its gain is then 2. Tap -n is
/// the conjugate of tap n.
void lowpass_shift(lowpass_designer *designer, const lowpass *filter, double rate, double centre_hz,
                   double *re, double *im);

#endif
