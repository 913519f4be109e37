// The signal path, one step at a time:
//
//   input -> octave tree down -> job: measure, follow, filter -> octave tree up -> output
//                                  ^
//   controls -> settings -> schedule -> gains
#include "plugins/bank/engine.h"

#include "gpu/queue.h"
#include "plugins/bank/meters.h"
#include "plugins/bank/plan.h"
#include "plugins/bank/split.h"
#include "plugins/bank/view.h"

#include <stdlib.h>

enum {
    WATCHED_STEPS = 100 // Plugins with no meter ports measure for this long after a display
};

typedef struct {
    bank_cpu cpu;
    bank_kind kind;
    uint32_t channels, inputs, outputs; ///< The last two count each channel
    bank_timing timing;
    const bank_tables *tables;
    const bank_layout *layouts; ///< Those of the precision in use
    gpu_queue *queue;

    uint32_t now; ///< Frames taken in
    octave_tree down[PLUGIN_MAX_INPUTS], up[PLUGIN_MAX_OUTPUTS];
    float *ready; ///< The step that is going out: output after output

    bank_schedule schedule;
    gain_state gains;
    bank_meters meters;
    bool meters_on, pending_meters, report_due;
    uint32_t watched_steps;
    bank_view view;
} bank_engine;

static const bank_layout *dynamic_layout(const bank_engine *self)
{
    return self->gains.dynamics.on ? &self->layouts[self->gains.dynamics.resolution] : NULL;
}

static float *ready_step(const bank_engine *self, uint32_t output)
{
    return self->ready + (size_t)output * self->timing.step_frames;
}

static bool make_trees(bank_engine *self)
{
    const bank_timing *longest = &self->timing;
    bool made = true;
    for (uint32_t i = 0; i < self->inputs; i++) {
        made &= octaves_init(&self->down[i], longest->last_level, longest->latency_frames,
                             BANK_MAX_HALF_TAPS);
    }
    for (uint32_t i = 0; i < self->outputs; i++) {
        made &= octaves_init(&self->up[i], longest->depth,
                             longest->rise_frames + longest->step_frames, 0);
    }
    self->ready = alloc_zeroed((size_t)self->outputs * longest->step_frames, sizeof(float));
    return made && self->ready;
}

void *bank_create(bank_kind kind, uint32_t channels, double rate)
{
    bank_engine *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->kind = kind;
    self->channels = channels;
    self->inputs = kind == BANK_VOCODER ? 2 * channels : channels;
    self->outputs = kind == BANK_SPLITTER ? BANK_OCTAVES * channels : channels;
    self->timing = bank_timing_for(rate, kind == BANK_SPLITTER ? BANK_NORMAL : BANK_FULL);
    view_init(&self->view, &self->timing);
    self->tables = tables_acquire(rate, kind == BANK_SPLITTER);
    if (self->tables && make_trees(self)) {
        const gpu_queue_spec spec =
            bank_queue_spec(&self->cpu, self->tables, &self->timing, channels);
        self->queue = gpu_queue_new(&spec);
    }
    if (!self->queue) {
        bank_destroy(self);
        return NULL;
    }
    return self;
}

void bank_destroy(void *engine)
{
    bank_engine *self = engine;
    gpu_queue_free(self->queue);
    tables_release(self->tables);
    for (uint32_t i = 0; i < self->inputs; i++) {
        octaves_free(&self->down[i]);
    }
    for (uint32_t i = 0; i < self->outputs; i++) {
        octaves_free(&self->up[i]);
    }
    free(self->ready);
    free(self);
}

static bank_settings take_controls(bank_engine *self, const float *controls)
{
    gpu_queue_select(self->queue, (backend_id)controls[PLUGIN_BACKEND]);
    self->meters_on = self->kind == BANK_EQUALISER && controls[BANK_METERS] > 0;
    return settings_from_controls(self->kind, &self->timing, controls);
}

uint32_t bank_reset(void *engine, const float *controls)
{
    bank_engine *self = engine;
    const bank_precision precision = (bank_precision)controls[BANK_PRECISION];
    self->timing = bank_timing_for(self->timing.rate, precision);
    self->layouts = self->tables->layouts[precision];
    self->now = 0;
    gpu_queue_clear(self->queue);
    for (uint32_t i = 0; i < self->inputs; i++) {
        octaves_clear(&self->down[i]);
    }
    for (uint32_t i = 0; i < self->outputs; i++) {
        octaves_clear(&self->up[i]);
        memset(ready_step(self, i), 0, self->timing.step_frames * sizeof(float));
    }

    const bank_settings settings = take_controls(self, controls);
    schedule_reset(&self->schedule, &settings);
    gains_reset(&self->gains, &settings);
    meters_reset(&self->meters, &self->timing);
    self->report_due = true;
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

static void submit_job(bank_engine *self)
{
    const bank_timing *timing = &self->timing;
    bank_job *job = gpu_queue_input(self->queue);
    job->ticks = timing->ticks;
    const uint32_t tick = job_start(timing, self->now) / timing->tick_frames;
    bool shaping = gains_plan(&self->gains, &self->schedule, tick, job);
    if (self->kind == BANK_SPLITTER) {
        split_gains(job);
        shaping = true;
    }

    self->pending_meters = self->meters_on || self->watched_steps > 0;
    self->watched_steps -= self->watched_steps > 0;
    const plan_request request = {
        .timing = timing,
        .channels = self->channels,
        .now = self->now,
        .main = self->down,
        .key = self->down + (self->inputs - self->channels),
        .sliders = &self->layouts[0],
        .shaping = shaping,
        .dynamic = dynamic_layout(self),
        .meters = self->pending_meters ? &self->tables->meters : NULL,
    };
    plan_job(&request, job);
    const gpu_job_size size = bank_job_size(job);
    gpu_queue_submit(self->queue, &size);
}

/// Every level of the channel's tree gets its filter's output. Returns where that output ends.
static const float *sum_levels(bank_engine *self, uint32_t channel, const float *audio,
                               uint32_t start)
{
    const bank_timing *timing = &self->timing;
    for (uint32_t level = 0; level <= timing->depth; level++) {
        const uint32_t count = timing->step_frames >> level;
        ring_write(&self->up[channel].levels[level], start >> level, audio, count);
        audio += count;
    }
    octaves_rise(&self->up[channel], timing->depth, start, timing->step_frames,
                 ready_step(self, channel));
    return audio;
}

/// Each filter's output rises through a tree of its own. Returns where those outputs end.
static const float *split_octaves(bank_engine *self, uint32_t channel, const float *audio,
                                  uint32_t start)
{
    const bank_timing *timing = &self->timing;
    const bank_layout *layout = &self->layouts[0];
    const uint32_t heard = start - timing->rise_frames;
    float *octaves[BANK_OCTAVES];
    for (uint32_t i = 0; i < layout->row_sets; i++) {
        const uint32_t output = i * self->channels + channel, level = layout->levels[i];
        octave_tree *tree = &self->up[output];
        octaves[i] = ready_step(self, output);
        ring_write(&tree->levels[level], start >> level, audio, timing->step_frames >> level);
        audio += timing->step_frames >> level;
        octaves_lift(tree, level, heard + octaves_rise_frames(level), timing->step_frames,
                     octaves[i]);
    }
    octaves[layout->row_sets] = ready_step(self, layout->row_sets * self->channels + channel);
    ring_read(&self->down[channel].levels[0], heard, octaves[layout->row_sets],
              timing->step_frames);
    split_finish(octaves, layout->bands, timing, &self->schedule, heard / timing->tick_frames);
    return audio;
}

static void collect_job(bank_engine *self)
{
    const bank_result *result = gpu_queue_collect(self->queue);
    const uint32_t start = job_start(&self->timing, self->now - self->timing.step_frames);
    const float *audio = (const float *)(result + 1);
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        audio =
            (self->kind == BANK_SPLITTER ? split_octaves : sum_levels)(self, channel, audio, start);
    }
    if (self->gains.dynamics.on) {
        self->gains.envelopes = result->envelopes;
    }
    if (self->pending_meters) {
        meters_update(&self->meters, result->meter_power, self->tables->meters.bands);
    } else {
        meters_reset(&self->meters, &self->timing);
    }
    self->report_due = true;
}

static void step(bank_engine *self)
{
    if (gpu_queue_pending(self->queue) > 0) {
        collect_job(self);
    }
    for (uint32_t i = 0; i < self->inputs; i++) {
        octaves_descend(&self->down[i], self->now - self->timing.step_frames,
                        self->timing.step_frames);
    }
    submit_job(self);
}

void bank_process(void *engine, const plugin_block *block)
{
    bank_engine *self = engine;
    const uint32_t step_frames = self->timing.step_frames, tick_shift = self->timing.last_level;
    for (uint32_t done = 0; done < block->frames;) {
        const uint32_t into_step = self->now & (step_frames - 1);
        const uint32_t frames = MIN(block->frames - done, step_frames - into_step);
        for (uint32_t i = 0; i < self->inputs; i++) {
            ring_write(&self->down[i].levels[0], self->now, block->in[i] + done, frames);
        }
        for (uint32_t i = 0; i < self->outputs; i++) {
            memcpy(block->out[i] + done, ready_step(self, i) + into_step, frames * sizeof(float));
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
    return self->layouts[self->schedule.next.settings.dynamics.resolution].resolved_hz;
}

backend_status bank_report(void *engine, float *controls)
{
    bank_engine *self = engine;
    controls[BANK_RESOLVED] = resolved_hz(self);
    if (self->report_due && self->kind == BANK_EQUALISER) {
        memcpy(controls + BANK_FIRST_LEVEL, self->meters.levels_db, BANK_THIRDS * sizeof(float));
    }
    self->report_due = false;
    return gpu_queue_end_block(self->queue);
}

void bank_show(void *engine, void *display)
{
    bank_engine *self = engine;
    bank_display *shown = display;
    *shown = (bank_display){.resolved_hz = resolved_hz(self),
                            .nyquist_hz = (float)(self->timing.rate / 2)};
    memcpy(shown->levels_db, self->meters.levels_db, sizeof shown->levels_db);
    const view_source source = {&self->cpu, &self->layouts[0], dynamic_layout(self), &self->gains,
                                self->channels};
    view_draw(&self->view, &source, shown);
    self->watched_steps = self->kind == BANK_EQUALISER ? 0 : WATCHED_STEPS;
}
