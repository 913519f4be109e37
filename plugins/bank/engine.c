// The signal path. process() trades the host's frames for those of a finished step, and each time
// that a step is full, step() moves everything on by one:
//
//   input -> decimation -> builder -> the job: measure, follow, filter -> interpolation -> output
//                            ^               ^          |
//   controls -> schedule -> weights          dynamics <-+
//
// Offline, the Filter Bank builds its jobs many steps ahead. Only carry() then touches the
// dynamics, and on another thread.
//
// Once the input has been silent for longer than any filter is long, jobs are withheld. Envelopes
// and meters go on without them, so all outputs are the same as with them.
//
// Precision Zero has a path of its own, in cascade/zero.h; only its meters work in steps.
// design/timing.h explains steps, ticks and tiers, and job/format.h the job.
#include "plugins/bank/engine.h"

#include "plugins/bank/cascade/zero.h"
#include "plugins/bank/channels.h"
#include "plugins/bank/display/meters.h"
#include "plugins/bank/display/response.h"
#include "plugins/bank/job/builder.h"
#include "plugins/bank/job/job.h"
#include "plugins/bank/job/weights.h"
#include "plugins/bank/listen.h"
#include "plugins/bank/multirate/decimation.h"
#include "plugins/bank/multirate/interpolation.h"
#include "plugins/bank/multirate/split.h"

#include <stdlib.h>

/// What carry() needs of a step.
typedef struct {
    dynamics_plan plan;
    float heard[BANK_CHANNELS][TREE_MAX_FRAMES]; ///< By a relative threshold, as it came in
} step_record;

typedef struct {
    bank_cpu cpu;
    bank_kind kind;
    uint32_t channels;
    uint32_t now; ///< Frames taken in
    bank_timing timing;
    const bank_tables *tables;
    const band_set *sets;    ///< At this precision, by resolution
    const band_set *sliders; ///< Or the splitter's octaves, or the curve's rows
    bool is_metering;        ///< By the Filter Bank's switch; the others, while they are watched
    gpu_queue *queue;
    step_record *records;  ///< One for each of its places
    bool was_sounding;     ///< The step that was collected last had a job
    uint32_t steady_steps; ///< How many in a row have submitted a steady one

    bank_decimation decimation;
    bank_interpolation interpolation;
    response_tables response;
    bank_schedule schedule;
    weight_state weights;
    dynamics_state dynamics;
    bank_meters meters;
    vocoder_output vocoder;
    bank_channels channels_used;
    bank_listen listen;
    zero_path *zero; ///< NULL if the plugin lacks that precision
    bool is_zero;

    const curve_design *wanted_curve; ///< NULL until the first is applied
    curve_design curve;               ///< In use since the last reset
    curve_taps curve_taps;
} bank_engine;

static const band_set *dynamic_bands(const bank_engine *self, dynamics_mode mode)
{
    return mode.on ? &self->sets[mode.resolution] : NULL;
}

static const float *curve_band_gains(const bank_engine *self, dynamics_mode mode)
{
    return self->weights.curve && mode.on ? self->curve.band_gains[mode.resolution] : NULL;
}

static uint32_t lag_frames(const bank_engine *self)
{
    return self->is_zero ? 0 : gpu_queue_lag(self->queue) * self->timing.step_frames;
}

/// Brings the envelopes from one job to the next.
static void carry(void *engine, const gpu_step *last, const gpu_step *next)
{
    bank_engine *self = engine;
    const step_record *record = &self->records[next->place];
    dynamics_adopt(&self->dynamics, &record->plan);
    if (last) {
        const tick_audio heard = {self->channels, self->timing.step_frames,
                                  .in = {record->heard[0], record->heard[1]}};
        reference_hear(&self->dynamics.reference, &heard);
        dynamics_collect(&self->dynamics, self->cpu.envelopes, last->input, last->output);
    }
    dynamics_submit(&self->dynamics, next->input);
}

/// The timing must be that of the longest precision, which sizes every buffer.
static bool take_memory(bank_engine *self)
{
    const bank_timing *longest = &self->timing;
    const bool splitter = self->kind == BANK_SPLITTER;
    self->tables = tables_acquire(longest->rate, splitter ? TABLES_SPLITTER : TABLES_SLIDERS);
    const uint32_t inputs = self->channels * (self->kind == BANK_VOCODER ? 2 : 1);
    const uint32_t outputs = self->channels * (splitter ? BANK_OCTAVES : 1);
    if (self->tables && bank_cpu_init(&self->cpu, self->tables) &&
        curve_taps_init(&self->curve_taps, &self->cpu) &&
        decimation_init(&self->decimation, longest, inputs) &&
        interpolation_init(&self->interpolation, longest, self->channels, outputs)) {
        gpu_queue_spec spec = bank_queue_spec(&self->cpu, self->tables, longest, self->channels);
        // The others' outputs read the input and the schedule, which don't reach back that far
        spec.hooks =
            (gpu_step_hooks){self, .carry = carry, .may_lag = self->kind == BANK_EQUALISER};
        self->queue = gpu_queue_new(&spec);
    }
    if (!self->queue) {
        return false;
    }
    self->records = alloc_zeroed(gpu_queue_places(self->queue), sizeof *self->records);
    self->listen.wishes = alloc_zeroed(lag_frames(self) + 1, sizeof(bool));
    return self->records && self->listen.wishes;
}

void *bank_new(bank_kind kind, uint32_t channels, double rate)
{
    bank_engine *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->kind = kind;
    self->channels = channels;
    self->timing = bank_timing_for(rate, kind == BANK_SPLITTER ? BANK_NORMAL : BANK_FULL);
    response_init(&self->response, &self->timing);
    const bool has_zero = kind == BANK_EQUALISER || kind == BANK_VOCODER;
    self->zero = has_zero ? zero_new(kind, channels, rate, &self->dynamics) : NULL;
    if (!take_memory(self) || (has_zero && !self->zero)) {
        bank_free(self);
        return NULL;
    }
    return self;
}

void bank_free(void *engine)
{
    bank_engine *self = engine;
    gpu_queue_free(self->queue);
    zero_free(self->zero);
    bank_cpu_release(&self->cpu);
    free(self->records);
    free(self->listen.wishes);
    tables_release(self->tables);
    curve_taps_release(&self->curve_taps);
    decimation_release(&self->decimation);
    interpolation_release(&self->interpolation);
    free(self);
}

static bank_settings take_controls(bank_engine *self, const float *controls)
{
    gpu_queue_select(self->queue,
                     self->is_zero ? BACKEND_CPU : (backend_id)controls[PLUGIN_BACKEND]);
    self->is_metering = self->kind == BANK_EQUALISER && controls[BANK_METERS] > 0;
    self->listen.plays_removed = self->kind == BANK_EQUALISER && controls[BANK_LISTEN] > 0;
    const bank_settings settings = settings_from_controls(self->kind, &self->timing, controls);
    const bool is_finest = controls[BANK_RESOLUTION] == bank_controls[BANK_RESOLUTION].maximum;
    gpu_queue_expect_heavy(self->queue, settings.dynamics.mode.on && is_finest);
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
        curve_taps_reset(curve, &self->curve, self->sliders, &self->timing, &settings->glides);
        self->sliders = &curve->rows;
    }
    weights_reset(&self->weights, &settings->dynamics, curve);
}

uint32_t bank_reset(void *engine, const float *controls, control_timing timing)
{
    bank_engine *self = engine;
    const bank_precision precision = (bank_precision)controls[BANK_PRECISION];
    gpu_queue_clear(self->queue);
    self->timing = bank_timing_for(self->timing.rate, precision);
    self->is_zero = precision == BANK_ZERO;
    self->sets =
        self->tables->sets[self->is_zero ? BANK_FULL : precision]; // Zero counts their bands
    self->sliders = self->kind == BANK_SPLITTER || self->is_zero
                        ? self->sets
                        : &self->tables->sliders[precision];
    if (self->wanted_curve) {
        self->curve = *self->wanted_curve;
    }
    self->channels_used =
        self->kind == BANK_EQUALISER ? (bank_channels)controls[BANK_CHANNELS_USED] : BANK_BOTH;
    self->now = 0;
    self->was_sounding = false;
    self->steady_steps = 0;
    decimation_reset(&self->decimation);
    interpolation_reset(&self->interpolation, &self->timing);

    const bank_settings settings = take_controls(self, controls);
    meters_reset(&self->meters, &self->timing);
    listen_reset(&self->listen, self->timing.rate, lag_frames(self));
    if (self->is_zero) {
        zero_reset(self->zero, controls, &self->curve);
        return 0;
    }
    schedule_reset(&self->schedule, &settings, schedule_lead_ticks(&self->timing, timing));
    dynamics_reset(&self->dynamics, &self->timing, &settings.dynamics);
    reset_weights(self, &settings);
    vocoder_reset(&self->vocoder, self->timing.rate);
    return self->timing.latency_frames + lag_frames(self);
}

void bank_configure(void *engine, const float *controls)
{
    bank_engine *self = engine;
    const bank_settings settings = take_controls(self, controls);
    if (self->is_zero) {
        zero_configure(self->zero, controls);
    } else {
        schedule_change(&self->schedule, &settings);
    }
}

/// Fills in all of the next job but its envelopes. Returns false if all its audio is 0; such a job
/// has only its gains and counts.
static bool build(bank_engine *self, bank_job *job)
{
    const bank_timing *timing = &self->timing;
    job->ticks = timing->ticks;
    job->channels = self->channels;
    weights_build(&self->weights, &self->schedule,
                  bank_job_start(timing, self->now) >> timing->last_tier, job);
    const dynamics_mode mode = self->weights.dynamics.settings.mode;
    if (self->kind == BANK_SPLITTER) {
        split_gains(job);
    }
    const builder_request request = {
        .timing = timing,
        .now = self->now,
        .steady_steps = self->steady_steps,
        .main = self->decimation.trees,
        .side_chain = self->decimation.trees + (self->decimation.inputs - self->channels),
        .sliders = self->sliders,
        .dynamic = dynamic_bands(self, mode),
        .meters = self->is_metering ? &self->tables->meters : NULL,
        .slider_taps = self->weights.curve ? self->curve_taps.taps : NULL,
        .band_gains = curve_band_gains(self, mode),
        .taps_serial = self->weights.curve ? self->curve_taps.serial : 0,
    };
    const bool sounds = decimation_step(&self->decimation, timing, self->now, self->is_metering);
    (sounds ? builder_fill : builder_fill_silent)(&request, job);
    return sounds;
}

/// For the coming step, which came in from `frame` on.
static void finish_vocoding(bank_engine *self, uint32_t frame)
{
    const uint32_t tick_frames = self->timing.tick_frames;
    float inputs[2 * BANK_CHANNELS][TREE_MAX_FRAMES / BANK_MAX_TICKS];
    const float *const side_chain[] = {inputs[2], inputs[3]};
    vocoder_gains knots[BANK_TICK_KNOTS];
    for (uint32_t first = 0; first < self->timing.step_frames; first += tick_frames) {
        for (uint32_t k = 0; k < BANK_TICK_KNOTS; k++) {
            knots[k] =
                schedule_glides(&self->schedule, (frame + first) / tick_frames + k - 1).vocoder;
        }
        for (size_t i = 0; i < COUNT_OF(inputs); i++) {
            ring_read(&self->decimation.trees[i].tiers[0], frame + first, inputs[i], tick_frames);
        }
        float *const *steps = self->interpolation.steps;
        const tick_audio audio = {BANK_CHANNELS,
                                  tick_frames,
                                  0,
                                  tick_frames,
                                  {inputs[0], inputs[1]},
                                  {steps[0] + first, steps[1] + first}};
        vocoder_finish(&self->vocoder, &audio, side_chain, knots);
    }
}

/// Turns a job's result into the audio of the coming step.
static void interpolate(bank_engine *self, const bank_job *job, const bank_result *result)
{
    const bank_timing *timing = &self->timing;
    const uint32_t start =
        bank_job_start(timing, self->now - lag_frames(self) - timing->step_frames);
    interpolation_take(&self->interpolation, &self->sets[0], job, result, start);
    if (self->kind == BANK_SPLITTER) {
        interpolation_keep_apart(&self->interpolation, timing, &self->sets[0], start);
        split_finish(&self->interpolation, self->sets[0].bands, self->decimation.trees,
                     start - timing->interpolation_frames, timing, &self->schedule);
    } else {
        interpolation_sum(&self->interpolation, timing, start);
    }
    if (self->kind == BANK_VOCODER) {
        finish_vocoding(self, start - timing->interpolation_frames);
    }
}

static void collect(bank_engine *self)
{
    static const float no_power[BANK_SLIDER_SLOTS];
    const bank_job *job = gpu_queue_due_step(self->queue)->input;
    const bank_result *result = gpu_queue_collect(self->queue);
    if (result) {
        interpolate(self, job, result);
    } else if (self->was_sounding) {
        interpolation_reset(&self->interpolation, &self->timing);
    }
    self->was_sounding = result != NULL;
    meters_update(&self->meters, result ? result->meter_power : no_power, job->first_meter,
                  job->end_meter);
}

/// A relative threshold hears the step that has just come in, a lookahead before the detectors.
static void record_step(bank_engine *self)
{
    step_record *record = &self->records[gpu_queue_next_place(self->queue)];
    const octave_tree *heard = self->decimation.trees + (self->decimation.inputs - self->channels);
    const uint32_t frames = self->timing.step_frames;
    record->plan = self->weights.dynamics;
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        ring_read(&heard[channel].tiers[0], self->now - frames, record->heard[channel], frames);
    }
}

static void step(bank_engine *self)
{
    bank_job *job = gpu_queue_input(self->queue);
    const bool sounds = build(self, job);
    const gpu_job_size size = sounds ? bank_job_size(job) : (gpu_job_size){0};
    self->steady_steps =
        sounds && job->steady ? MIN(self->steady_steps + 1, self->timing.span_steps) : 0;
    record_step(self);
    if (gpu_queue_pending(self->queue)) {
        collect(self);
    }
    gpu_queue_submit(self->queue, &size);
}

/// Takes the block's frames from `done` on, up to the end of the step. Returns how many.
static uint32_t take_input(bank_engine *self, const plugin_block *block, uint32_t done)
{
    const uint32_t step_frames = self->timing.step_frames;
    const uint32_t frames =
        MIN(block->frames - done, step_frames - (self->now & (step_frames - 1)));
    decimation_write(&self->decimation, self->now, block->in, done, frames);
    self->now += frames;
    return frames;
}

static void process_in_steps(bank_engine *self, const plugin_block *block)
{
    const uint32_t step_frames = self->timing.step_frames;
    gpu_queue_set_offline(self->queue, block->offline);
    for (uint32_t done = 0; done < block->frames;) {
        const uint32_t start = self->now, into_step = start & (step_frames - 1);
        const uint32_t frames = take_input(self, block, done);
        interpolation_read(&self->interpolation, into_step, block->out, done, frames);
        schedule_pass(&self->schedule, &self->timing, start, frames);
        done += frames;
        if (into_step + frames == step_frames) {
            step(self);
        }
    }
    gpu_queue_end_block(self->queue);
}

/// At Zero, a step is a job with no filters, and the CPU does it at once.
static void meter_step(bank_engine *self)
{
    static const band_set no_bands;
    const builder_request request = {
        .timing = &self->timing,
        .now = self->now,
        .main = self->decimation.trees,
        .side_chain = self->decimation.trees + (self->decimation.inputs - self->channels),
        .sliders = &no_bands,
        .meters = &self->tables->meters,
    };
    bank_job *job = gpu_queue_input(self->queue);
    job->ticks = self->timing.ticks;
    job->channels = self->channels;
    bank_result result;
    if (decimation_step(&self->decimation, &self->timing, self->now, true)) {
        builder_fill(&request, job);
        bank_job_run(&self->cpu, job, &result);
    } else {
        builder_fill_silent(&request, job);
        memset(result.meter_power, 0, sizeof result.meter_power);
    }
    meters_update(&self->meters, result.meter_power, job->first_meter, job->end_meter);
}

static void process_at_zero(bank_engine *self, const plugin_block *block)
{
    zero_process(self->zero, block);
    if (!self->is_metering && self->now != 0) { // The meters will start afresh
        self->now = 0;
        decimation_reset(&self->decimation);
        meters_reset(&self->meters, &self->timing);
    }
    for (uint32_t done = 0; done < block->frames && self->is_metering;) {
        done += take_input(self, block, done);
        if ((self->now & (self->timing.step_frames - 1)) == 0) {
            meter_step(self);
        }
    }
}

void bank_process(void *engine, const plugin_block *block)
{
    bank_engine *self = engine;
    void (*process)(bank_engine *, const plugin_block *) =
        self->is_zero ? process_at_zero : process_in_steps;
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
    listen_run(&self->listen, block, self->channels);
}

static float resolved_hz(const bank_engine *self)
{
    if (self->is_zero) {
        return (float)bank_centre_hz(3, 0);
    }
    return self->sets[self->schedule.next.settings.dynamics.mode.resolution].resolved_hz;
}

backend_status bank_report(void *engine, float *controls)
{
    const bank_engine *self = engine;
    controls[BANK_RESOLVED] = resolved_hz(self);
    if (self->kind == BANK_EQUALISER) {
        memcpy(controls + BANK_FIRST_LEVEL, self->meters.levels_db, BANK_THIRDS * sizeof(float));
    }
    return self->is_zero ? (backend_status){BACKEND_CPU, 0, "Precision Zero runs on the CPU"}
                         : gpu_queue_status(self->queue);
}

void bank_display(void *engine, void *display)
{
    const bank_engine *self = engine;
    bank_display_data *shown = display;
    *shown = (bank_display_data){.resolved_hz = resolved_hz(self),
                                 .nyquist_hz = (float)(self->timing.rate / 2)};
    memcpy(shown->curve_db, self->curve.display_db, sizeof shown->curve_db);
    memcpy(shown->levels_db, self->meters.levels_db, sizeof shown->levels_db);
    const response_source source = {
        .cpu = &self->cpu,
        .sliders = self->sliders,
        .dynamic = dynamic_bands(self, self->dynamics.mode),
        .dynamics = &self->dynamics,
        .gains = &self->weights.latest,
        .channels = self->channels,
        .slider_taps = self->weights.curve ? self->curve_taps.taps : NULL,
        .band_gains = curve_band_gains(self, self->dynamics.mode),
    };
    response_draw_gains(&source, shown);
    if (self->is_zero) {
        zero_display(self->zero, shown);
    } else {
        response_draw(&self->response, &source, shown);
    }
}
