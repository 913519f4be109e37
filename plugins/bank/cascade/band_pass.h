// Fourth-order Butterworth band-pass filters side by side, as in an analogue channel vocoder
// (Dudley, "Remaking speech", 1939). They detect each band's power with no lookahead, and they
// filter the vocoder's carrier.
//
// The power is the Teager-Kaiser energy (Kaiser, "On a simple algorithm to calculate the 'energy'
// of a signal", 1990) of a state-variable filter's outputs: band^2 - high * low. For a sine that is
// its squared peak, with no ripple. All of it is real-time safe, and the structs need the alignment
// of alloc_zeroed().
#ifndef WARPFX_PLUGINS_BANK_CASCADE_BAND_PASS_H
#define WARPFX_PLUGINS_BANK_CASCADE_BAND_PASS_H

#include "plugins/bank/cascade/cascade.h"

enum {
    BAND_PASS_STAGES = 2
};

/// The terms of svf.h that move the states, for each band.
typedef struct {
    _Alignas(CACHE_LINE_BYTES) float tuning[BANK_BAND_SLOTS];
    float drive[BANK_BAND_SLOTS], loss[BANK_BAND_SLOTS];
} band_pass_stage;

typedef struct {
    band_pass_stage stages[BAND_PASS_STAGES];
    float scale[BANK_BAND_SLOTS];          ///< Brings a band's raw output to a gain of 1
    float inverse_tuning[BANK_BAND_SLOTS]; ///< Of the last stage
    float own_share[BANK_BAND_SLOTS];      ///< Of its width; less than 1 if it was widened
    uint32_t bands;
} band_pass_filters;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) float at[BANK_CHANNELS][BAND_PASS_STAGES][2][BANK_BAND_SLOTS];
} band_pass_states;

/// A number for each band of each channel.
typedef struct {
    _Alignas(CACHE_LINE_BYTES) float at[BANK_CHANNELS][BANK_BAND_SLOTS];
} band_values;

typedef struct {
    /// Adds the power of each band's raw output at each frame of the input to `sums`.
    void (*detect)(const band_pass_filters *filters, band_pass_states *states,
                   const tick_audio *audio, band_values *sums);

    /// Sums the bands' raw outputs, with weights that follow the spline through three knots.
    void (*mix)(const band_pass_filters *filters, band_pass_states *states, const tick_audio *audio,
                const band_values *const knots[BANK_TICK_KNOTS]);
} band_pass_loops;

SIMD_DECLARE(band_pass_loops, band_pass);

/// Neighbours cross at -3 dB. A band that is narrower than `least_width_hz` is widened to that.
void band_pass_design(band_pass_filters *self, double rate, uint32_t per_octave,
                      double least_width_hz);

#endif
