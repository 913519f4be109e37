// What the dynamic bands can't make of the response. Each has one weight, so they turn a slope or a
// loaded curve into a staircase, and the sliders' rows add the difference. That residual must be
// turned down with the bands. So each row takes the least gain of the bands under it as the job
// starts, and reaches that as the job ends.
//
// It needs the envelopes, and so runs between two jobs. All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_JOB_RESIDUAL_H
#define WARPFX_PLUGINS_BANK_JOB_RESIDUAL_H

#include "plugins/bank/curve/taps.h"
#include "plugins/bank/job/weights.h"

typedef struct {
    curve_taps *curve;              ///< NULL if there is none
    float slopes[BANK_SLIDER_ROWS]; ///< Without one: the residual's weights in the last job
    bank_gains latest;              ///< Of its last knot
} residual_state;

/// Call it once the weights and the dynamics have been reset.
void residual_reset(residual_state *self, curve_taps *curve, const weight_state *weights,
                    const dynamics_state *dynamics);

/// Completes the slider rows of the next step's job, whose dynamics have been adopted.
void residual_submit(residual_state *self, const residual_plan *plan,
                     const dynamics_state *dynamics, const gpu_step *next);

#endif
