// Sets the engine up, and sends each block along one of its two signal paths: that of steps.c at
// the linear-phase precisions, or that of cascade/zero.h.
#include "plugins/bank/engine.h"

#include "plugins/bank/engine_state.h"
#include "plugins/bank/steps.h"

#include <stdlib.h>

void *bank_new(bank_kind kind, uint32_t channels, double rate)
{
    bank_engine *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const bool splits = kind == BANK_SPLITTER;
    const stepper_spec spec = {
        .longest = bank_timing_for(rate, splits ? BANK_NORMAL : BANK_FULL),
        .tables = splits ? TABLES_SPLITTER : TABLES_SLIDERS,
        .channels = channels,
        .inputs = channels * (kind == BANK_VOCODER ? 2 : 1),
        .outputs = channels * (splits ? BANK_OCTAVES : 1),
        // The others' outputs read the input and the schedule, which don't reach back that far
        .hooks = {self, .carry = steps_carry, .may_lag = kind == BANK_EQUALISER},
    };
    self->kind = kind;
    response_init(&self->response, &spec.longest);
    self->zero = splits ? NULL : zero_new(kind, channels, rate, &self->dynamics);
    if (stepper_init(&self->stepper, &spec) &&
        curve_taps_init(&self->curve_taps, &self->stepper.cpu)) {
        self->records = alloc_zeroed(gpu_queue_places(self->stepper.queue), sizeof *self->records);
        self->listen.wishes = alloc_zeroed(stepper_lag_frames(&self->stepper) + 1, sizeof(bool));
    }
    if (!self->records || !self->listen.wishes || (!splits && !self->zero)) {
        bank_free(self);
        return NULL;
    }
    return self;
}

void bank_free(void *engine)
{
    bank_engine *self = engine;
    stepper_release(&self->stepper);
    zero_free(self->zero);
    free(self->records);
    free(self->listen.wishes);
    curve_taps_release(&self->curve_taps);
    free(self);
}

static bank_settings take_controls(bank_engine *self, const float *controls)
{
    gpu_queue_select(self->stepper.queue,
                     self->is_zero ? BACKEND_CPU : (backend_id)controls[PLUGIN_BACKEND]);
    self->is_metering = self->kind == BANK_EQUALISER && controls[BANK_METERS] > 0;
    self->listen.plays_removed = self->kind == BANK_EQUALISER && controls[BANK_LISTEN] > 0;
    const bank_settings settings =
        settings_from_controls(self->kind, &self->stepper.timing, controls);
    const bool is_finest = controls[BANK_RESOLUTION] == bank_controls[BANK_RESOLUTION].maximum;
    gpu_queue_expect_heavy(self->stepper.queue, settings.dynamics.mode.on && is_finest);
    return settings;
}

void bank_apply_curve(void *engine, const void *curve)
{
    bank_engine *self = engine;
    self->wanted_curve = &((const bank_curve *)curve)->design;
}

bool bank_needs_reset(const void *engine)
{
    const bank_engine *self = engine;
    // NOLINTNEXTLINE(*-suspicious-memory-comparison,cert-*): the same text gives the same bits
    return memcmp(&self->curve, self->wanted_curve, sizeof self->curve) != 0;
}

static void reset_weights(bank_engine *self, const bank_settings *settings)
{
    curve_taps *curve = self->curve.section_count > 0 ? &self->curve_taps : NULL;
    if (curve) {
        curve_taps_reset(curve, &self->curve, self->sliders, &self->stepper.timing);
        self->sliders = &curve->rows;
    }
    weights_reset(&self->weights, settings, curve != NULL);
    residual_reset(&self->residual, curve, &self->weights, &self->dynamics);
}

uint32_t bank_reset(void *engine, const float *controls, control_timing timing)
{
    bank_engine *self = engine;
    const bank_precision precision = (bank_precision)controls[BANK_PRECISION];
    const bank_timing wanted = bank_timing_for(self->stepper.timing.rate, precision);
    stepper_reset(&self->stepper, &wanted);
    self->is_zero = precision == BANK_ZERO;
    const bank_precision linear = self->is_zero ? BANK_FULL : precision; // Zero counts its bands
    self->sets = self->stepper.tables->sets[linear];
    self->sliders =
        self->kind == BANK_SPLITTER ? self->sets : &self->stepper.tables->sliders[linear];
    if (self->wanted_curve) {
        self->curve = *self->wanted_curve;
    }
    self->channels_used =
        self->kind == BANK_EQUALISER ? (bank_channels)controls[BANK_CHANNELS_USED] : BANK_BOTH;
    self->steady_steps = 0;

    const bank_settings settings = take_controls(self, controls);
    meters_reset(&self->meters, &wanted);
    const uint32_t lag_frames = self->is_zero ? 0 : stepper_lag_frames(&self->stepper);
    listen_reset(&self->listen, wanted.rate, lag_frames);
    if (self->is_zero) {
        zero_reset(self->zero, controls, &self->curve);
        return 0;
    }
    schedule_reset(&self->stepper.schedule, &settings, schedule_lead_ticks(&wanted, timing));
    dynamics_reset(&self->dynamics, &wanted, self->stepper.channels, &settings.dynamics);
    reset_weights(self, &settings);
    vocoder_reset(&self->vocoder, wanted.rate);
    return wanted.latency_frames + lag_frames;
}

void bank_configure(void *engine, const float *controls)
{
    bank_engine *self = engine;
    const bank_settings settings = take_controls(self, controls);
    if (self->is_zero) {
        zero_configure(self->zero, controls);
    } else {
        schedule_change(&self->stepper.schedule, &settings);
    }
}

static void process_at_zero(bank_engine *self, const plugin_block *block)
{
    zero_process(self->zero, block);
    steps_meter(self, block);
}

void bank_process(void *engine, const plugin_block *block)
{
    bank_engine *self = engine;
    void (*process)(bank_engine *, const plugin_block *) =
        self->is_zero ? process_at_zero : steps_process;
    if (self->kind != BANK_EQUALISER) {
        self->is_metering = block->watched;
    }
    if (self->channels_used == BANK_BOTH) {
        process(self, block);
    } else {
        float signal[PLUGIN_MAX_BLOCK];
        const plugin_block selected = channels_select(self->channels_used, block, signal);
        process(self, &selected);
        channels_restore(self->channels_used, block);
    }
    listen_run(&self->listen, block, self->stepper.channels);
}

static float resolved_hz(const bank_engine *self)
{
    if (self->is_zero) {
        return (float)bank_centre_hz(3, 0);
    }
    return self->sets[self->stepper.schedule.next.settings.dynamics.mode.resolution].resolved_hz;
}

backend_status bank_report(void *engine, float *controls)
{
    const bank_engine *self = engine;
    controls[BANK_RESOLVED] = resolved_hz(self);
    if (self->kind == BANK_EQUALISER) {
        memcpy(controls + BANK_FIRST_LEVEL, self->meters.levels_db, BANK_THIRDS * sizeof(float));
    }
    return self->is_zero ? (backend_status){BACKEND_CPU, 0, "Precision Zero runs on the CPU"}
                         : gpu_queue_status(self->stepper.queue);
}

void bank_display(const void *engine, void *display)
{
    const bank_engine *self = engine;
    bank_display_data *shown = display;
    *shown = (bank_display_data){.resolved_hz = resolved_hz(self),
                                 .nyquist_hz = (float)(self->stepper.timing.rate / 2)};
    memcpy(shown->curve_db, self->curve.display_db, sizeof shown->curve_db);
    memcpy(shown->levels_db, self->meters.levels_db, sizeof shown->levels_db);
    const response_source source = {
        .cpu = &self->stepper.cpu,
        .sliders = self->sliders,
        .dynamic = dynamic_bands(self, self->dynamics.mode),
        .dynamics = &self->dynamics,
        .gains = &self->residual.latest,
        .channels = self->stepper.channels,
        .slider_taps = self->weights.has_curve ? self->curve_taps.taps : NULL,
        .band_gains = curve_band_gains(self, self->dynamics.mode),
    };
    response_draw_gains(&source, shown);
    if (self->is_zero) {
        zero_display(self->zero, shown);
    } else {
        response_draw(&self->response, &source, shown);
    }
}
