// The shape of each band. A band is the difference of two low-pass filters, its "edges", so the
// bands are delay-complementary (Lipshitz and Vanderkooy, "A family of linear-phase crossover
// networks of high slope derived by time delay", 1983). It runs at the lowest tier of the octave
// tree that holds it. A steeper edge is longer, so the timing's limit on length blurs the bass.
#ifndef WARPFX_PLUGINS_BANK_DESIGN_BANDS_H
#define WARPFX_PLUGINS_BANK_DESIGN_BANDS_H

#include "common/dsp/lowpass.h"
#include "plugins/bank/design/timing.h"

typedef struct {
    lowpass lower; ///< Its length is 0 if the band goes down to 0 Hz
    lowpass upper; ///< Its length is 0 if the band goes up to half the sample rate
    uint32_t tier;
    bool is_raised; ///< It runs a tier above its own, with the response that it has on its own
} band_shape;

/// How many bands have their centre far enough below half the sample rate.
uint32_t bands_in_use(double rate, uint32_t per_octave);

/// The lowest tier that holds a band with this upper edge.
uint32_t band_tier_holding(const bank_timing *timing, const lowpass *upper);

/// Neighbours share an edge, so these bands sum to the input. An edge falls from one centre to the
/// next, or more slowly where the timing's half length is too short for that.
band_shape band_for_filtering(const bank_timing *timing, uint32_t per_octave, uint32_t band);

/// The lower half of a third for an even row, and its upper half for an odd one. Each has a gain of
/// 1/2 at the centre, so raising one and lowering the other tilts the response about that point.
band_shape band_for_slider_row(const bank_timing *timing, uint32_t row);

/// These bands are 3 dB down at their edges, so their powers sum to the input's. With all the
/// length that they want, thirds meet class 1 of IEC 61260-1. Both edges have the same window.
band_shape band_for_measuring(const bank_timing *timing, uint32_t per_octave, uint32_t band);

/// A measuring band for the dynamics, which ends below half the sample rate. Beyond that lies each
/// tone's mirror image; a band that heard both would see them beat, and its gain would follow.
band_shape band_for_detecting(const bank_timing *timing, uint32_t per_octave, uint32_t band);

/// Which slider a band follows, as a fraction between two. Bands that spill onto no slider's centre
/// trace the edge between two thirds, so the sliders' curve is much the same at every resolution.
double band_slider_place(const bank_timing *timing, uint32_t per_octave, uint32_t band);

/// Gains at evenly spaced frequencies from 0 Hz up.
typedef struct {
    double spacing_hz;
    uint32_t count;
    float *gains;
} band_grid;

/// The response of the bands for filtering with these weights, to about 1% of each step between
/// two of them. Real-time safe.
void bands_respond(const bank_timing *timing, uint32_t per_octave, const float *weights,
                   const band_grid *grid);

/// The timing with no limit on length, for filters whose delay doesn't matter.
bank_timing bands_unlimited(double rate);

/// The lowest centre from which no band spills onto a neighbour's centre.
double bands_resolved_hz(const bank_timing *timing, uint32_t per_octave);

/// The length of a band's filter from its centre on, at its own tier.
uint32_t band_half_taps(const bank_timing *timing, const band_shape *shape);

/// Writes those taps; they are at most BANK_MAX_HALF_TAPS. It is fastest from the lowest band up.
void band_design(lowpass_designer *designer, const bank_timing *timing, const band_shape *shape,
                 double *taps);

/// The same for a measuring band, as a complex filter whose output's magnitude is a sine's peak.
/// Tap -n is the conjugate of tap n.
void band_design_complex(lowpass_designer *designer, const bank_timing *timing,
                         const band_shape *shape, double *re, double *im);

#endif
