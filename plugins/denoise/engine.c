// The signal path, made of the Filter Bank's stages and its job. Each time that a step is full,
// step() moves everything on by one:
//
//   input -> decimation -> builder -> the job: measure, suppress, filter -> interpolation -> output
//                                               ^         |
//                                               tracker <-+ each band's mean power
//
// The job gives each band a gain from 0 to 1, and the controls only weigh the bands:
//
//   output = input - depth * sum of (1 - gain) * band
//
// Offline, jobs are built many steps ahead, and carry() follows the noise on another thread.
// No job runs once the input has been silent for longer than any filter is long.
#include "plugins/denoise/engine.h"

#include "common/dsp/units.h"
#include "plugins/bank/design/bark.h"
#include "plugins/bank/dynamics/first_word.h"
#include "plugins/bank/job/builder.h"
#include "plugins/bank/stepper.h"
#include "plugins/denoise/ports.h"
#include "plugins/denoise/tracker.h"

#include <stdlib.h>

enum {
    LESSON_END_STEPS = 3 // carry() ends a lesson within so many steps of its last one
};

typedef struct {
    bank_stepper stepper;
    float controls[DENOISE_CONTROL_COUNT];
    const band_set *bands;
    step_record *records;  ///< One for each of the queue's places
    uint32_t lesson_steps; ///< For so many more, carry() may change the profile
    float noise_db;
    first_word first_word[BANK_CHANNELS];

    /// A project may have been saved with Learn on. So after a profile is restored, Learn counts
    /// only once it has been switched off, or some audio has passed with it off.
    bool ignores_learn;

    noise_tracker tracker; ///< carry()'s
} denoise_engine;

static void carry(void *engine, const gpu_step *last, const gpu_step *next)
{
    denoise_engine *self = engine;
    tracker_carry(&self->tracker, &self->records[next->place], last ? last->output : NULL,
                  next->input);
}

void *denoise_new(const plugin_class *plugin, double rate)
{
    denoise_engine *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->tracker.channels = plugin->channels;
    const stepper_spec spec = {
        .longest = bark_timing_for(rate, BANK_NORMAL),
        .tables = TABLES_BARK,
        .channels = plugin->channels,
        .inputs = plugin->channels,
        .outputs = plugin->channels,
        .hooks = {self, .carry = carry, .may_lag = true},
    };
    if (stepper_init(&self->stepper, &spec)) {
        self->records = alloc_zeroed(gpu_queue_places(self->stepper.queue), sizeof *self->records);
    }
    if (!self->records) {
        denoise_free(self);
        return NULL;
    }
    return self;
}

void denoise_free(void *engine)
{
    denoise_engine *self = engine;
    stepper_release(&self->stepper);
    free(self->records);
    free(self);
}

/// The dynamics are off while it learns.
static bank_settings wanted_settings(const denoise_engine *self)
{
    const float *controls = self->controls;
    const bool is_adaptive = controls[DENOISE_MODE] == DENOISE_ADAPTIVE;
    const dynamics_mode mode = {.on = controls[DENOISE_LEARN] == 0 || self->ignores_learn,
                                .relative_to = is_adaptive ? BANK_NOISE_FLOOR : BANK_FULL_SCALE};
    const bool acts = mode.on && (is_adaptive || tracker_has_profile(&self->tracker));
    const float depth = acts ? 1 - db_to_gain(-controls[DENOISE_REDUCTION]) : 0;
    const bool plays_removed = controls[DENOISE_LISTEN] > 0;
    return (bank_settings){
        .glides = {.dry = plays_removed ? 0 : 1, .wet = plays_removed ? -depth : depth},
        .dynamics.mode = mode};
}

static void follow_controls(denoise_engine *self)
{
    const bank_settings settings = wanted_settings(self);
    schedule_change(&self->stepper.schedule, &settings);
}

void denoise_configure(void *engine, const float *controls)
{
    denoise_engine *self = engine;
    self->ignores_learn &= controls[DENOISE_LEARN] >= self->controls[DENOISE_LEARN];
    memcpy(self->controls, controls, sizeof self->controls);
    gpu_queue_select(self->stepper.queue, (backend_id)controls[PLUGIN_BACKEND]);
    follow_controls(self);
}

uint32_t denoise_reset(void *engine, const float *controls, control_timing timing)
{
    denoise_engine *self = engine;
    const bank_precision precision = (bank_precision)controls[DENOISE_PRECISION];
    const bank_timing wanted = bark_timing_for(self->stepper.timing.rate, precision);
    stepper_reset(&self->stepper, &wanted);
    self->bands = &self->stepper.tables->sets[precision][1];
    self->lesson_steps = LESSON_END_STEPS;
    self->noise_db = DENOISE_SILENCE_DB;
    for (uint32_t channel = 0; channel < self->stepper.channels; channel++) {
        first_word_reset(&self->first_word[channel], &wanted);
    }
    tracker_reset(&self->tracker, &wanted);

    denoise_configure(self, controls);
    const bank_settings settings = wanted_settings(self);
    self->tracker.mode = settings.dynamics.mode;
    schedule_reset(&self->stepper.schedule, &settings, schedule_lead_ticks(&wanted, timing));
    return wanted.latency_frames + stepper_lag_frames(&self->stepper);
}

/// Fills in all of the next job that needs no result.
static void build(denoise_engine *self, bank_job *job, uint32_t tick)
{
    job->ticks = self->stepper.timing.ticks;
    job->channels = self->stepper.channels;
    job->steady = false;
    const bool rests = schedule_rests(&self->stepper.schedule, tick - 1, job->ticks + 1);
    for (uint32_t knot = 0; knot < bank_knots(job); knot++) {
        if (knot > 0 && rests) {
            job->gains[knot] = job->gains[0];
            continue;
        }
        const bank_glides glides = schedule_glides(&self->stepper.schedule, tick + knot - 1);
        job->gains[knot] = (bank_gains){.dynamic_scale = {glides.wet, glides.wet},
                                        .dynamic_offset = glides.wet,
                                        .dry = glides.dry};
    }
    const builder_request request = {
        .timing = &self->stepper.timing,
        .now = self->stepper.now,
        .main = self->stepper.decimation.trees,
        .side_chain = self->stepper.decimation.trees,
        .sliders = self->bands - 1,
        .dynamic = self->bands,
        .suppresses = true,
    };
    builder_fill(&request, job);
}

static void collect(denoise_engine *self)
{
    bank_stepper *stepper = &self->stepper;
    const step_record *record = &self->records[gpu_queue_due_step(stepper->queue)->place];
    if (stepper_collect(stepper, self->bands)) {
        interpolation_sum(&stepper->interpolation, &stepper->timing, stepper_due_frame(stepper));
    }
    self->noise_db = record->noise_db;
}

/// A first profile changes the settings, so no step runs ahead while one may come.
static void watch_lesson(denoise_engine *self, bool is_learning)
{
    self->lesson_steps = is_learning ? LESSON_END_STEPS : self->lesson_steps;
    if (self->lesson_steps > 0) {
        self->lesson_steps--;
        gpu_queue_catch_up(self->stepper.queue);
        follow_controls(self);
    }
}

static void record_step(denoise_engine *self, dynamics_mode mode)
{
    const bank_stepper *stepper = &self->stepper;
    const tick_audio newest = stepper_newest(stepper, stepper->decimation.trees);
    step_record *record = &self->records[gpu_queue_next_place(stepper->queue)];
    record->mode = mode;
    for (uint32_t channel = 0; channel < newest.channels; channel++) {
        const tick_audio own = tick_audio_channel(&newest, channel);
        first_word_hear(&self->first_word[channel], &own);
        record->floor_share[channel] = first_word_end_step(&self->first_word[channel]);
        record->is_silent[channel] = all_zero(own.in[0], own.frames * sizeof(float));
    }
}

static void step(void *engine)
{
    denoise_engine *self = engine;
    bank_stepper *stepper = &self->stepper;
    const uint32_t tick = stepper_next_tick(stepper);
    const dynamics_mode mode =
        schedule_at(&stepper->schedule, tick + stepper->timing.ticks / 2)->dynamics.mode;
    bank_job *job = gpu_queue_input(stepper->queue);
    gpu_job_size size = {0};
    if (decimation_step(&stepper->decimation, &stepper->timing, stepper->now, false)) {
        build(self, job, tick);
        size = bank_job_size(job);
    }
    record_step(self, mode);
    if (gpu_queue_pending(stepper->queue)) {
        collect(self);
    }
    gpu_queue_submit(stepper->queue, &size);
    watch_lesson(self, !mode.on);
}

void denoise_process(void *engine, const plugin_block *block)
{
    denoise_engine *self = engine;
    self->ignores_learn &= self->controls[DENOISE_LEARN] > 0;
    stepper_process(&self->stepper, block, step, self);
}

backend_status denoise_report(void *engine, float *controls)
{
    const denoise_engine *self = engine;
    controls[DENOISE_NOISE] = self->noise_db;
    return gpu_queue_status(self->stepper.queue);
}

void denoise_display(const void *engine, void *display)
{
    const denoise_engine *self = engine;
    denoise_display_data *shown = display;
    tracker_show(&self->tracker, fabsf(self->stepper.schedule.next.settings.glides.wet), shown);
    shown->ignores_learn = self->ignores_learn ? 1.0F : 0.0F;
}

void denoise_apply(void *engine, const void *profiles)
{
    denoise_engine *self = engine;
    gpu_queue_catch_up(self->stepper.queue);
    tracker_restore(&self->tracker, profiles);
    self->ignores_learn = tracker_has_profile(&self->tracker);
    follow_controls(self);
}

bool denoise_capture(void *engine, void *profiles)
{
    return tracker_capture(&((denoise_engine *)engine)->tracker, profiles);
}
