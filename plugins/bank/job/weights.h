// The weights of each job's bands. Dynamics fade in and out; while they are on, their own bands
// carry the sliders, in place of the thirds:
//
//   out = dry * in + (1 - fade) * wet * sum of (slider - 1) * third
//                  +      fade  * wet * sum of (slider * gain - 1) * band
//
// With a curve, the rows of curve/taps.h take the place of the first line:
//
//   out = (1 - fade) * row + fade * (dry * in + wet * sum of (slider * curve * gain - 1) * band)
//
// Without one, flat sliders leave the input exactly as it is. A vocoder's bands stand alone, with
// no "- 1". All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_JOB_WEIGHTS_H
#define WARPFX_PLUGINS_BANK_JOB_WEIGHTS_H

#include "plugins/bank/curve/taps.h"
#include "plugins/bank/dynamics/dynamics.h"
#include "plugins/bank/schedule.h"

/// What lasts from one job to the next.
typedef struct {
    /// How far the dynamics have faded in at the last two knots, up to GLIDE_TICKS.
    uint32_t fade_ticks[2];
    dynamics_plan dynamics; ///< Of the latest job
    curve_taps *curve;      ///< NULL if there is none
    bank_gains latest;      ///< Of the last knot, which the next job shares
} weight_state;

void weights_reset(weight_state *state, const bank_settings *settings, curve_taps *curve);

/// Writes the gains of the job that starts at `tick`, whose `ticks` must be set, and brings the
/// dynamics' plan to the settings of that time.
void weights_build(weight_state *state, const bank_schedule *schedule, uint32_t tick,
                   bank_job *job);

#endif
