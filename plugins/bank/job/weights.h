// The weights of each job's bands. Dynamics fade in and out; while they are on, their own bands
// carry the sliders, in place of the thirds:
//
//   out = dry * in + (1 - fade) * wet * sum of (slider - 1) * third
//                  +      fade  * wet * sum of (slider * gain - 1) * band
//
// With a curve, the rows of curve/taps.h take the place of the first line, and each dynamic band
// has the curve's mean gain too. residual.h adds what the bands lack of a curve or a slope. Without
// either, flat sliders leave the input exactly as it is. A vocoder's bands stand alone, with no
// "- 1". All of it is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_JOB_WEIGHTS_H
#define WARPFX_PLUGINS_BANK_JOB_WEIGHTS_H

#include "plugins/bank/dynamics/dynamics.h"
#include "plugins/bank/schedule.h"

/// What residual.h needs of a job.
typedef struct {
    bool is_needed;
    bool has_slopes;
    float fade;         ///< At the job's last knot
    bank_glides glides; ///< The same
} residual_plan;

/// What lasts from one job to the next.
typedef struct {
    /// How far the dynamics have faded in at the last two knots, up to GLIDE_TICKS.
    uint32_t fade_ticks[2];
    dynamics_plan dynamics; ///< Of the latest job
    residual_plan residual; ///< The same
    bool has_curve;
    bank_gains latest; ///< Of the last knot, which the next job shares
} weight_state;

void weights_reset(weight_state *state, const bank_settings *settings, bool has_curve);

/// Writes the gains of the job that starts at `tick`, whose `ticks` must be set, and brings the
/// dynamics' plan to the settings of that time.
void weights_build(weight_state *state, const bank_schedule *schedule, uint32_t tick,
                   bank_job *job);

/// From 0 at the knots that a job shares with the one before, to 1 at those of the one after.
static inline float weights_ramp(const bank_job *job, uint32_t knot)
{
    return (float)(CLAMP(knot, 1, job->ticks) - 1) / (float)(job->ticks - 1);
}

#endif
