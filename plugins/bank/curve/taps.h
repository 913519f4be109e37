// The curve at the linear-phase precisions, by the frequency-sampling method (Rabiner and Schafer,
// "Recursive and nonrecursive realizations of digital filters designed by frequency sampling
// techniques", 1971). At each tier, the sliders' filter is transformed, multiplied by the curve's
// gains and cut to length. A job carries the results in place of the sliders' rows.
//
// While the sliders or the dynamics move, that is done anew in each step. So each tier has two
// rows, and the job's weights go from the older to the newer. All but init and release is real-time
// safe.
#ifndef WARPFX_PLUGINS_BANK_CURVE_TAPS_H
#define WARPFX_PLUGINS_BANK_CURVE_TAPS_H

#include "common/dsp/fft.h"
#include "plugins/bank/curve/curve.h"
#include "plugins/bank/job/job.h"

/// Of each of the sliders' rows: through the curve, and through the staircase that the dynamic
/// bands make of it.
typedef struct {
    float of_curve[BANK_SLIDER_ROWS], of_staircase[BANK_SLIDER_ROWS];
} curve_weights;

typedef struct {
    band_set rows; ///< Their `taps_at` count from the start of `taps`
    float taps[BANK_MAX_FILTERS * BANK_CARRIED_ROWS * BANK_CARRIED_HALF_TAPS];
    uint32_t newer; ///< Of the two rows
    uint32_t serial;
    curve_weights weights; ///< That the newer row has

    float staircase[BANK_MAX_FILTERS][CURVE_TRANSFORM_FRAMES / 2 + 1]; ///< As the tiers' gains
    uint32_t resolution; ///< Of that; TABLES_RESOLUTIONS while there is none

    const curve_design *curve;
    const band_set *sliders;
    bank_timing timing;
    const bank_cpu *cpu;
    fft_plan plan;
} curve_taps;

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool curve_taps_init(curve_taps *self, const bank_cpu *cpu);
void curve_taps_release(curve_taps *self);

/// Lays out the rows. An update must follow.
void curve_taps_reset(curve_taps *self, const curve_design *curve, const band_set *sliders,
                      const bank_timing *timing);

/// From now on the staircase is that of these bands.
void curve_taps_use_bands(curve_taps *self, uint32_t resolution);

/// Brings the newer row to these weights. Returns whether it was another one before.
bool curve_taps_update(curve_taps *self, const curve_weights *weights);

#endif
