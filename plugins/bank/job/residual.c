#include "plugins/bank/job/residual.h"

#include "plugins/bank/design/bands.h"
#include "plugins/bank/job/builder.h"

/// A third's rows reach to its neighbours' centres. At that resolution they have its band's shape.
static void find_least_gains(const dynamics_state *dynamics, uint32_t channels, float *gains)
{
    const uint32_t per_octave = bank_per_octave(dynamics->mode.resolution);
    const uint32_t per_third = per_octave / 3;
    const uint32_t bands = bands_in_use(dynamics->reference.timing.rate, per_octave);
    for (uint32_t third = 0; third < BANK_SLIDER_SLOTS; third++) {
        const uint32_t first = per_third == 1 ? third : (MAX(third, 1) - 1) * per_third;
        const uint32_t end = MIN((third + 1) * per_third, bands);
        gains[third] = 1;
        for (uint32_t band = MIN(first, bands - 1); band < end && dynamics->mode.on; band++) {
            const float gain = dynamics_least_gain(dynamics, channels, band);
            gains[third] = MIN(gains[third], gain);
        }
    }
}

/// Returns whether the curve's rows have changed.
static bool design_curve(residual_state *self, const residual_plan *plan, const float *gains,
                         const dynamics_state *dynamics)
{
    curve_weights weights;
    for (uint32_t row = 0; row < BANK_SLIDER_ROWS; row++) {
        const float share = plan->fade * gains[row / 2];
        const float wet = plan->glides.wet;
        weights.of_curve[row] =
            (1 - plan->fade + share) * wet * glides_row_gain(&plan->glides, row);
        weights.of_staircase[row] = -share * wet * plan->glides.sliders[row / 2];
    }
    if (dynamics->mode.on) {
        curve_taps_use_bands(self->curve, dynamics->mode.resolution);
    }
    return curve_taps_update(self->curve, &weights);
}

static void weigh_curve(const curve_taps *curve, float newer_share, bank_gains *gains)
{
    for (uint32_t row = 0; row < BANK_CARRIED_ROWS; row++) {
        gains->slider_weights[row] = row == curve->newer ? newer_share : 1 - newer_share;
    }
}

void residual_reset(residual_state *self, curve_taps *curve, const weight_state *weights,
                    const dynamics_state *dynamics)
{
    *self = (residual_state){curve, .latest = weights->latest};
    if (curve) {
        float gains[BANK_SLIDER_SLOTS];
        find_least_gains(dynamics, BANK_CHANNELS, gains);
        design_curve(self, &weights->residual, gains, dynamics);
        weigh_curve(curve, 1, &self->latest);
    }
}

static void add_slopes(residual_state *self, const bank_glides *glides, const float *gains,
                       bank_job *job)
{
    for (uint32_t row = 0; row < BANK_SLIDER_ROWS; row++) {
        const float before = self->slopes[row];
        self->slopes[row] =
            gains[row / 2] * (glides_row_gain(glides, row) - glides->sliders[row / 2]);
        for (uint32_t knot = 0; knot < bank_own_knots(job); knot++) {
            bank_gains *own = &job->gains[knot];
            own->slider_weights[row] +=
                own->dynamic_offset * lerp(before, self->slopes[row], weights_ramp(job, knot));
        }
    }
}

void residual_submit(residual_state *self, const residual_plan *plan,
                     const dynamics_state *dynamics, const gpu_step *next)
{
    bank_job *job = next->input;
    float gains[BANK_SLIDER_SLOTS];
    if (plan->is_needed) {
        find_least_gains(dynamics, job->channels, gains);
    }
    if (plan->is_needed && self->curve) {
        const bool moves = design_curve(self, plan, gains, dynamics);
        for (uint32_t knot = 0; knot < bank_own_knots(job); knot++) {
            weigh_curve(self->curve, moves ? weights_ramp(job, knot) : 1, &job->gains[knot]);
        }
        if (next->size.input_bytes > 0) {
            builder_carry_rows(job, &self->curve->rows, self->curve->taps, self->curve->serial);
        }
    } else if (plan->is_needed) {
        add_slopes(self, &plan->glides, gains, job);
    } else {
        memset(self->slopes, 0, sizeof self->slopes);
    }
    self->latest = job->gains[bank_own_knots(job) - 1];
}
