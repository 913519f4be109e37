// The linear-phase signal path. A block's frames are traded for those of a finished step, and each
// time that a step is full, step() moves everything on by one:
//
//   input -> decimation -> builder -> the job: measure, follow, filter -> interpolation -> output
//                            ^               ^          |
//   controls -> schedule -> weights          dynamics <-+
//
// A step() works at three times. It decimates the newest input, which a relative threshold hears.
// It builds the job for the audio of a lookahead earlier, with the settings of that time. And it
// collects the job of a step before that, whose audio plays next.
//
// Offline, the Filter Bank builds its jobs many steps ahead. Only steps_carry() then touches the
// dynamics and the residual, and on another thread.
//
// Once the input has been silent for longer than any filter is long, jobs are withheld. Envelopes
// and meters go on without them, so all outputs are the same as with them.
//
// design/timing.h explains steps, ticks and tiers, and job/format.h the job.
#include "plugins/bank/steps.h"

#include "plugins/bank/job/builder.h"
#include "plugins/bank/multirate/split.h"

void steps_carry(void *engine, const gpu_step *last, const gpu_step *next)
{
    bank_engine *self = engine;
    const step_record *record = &self->records[next->place];
    dynamics_adopt(&self->dynamics, &record->plan);
    if (record->plan.settings.mode.on) {
        const tick_audio heard = {self->stepper.channels, self->stepper.timing.step_frames,
                                  .in = {record->heard[0], record->heard[1]}};
        reference_hear(&self->dynamics.reference, &heard);
    }
    dynamics_collect(&self->dynamics, self->stepper.cpu.envelopes, last);
    dynamics_submit(&self->dynamics, next->input);
    residual_submit(&self->residual, &record->residual, &self->dynamics, next);
}

/// What the detectors hear: the vocoder's side-chain, or else the input.
static const octave_tree *heard_trees(const bank_engine *self)
{
    return self->stepper.decimation.trees +
           (self->stepper.decimation.inputs - self->stepper.channels);
}

/// Starts a job on the step that has just come in. The request has no bands yet.
static builder_request begin_job(const bank_engine *self, bank_job *job)
{
    static const band_set no_bands;
    job->ticks = self->stepper.timing.ticks;
    job->channels = self->stepper.channels;
    return (builder_request){
        .timing = &self->stepper.timing,
        .now = self->stepper.now,
        .steady_steps = self->steady_steps,
        .main = self->stepper.decimation.trees,
        .side_chain = heard_trees(self),
        .sliders = &no_bands,
        .meters = self->is_metering ? &self->stepper.tables->meters : NULL,
    };
}

/// Decimates the step, and gives the job its audio. Returns false if that is all 0; such a job has
/// only its gains and counts.
static bool finish_job(bank_engine *self, const builder_request *request, bank_job *job)
{
    const bool sounds = decimation_step(&self->stepper.decimation, &self->stepper.timing,
                                        self->stepper.now, self->is_metering);
    (sounds ? builder_fill : builder_fill_silent)(request, job);
    return sounds;
}

/// Fills in all of the next job but its envelopes. Returns whether it has any sound.
static bool build(bank_engine *self, bank_job *job)
{
    builder_request request = begin_job(self, job);
    weights_build(&self->weights, &self->stepper.schedule, stepper_next_tick(&self->stepper), job);
    if (self->kind == BANK_SPLITTER) {
        split_gains(job);
    }
    const dynamics_mode mode = self->weights.dynamics.settings.mode;
    request.sliders = self->sliders;
    request.dynamic = dynamic_bands(self, mode);
    request.band_gains = curve_band_gains(self, mode);
    request.has_residual = self->weights.residual.is_needed;
    request.carries_rows = self->weights.has_curve;
    return finish_job(self, &request, job);
}

/// For the coming step, which came in from `frame` on.
static void finish_vocoding(bank_engine *self, uint32_t frame)
{
    const uint32_t tick_frames = self->stepper.timing.tick_frames;
    float inputs[2 * BANK_CHANNELS][TREE_MAX_FRAMES / BANK_MAX_TICKS];
    const float *const side_chain[] = {inputs[2], inputs[3]};
    vocoder_gains knots[BANK_TICK_KNOTS];
    for (uint32_t first = 0; first < self->stepper.timing.step_frames; first += tick_frames) {
        for (uint32_t k = 0; k < BANK_TICK_KNOTS; k++) {
            knots[k] =
                schedule_glides(&self->stepper.schedule, (frame + first) / tick_frames + k - 1)
                    .vocoder;
        }
        for (size_t i = 0; i < COUNT_OF(inputs); i++) {
            ring_read(&self->stepper.decimation.trees[i].tiers[0], frame + first, inputs[i],
                      tick_frames);
        }
        float *const *steps = self->stepper.interpolation.steps;
        const tick_audio audio = {.channels = BANK_CHANNELS,
                                  .frames = tick_frames,
                                  .tick_frames = tick_frames,
                                  .in = {inputs[0], inputs[1]},
                                  .out = {steps[0] + first, steps[1] + first}};
        vocoder_finish(&self->vocoder, &audio, side_chain, knots);
    }
}

/// Turns the outputs of the job that was due into the audio of the coming step.
static void interpolate(bank_engine *self)
{
    const bank_timing *timing = &self->stepper.timing;
    const uint32_t start = stepper_due_frame(&self->stepper);
    if (self->kind == BANK_SPLITTER) {
        interpolation_keep_apart(&self->stepper.interpolation, timing, &self->sets[0], start);
        split_finish(&self->stepper.interpolation, self->sets[0].bands,
                     self->stepper.decimation.trees, start - timing->interpolation_frames, timing,
                     &self->stepper.schedule);
    } else {
        interpolation_sum(&self->stepper.interpolation, timing, start);
    }
    if (self->kind == BANK_VOCODER) {
        finish_vocoding(self, start - timing->interpolation_frames);
    }
}

static void collect(bank_engine *self)
{
    static const float no_power[BANK_SLIDER_SLOTS];
    const bank_job *job = gpu_queue_due_step(self->stepper.queue)->input;
    const bank_result *result = stepper_collect(&self->stepper, self->sliders);
    if (result) {
        interpolate(self);
    }
    meters_update(&self->meters, result ? result->meter_power : no_power, job->first_meter,
                  job->end_meter);
}

/// A relative threshold hears the step that has just come in, a lookahead before the detectors.
static void record_step(bank_engine *self)
{
    step_record *record = &self->records[gpu_queue_next_place(self->stepper.queue)];
    const tick_audio heard = stepper_newest(&self->stepper, heard_trees(self));
    record->plan = self->weights.dynamics;
    record->residual = self->weights.residual;
    for (uint32_t i = 0; i < heard.channels && record->plan.settings.mode.on; i++) {
        memcpy(record->heard[i], heard.in[i], heard.frames * sizeof(float));
    }
}

static void step(void *engine)
{
    bank_engine *self = engine;
    bank_job *job = gpu_queue_input(self->stepper.queue);
    const bool sounds = build(self, job);
    const gpu_job_size size = sounds ? bank_job_size(job) : (gpu_job_size){0};
    self->steady_steps =
        sounds && job->steady ? MIN(self->steady_steps + 1, self->stepper.timing.span_steps) : 0;
    record_step(self);
    if (gpu_queue_pending(self->stepper.queue)) {
        collect(self);
    }
    gpu_queue_submit(self->stepper.queue, &size);
}

void steps_process(bank_engine *self, const plugin_block *block)
{
    stepper_process(&self->stepper, block, step, self);
}

/// At Zero, a step is a job with no filters, and the CPU does it at once.
static void meter_step(bank_engine *self)
{
    bank_job *job = gpu_queue_input(self->stepper.queue);
    const builder_request request = begin_job(self, job);
    bank_result result;
    if (finish_job(self, &request, job)) {
        bank_job_run(&self->stepper.cpu, job, &result);
    } else {
        memset(result.meter_power, 0, sizeof result.meter_power);
    }
    meters_update(&self->meters, result.meter_power, job->first_meter, job->end_meter);
}

void steps_meter(bank_engine *self, const plugin_block *block)
{
    if (!self->is_metering && self->stepper.now != 0) { // The meters will start afresh
        self->stepper.now = 0;
        decimation_reset(&self->stepper.decimation, &self->stepper.timing);
        meters_reset(&self->meters, &self->stepper.timing);
    }
    for (uint32_t done = 0; done < block->frames && self->is_metering;) {
        done += stepper_take_input(&self->stepper, block, done);
        if (stepper_is_full(&self->stepper)) {
            meter_step(self);
        }
    }
}
