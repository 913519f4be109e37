// The signal path. process() trades the host's frames for those of a finished step, and each time
// that a step is full, step() moves everything on by one:
//
//   input -> descent.c -> plan.c -> the job: measure, follow, filter -> synthesis.c -> output
//                                    ^                      |
//   controls -> settings.c -> schedule.c -> gains.c <- envelopes
//
// Once the input has been silent for longer than any filter reaches, no job is submitted.
// Envelopes and meters go on without the queue, so all outputs are the same as with it.
//
// timing.h explains steps, ticks and levels, and layout.h the job.
#include "plugins/bank/engine.h"

#include "plugins/bank/descent.h"
#include "plugins/bank/gains.h"
#include "plugins/bank/job.h"
#include "plugins/bank/meters.h"
#include "plugins/bank/plan.h"
#include "plugins/bank/response.h"
#include "plugins/bank/split.h"
#include "plugins/bank/synthesis.h"

#include <stdlib.h>

typedef struct {
    bank_cpu cpu;
    bank_kind kind;
    uint32_t channels;
    uint32_t now; ///< Frames taken in
    bank_timing timing;
    const bank_tables *tables;
    const band_set *sets; ///< At this precision, by resolution; the sliders have the first
    gpu_queue *queue;
    const bank_job *job;   ///< The last step's; NULL before the first
    bool is_submitted;     ///< False if all its audio is 0
    uint32_t steady_steps; ///< How many in a row have submitted a steady one

    bank_descent descent;
    bank_synthesis synthesis;
    response_tables response;
    bank_schedule schedule;
    gain_state gains;
    bank_meters meters;
} bank_engine;

static const band_set *dynamic_bands(const bank_engine *self)
{
    return self->gains.dynamics.on ? &self->sets[self->gains.dynamics.resolution] : NULL;
}

/// The timing must be that of the longest precision, which sizes every buffer.
static bool allocate(bank_engine *self)
{
    const bank_timing *longest = &self->timing;
    const bool splitter = self->kind == BANK_SPLITTER;
    self->tables = tables_acquire(longest->rate, splitter);
    const uint32_t inputs = self->channels * (self->kind == BANK_VOCODER ? 2 : 1);
    const uint32_t outputs = self->channels * (splitter ? BANK_OCTAVES : 1);
    if (self->tables && bank_cpu_init(&self->cpu, self->tables) &&
        descent_init(&self->descent, longest, inputs) &&
        synthesis_init(&self->synthesis, longest, self->channels, outputs)) {
        const gpu_queue_spec spec =
            bank_queue_spec(&self->cpu, self->tables, longest, self->channels);
        self->queue = gpu_queue_new(&spec);
    }
    return self->queue != NULL;
}

void *bank_create(bank_kind kind, uint32_t channels, double rate)
{
    bank_engine *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->kind = kind;
    self->channels = channels;
    self->timing = bank_timing_for(rate, kind == BANK_SPLITTER ? BANK_NORMAL : BANK_FULL);
    response_init(&self->response, &self->timing);
    if (!allocate(self)) {
        bank_destroy(self);
        return NULL;
    }
    return self;
}

void bank_destroy(void *engine)
{
    bank_engine *self = engine;
    gpu_queue_free(self->queue);
    bank_cpu_free(&self->cpu);
    tables_release(self->tables);
    descent_free(&self->descent);
    synthesis_free(&self->synthesis);
    free(self);
}

static bank_settings take_controls(bank_engine *self, const float *controls)
{
    gpu_queue_select(self->queue, (backend_id)controls[PLUGIN_BACKEND]);
    self->meters.on = self->kind == BANK_EQUALISER && controls[BANK_METERS] > 0;
    return settings_from_controls(self->kind, &self->timing, controls);
}

uint32_t bank_reset(void *engine, const float *controls, control_timing timing)
{
    bank_engine *self = engine;
    const bank_precision precision = (bank_precision)controls[BANK_PRECISION];
    self->timing = bank_timing_for(self->timing.rate, precision);
    self->sets = self->tables->sets[precision];
    self->now = 0;
    self->job = NULL;
    self->is_submitted = false;
    self->steady_steps = 0;
    gpu_queue_clear(self->queue);
    descent_clear(&self->descent);
    synthesis_clear(&self->synthesis, &self->timing);

    const bank_settings settings = take_controls(self, controls);
    const uint32_t lookahead_ticks = self->timing.lookahead_frames / self->timing.tick_frames;
    schedule_reset(&self->schedule, &settings,
                   timing == CONTROLS_AT_ONCE ? lookahead_ticks - GLIDE_TICKS / 2 : 0);
    gains_reset(&self->gains, &settings);
    meters_reset(&self->meters, &self->timing);
    return self->timing.latency_frames;
}

void bank_configure(void *engine, const float *controls)
{
    bank_engine *self = engine;
    const bank_settings settings = take_controls(self, controls);
    schedule_change(&self->schedule, &settings);
}

/// The first frame of the job that is planned when the input has reached `now`.
static uint32_t job_start(const bank_timing *timing, uint32_t now)
{
    return now - timing->lookahead_frames - timing->step_frames;
}

/// The next job, with its gains alone.
static bank_job *begin_job(bank_engine *self)
{
    bank_job *job = gpu_queue_input(self->queue);
    job->ticks = self->timing.ticks;
    job->channels = self->channels;
    gains_plan(&self->gains, &self->schedule,
               job_start(&self->timing, self->now) >> self->timing.last_level, job);
    return job;
}

static void submit_job(bank_engine *self, bank_job *job)
{
    if (self->kind == BANK_SPLITTER) {
        split_gains(job);
    }
    const plan_request request = {
        .timing = &self->timing,
        .now = self->now,
        .steady_steps = self->steady_steps,
        .main = self->descent.trees,
        .side_chain = self->descent.trees + (self->descent.inputs - self->channels),
        .sliders = &self->sets[0],
        .dynamic = dynamic_bands(self),
        .meters = meters_are_wanted(&self->meters) ? &self->tables->meters : NULL,
    };
    plan_job(&request, job);
    const gpu_job_size size = bank_job_size(job);
    gpu_queue_submit(self->queue, &size);
    self->is_submitted = true;
    self->steady_steps = job->steady ? MIN(self->steady_steps + 1, self->timing.span_steps) : 0;
}

/// The queue never sees a job whose audio is all 0.
static void withhold_job(bank_engine *self, bank_job *job)
{
    if (self->is_submitted) {
        synthesis_clear(&self->synthesis, &self->timing);
    }
    job->end_meter = meters_are_wanted(&self->meters) ? BANK_THIRDS : 0;
    self->is_submitted = false;
    self->steady_steps = 0;
}

static void collect_job(bank_engine *self)
{
    const bank_timing *timing = &self->timing;
    const bank_result *result = gpu_queue_collect(self->queue);
    const uint32_t start = job_start(timing, self->now - timing->step_frames);
    synthesis_take(&self->synthesis, &self->sets[0], self->job, result, start);
    if (self->kind == BANK_SPLITTER) {
        synthesis_keep_apart(&self->synthesis, timing, &self->sets[0], start);
        split_finish(&self->synthesis, self->sets[0].bands, self->descent.trees,
                     start - timing->rise_frames, timing, &self->schedule);
    } else {
        synthesis_sum(&self->synthesis, timing, start);
    }
    if (self->gains.dynamics.on) {
        self->gains.envelopes = result->envelopes;
    }
    meters_update(&self->meters, result->meter_power, self->job->first_meter, self->job->end_meter);
}

/// What collecting it would have done.
static void finish_withheld_job(bank_engine *self)
{
    static const float no_power[BANK_SLIDER_SLOTS];
    if (self->gains.dynamics.on) {
        self->cpu.dynamics->follow_silence(self->job, dynamic_bands(self)->bands,
                                           &self->gains.envelopes);
    }
    meters_update(&self->meters, no_power, 0, self->job->end_meter);
}

static void step(bank_engine *self)
{
    if (self->is_submitted) {
        collect_job(self);
    } else if (self->job) {
        finish_withheld_job(self);
    }
    bank_job *job = begin_job(self);
    if (descent_step(&self->descent, &self->timing, self->now, meters_are_wanted(&self->meters))) {
        submit_job(self, job);
    } else {
        withhold_job(self, job);
    }
    self->job = job;
}

void bank_process(void *engine, const plugin_block *block)
{
    bank_engine *self = engine;
    const uint32_t step_frames = self->timing.step_frames, tick_shift = self->timing.last_level;
    for (uint32_t done = 0; done < block->frames;) {
        const uint32_t into_step = self->now & (step_frames - 1);
        const uint32_t frames = MIN(block->frames - done, step_frames - into_step);
        for (uint32_t i = 0; i < self->descent.inputs; i++) {
            ring_write(&self->descent.trees[i].levels[0], self->now, block->in[i] + done, frames);
        }
        for (uint32_t i = 0; i < self->synthesis.outputs; i++) {
            memcpy(block->out[i] + done, self->synthesis.steps[i] + into_step,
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
}

static float resolved_hz(const bank_engine *self)
{
    return self->sets[self->schedule.next.settings.dynamics.resolution].resolved_hz;
}

backend_status bank_report(void *engine, float *controls)
{
    bank_engine *self = engine;
    controls[BANK_RESOLVED] = resolved_hz(self);
    if (self->meters.are_new && self->kind == BANK_EQUALISER) {
        memcpy(controls + BANK_FIRST_LEVEL, self->meters.levels_db, BANK_THIRDS * sizeof(float));
    }
    self->meters.are_new = false;
    return gpu_queue_end_block(self->queue);
}

void bank_show(void *engine, void *display)
{
    bank_engine *self = engine;
    bank_display *shown = display;
    *shown = (bank_display){.resolved_hz = resolved_hz(self),
                            .nyquist_hz = (float)(self->timing.rate / 2)};
    memcpy(shown->levels_db, self->meters.levels_db, sizeof shown->levels_db);
    const response_source source = {&self->cpu, &self->sets[0], dynamic_bands(self), &self->gains,
                                    self->channels};
    response_draw(&self->response, &source, shown);
    if (self->kind != BANK_EQUALISER) {
        meters_watch(&self->meters);
    }
}
