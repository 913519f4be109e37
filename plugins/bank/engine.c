// The signal path. process() trades the host's frames for those of a finished step, and each time
// that a step is full, step() moves everything on by one:
//
//   input -> decimation -> builder -> the job: measure, follow, filter -> interpolation -> output
//                            ^               ^          |
//   controls -> schedule -> weights          dynamics <-+
//
// Once the input has been silent for longer than any filter is long, jobs are withheld. Envelopes
// and meters go on without the queue, so all outputs are the same as with it.
//
// design/timing.h explains steps, ticks and tiers, and job/format.h the job.
#include "plugins/bank/engine.h"

#include "plugins/bank/display/meters.h"
#include "plugins/bank/display/response.h"
#include "plugins/bank/job/builder.h"
#include "plugins/bank/job/job.h"
#include "plugins/bank/job/weights.h"
#include "plugins/bank/multirate/decimation.h"
#include "plugins/bank/multirate/interpolation.h"
#include "plugins/bank/multirate/split.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    bank_cpu cpu;
    bank_kind kind;
    uint32_t channels;
    uint32_t now; ///< Frames taken in
    bank_timing timing;
    const bank_tables *tables;
    const band_set *sets; ///< At this precision, by resolution; the sliders have the first
    bool is_metering;     ///< By the Filter Bank's switch; the others, while they are watched
    gpu_queue *queue;
    const bank_job *job;   ///< The last step's; NULL before the first
    bank_job withheld;     ///< A copy of it if the queue never got it, and so reuses its memory
    uint32_t steady_steps; ///< How many in a row have submitted a steady one

    bank_decimation decimation;
    bank_interpolation interpolation;
    response_tables response;
    bank_schedule schedule;
    weight_state weights;
    dynamics_state dynamics;
    bank_meters meters;
} bank_engine;

static const band_set *dynamic_bands(const bank_engine *self)
{
    return self->dynamics.mode.on ? &self->sets[self->dynamics.mode.resolution] : NULL;
}

/// The timing must be that of the longest precision, which sizes every buffer.
static bool take_memory(bank_engine *self)
{
    const bank_timing *longest = &self->timing;
    const bool splitter = self->kind == BANK_SPLITTER;
    self->tables = tables_acquire(longest->rate, splitter);
    const uint32_t inputs = self->channels * (self->kind == BANK_VOCODER ? 2 : 1);
    const uint32_t outputs = self->channels * (splitter ? BANK_OCTAVES : 1);
    if (self->tables && bank_cpu_init(&self->cpu, self->tables) &&
        decimation_init(&self->decimation, longest, inputs) &&
        interpolation_init(&self->interpolation, longest, self->channels, outputs)) {
        const gpu_queue_spec spec =
            bank_queue_spec(&self->cpu, self->tables, longest, self->channels);
        self->queue = gpu_queue_new(&spec);
    }
    return self->queue != NULL;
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
    if (!take_memory(self)) {
        bank_free(self);
        return NULL;
    }
    return self;
}

void bank_free(void *engine)
{
    bank_engine *self = engine;
    gpu_queue_free(self->queue);
    bank_cpu_release(&self->cpu);
    tables_release(self->tables);
    decimation_release(&self->decimation);
    interpolation_release(&self->interpolation);
    free(self);
}

static bank_settings take_controls(bank_engine *self, const float *controls)
{
    gpu_queue_select(self->queue, (backend_id)controls[PLUGIN_BACKEND]);
    self->is_metering = self->kind == BANK_EQUALISER && controls[BANK_METERS] > 0;
    const bank_settings settings = settings_from_controls(self->kind, &self->timing, controls);
    const bool is_finest = controls[BANK_RESOLUTION] == bank_controls[BANK_RESOLUTION].maximum;
    gpu_queue_expect_heavy(self->queue, settings.dynamics.mode.on && is_finest);
    return settings;
}

uint32_t bank_reset(void *engine, const float *controls, control_timing timing)
{
    bank_engine *self = engine;
    const bank_precision precision = (bank_precision)controls[BANK_PRECISION];
    self->timing = bank_timing_for(self->timing.rate, precision);
    self->sets = self->tables->sets[precision];
    self->now = 0;
    self->job = NULL;
    self->steady_steps = 0;
    gpu_queue_clear(self->queue);
    decimation_reset(&self->decimation);
    interpolation_reset(&self->interpolation, &self->timing);

    const bank_settings settings = take_controls(self, controls);
    const uint32_t lookahead_ticks = self->timing.lookahead_frames / self->timing.tick_frames;
    schedule_reset(&self->schedule, &settings,
                   timing == CONTROLS_AT_ONCE ? lookahead_ticks - GLIDE_TICKS / 2 : 0);
    dynamics_start(&self->dynamics, &settings.dynamics);
    weights_reset(&self->weights, settings.dynamics.mode.on);
    meters_reset(&self->meters, &self->timing);
    return self->timing.latency_frames;
}

void bank_configure(void *engine, const float *controls)
{
    bank_engine *self = engine;
    const bank_settings settings = take_controls(self, controls);
    schedule_change(&self->schedule, &settings);
}

/// The first frame of the job that is built when the input has reached `now`.
static uint32_t job_start(const bank_timing *timing, uint32_t now)
{
    return now - timing->lookahead_frames - timing->step_frames;
}

/// Fills in all of the next job but its envelopes. Returns false if all its audio is 0; such a job
/// has only its gains and counts.
static bool build(bank_engine *self, bank_job *job)
{
    const bank_timing *timing = &self->timing;
    job->ticks = timing->ticks;
    job->channels = self->channels;
    weights_build(&self->weights, &self->dynamics, &self->schedule,
                  job_start(timing, self->now) >> timing->last_tier, job);
    if (self->kind == BANK_SPLITTER) {
        split_gains(job);
    }
    const builder_request request = {
        .timing = timing,
        .now = self->now,
        .steady_steps = self->steady_steps,
        .main = self->decimation.trees,
        .side_chain = self->decimation.trees + (self->decimation.inputs - self->channels),
        .sliders = &self->sets[0],
        .dynamic = dynamic_bands(self),
        .meters = self->is_metering ? &self->tables->meters : NULL,
    };
    const bool sounds = decimation_step(&self->decimation, timing, self->now, self->is_metering);
    (sounds ? builder_fill : builder_fill_silent)(&request, job);
    return sounds;
}

/// Turns a job's result into the audio of the coming step.
static void interpolate(bank_engine *self, const bank_result *result)
{
    const bank_timing *timing = &self->timing;
    const uint32_t start = job_start(timing, self->now - timing->step_frames);
    interpolation_take(&self->interpolation, &self->sets[0], self->job, result, start);
    if (self->kind == BANK_SPLITTER) {
        interpolation_keep_apart(&self->interpolation, timing, &self->sets[0], start);
        split_finish(&self->interpolation, self->sets[0].bands, self->decimation.trees,
                     start - timing->interpolation_frames, timing, &self->schedule);
    } else {
        interpolation_sum(&self->interpolation, timing, start);
    }
}

static void collect(bank_engine *self)
{
    static const float no_power[BANK_SLIDER_SLOTS];
    const bank_job *job = self->job;
    const bank_result *result = job != &self->withheld ? gpu_queue_collect(self->queue) : NULL;
    if (result) {
        interpolate(self, result);
    }
    dynamics_collect(&self->dynamics, self->cpu.envelopes, job, result);
    meters_update(&self->meters, result ? result->meter_power : no_power, job->first_meter,
                  job->end_meter);
}

/// The queue never sees a job whose audio is all 0.
static void submit(bank_engine *self, bank_job *job, bool sounds)
{
    dynamics_submit(&self->dynamics, job);
    if (sounds) {
        const gpu_job_size size = bank_job_size(job);
        gpu_queue_submit(self->queue, &size);
    } else {
        if (self->job != &self->withheld) {
            interpolation_reset(&self->interpolation, &self->timing);
        }
        self->withheld = *job;
    }
    self->job = sounds ? job : &self->withheld;
    self->steady_steps =
        sounds && job->steady ? MIN(self->steady_steps + 1, self->timing.span_steps) : 0;
}

static void step(bank_engine *self)
{
    bank_job *job = gpu_queue_input(self->queue);
    assert(job != self->job);
    const bool sounds = build(self, job);
    if (self->job) {
        collect(self);
    }
    submit(self, job, sounds);
}

void bank_process(void *engine, const plugin_block *block)
{
    bank_engine *self = engine;
    const uint32_t step_frames = self->timing.step_frames, tick_shift = self->timing.last_tier;
    gpu_queue_set_offline(self->queue, block->offline);
    if (self->kind != BANK_EQUALISER) {
        self->is_metering = block->watched;
    }
    for (uint32_t done = 0; done < block->frames;) {
        const uint32_t into_step = self->now & (step_frames - 1);
        const uint32_t frames = MIN(block->frames - done, step_frames - into_step);
        for (uint32_t i = 0; i < self->decimation.inputs; i++) {
            ring_write(&self->decimation.trees[i].tiers[0], self->now, block->in[i] + done, frames);
        }
        for (uint32_t i = 0; i < self->interpolation.outputs; i++) {
            memcpy(block->out[i] + done, self->interpolation.steps[i] + into_step,
                   frames * sizeof(float));
        }
        const uint32_t ticks_ended =
            ((into_step + frames) >> tick_shift) - (into_step >> tick_shift);
        for (uint32_t i = 0; i < ticks_ended; i++) {
            schedule_record(&self->schedule, (self->now >> tick_shift) + i);
        }
        self->now += frames;
        done += frames;
        if (into_step + frames == step_frames) {
            step(self);
        }
    }
    gpu_queue_end_block(self->queue);
}

static float resolved_hz(const bank_engine *self)
{
    return self->sets[self->schedule.next.settings.dynamics.mode.resolution].resolved_hz;
}

backend_status bank_report(void *engine, float *controls)
{
    const bank_engine *self = engine;
    controls[BANK_RESOLVED] = resolved_hz(self);
    if (self->kind == BANK_EQUALISER) {
        memcpy(controls + BANK_FIRST_LEVEL, self->meters.levels_db, BANK_THIRDS * sizeof(float));
    }
    return gpu_queue_status(self->queue);
}

void bank_display(void *engine, void *display)
{
    const bank_engine *self = engine;
    bank_display_data *shown = display;
    *shown = (bank_display_data){.resolved_hz = resolved_hz(self),
                                 .nyquist_hz = (float)(self->timing.rate / 2)};
    memcpy(shown->levels_db, self->meters.levels_db, sizeof shown->levels_db);
    const response_source source = {&self->cpu,      &self->sets[0],        dynamic_bands(self),
                                    &self->dynamics, &self->weights.latest, self->channels};
    response_draw(&self->response, &source, shown);
}
