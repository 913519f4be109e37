// What engine.c and steps.c share.
#ifndef WARPFX_PLUGINS_BANK_ENGINE_STATE_H
#define WARPFX_PLUGINS_BANK_ENGINE_STATE_H

#include "plugins/bank/cascade/zero.h"
#include "plugins/bank/channels.h"
#include "plugins/bank/display/meters.h"
#include "plugins/bank/display/response.h"
#include "plugins/bank/job/residual.h"
#include "plugins/bank/listen.h"
#include "plugins/bank/stepper.h"

/// What steps_carry() needs of a step.
typedef struct {
    dynamics_plan plan;
    residual_plan residual;
    float heard[BANK_CHANNELS][TREE_MAX_FRAMES]; ///< By a relative threshold, as it came in
} step_record;

typedef struct {
    bank_stepper stepper;
    response_tables response;
    bank_kind kind;
    const band_set *sets;    ///< At this precision, by resolution
    const band_set *sliders; ///< Or the splitter's octaves, or the curve's rows
    step_record *records;    ///< One for each of the queue's places
    uint32_t steady_steps;   ///< How many in a row have submitted a steady one
    bool is_metering;        ///< By the Filter Bank's switch; the others, while they are watched
    bool is_zero;
    bank_channels channels_used;

    weight_state weights;
    dynamics_state dynamics;
    residual_state residual;
    bank_meters meters;
    vocoder_output vocoder;
    bank_listen listen;
    zero_path *zero; ///< NULL if the plugin lacks that precision

    const curve_design *wanted_curve; ///< NULL until the first is applied
    curve_design curve;               ///< In use since the last reset
    curve_taps curve_taps;
} bank_engine;

static inline const band_set *dynamic_bands(const bank_engine *self, dynamics_mode mode)
{
    return mode.on ? &self->sets[mode.resolution] : NULL;
}

static inline const float *curve_band_gains(const bank_engine *self, dynamics_mode mode)
{
    return self->weights.has_curve && mode.on ? self->curve.band_gains[mode.resolution] : NULL;
}

#endif
