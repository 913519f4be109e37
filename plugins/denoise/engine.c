// The signal path, made of the Filter Bank's stages and its job. Each time that a step is full,
// step() moves everything on by one:
//
//   input -> decimation -> builder -> the job: measure, suppress, filter -> interpolation -> output
//                                               ^         |
//                                               noise <---+ each band's mean power
//
// The job gives each band a gain from 0 to 1, and the controls only weigh the bands:
//
//   output = input - depth * sum of (1 - gain) * band
//
// Offline, jobs are built many steps ahead, and carry() follows the noise on another thread.
// No job runs once the input has been silent for longer than any filter is long.
#include "plugins/denoise/engine.h"

#include "common/dsp/fast_log.h"
#include "common/dsp/units.h"
#include "plugins/bank/design/bark.h"
#include "plugins/bank/dynamics/first_word.h"
#include "plugins/bank/job/builder.h"
#include "plugins/bank/stepper.h"
#include "plugins/denoise/display.h"
#include "plugins/denoise/link.h"
#include "plugins/denoise/ports.h"

#include <stdlib.h>

// Time constants, in ms: of the suppressor's `clean`, and of the envelope after it.
static const float RENEWAL_MS = 35;
static const float OPENING_MS = 1, CLOSING_MS = 10, SMOOTHING_MS = 1;

static const float THIRD_WIDTH = 0.2308F; // Of a third of an octave, over its centre

enum {
    LESSON_END_STEPS = 3 // carry() ends a lesson within so many steps of its last one
};

/// What carry() needs of a step, and what it finds.
typedef struct {
    dynamics_mode mode;
    bool is_silent[BANK_CHANNELS];
    float floor_share[BANK_CHANNELS]; ///< As first_word.h gives it
    float noise_db;
} step_record;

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

    // carry()'s
    noise_estimate noise[BANK_CHANNELS];
    dynamics_mode mode; ///< For the audio of the last job
    bank_gain_computer computer;
    float renewal, averaging; ///< The suppressor's
    float gains[BANK_CHANNELS][BARK_BANDS];
    float noise_power[BANK_CHANNELS][BARK_BANDS];
    float shares[BARK_BANDS]; ///< Of each detector's reading, that of the band's own width
} denoise_engine;

static void carry(void *engine, const gpu_step *last, const gpu_step *next);

void *denoise_new(const plugin_class *plugin, double rate)
{
    denoise_engine *self = alloc_zeroed(1, sizeof *self);
    if (!self) {
        return NULL;
    }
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

static bool has_profile(const denoise_engine *self)
{
    return self->noise[0].profile.bands + self->noise[self->stepper.channels - 1].profile.bands > 0;
}

/// The dynamics are off while it learns.
static bank_settings wanted_settings(const denoise_engine *self)
{
    const float *controls = self->controls;
    const bool is_adaptive = controls[DENOISE_MODE] == DENOISE_ADAPTIVE;
    const dynamics_mode mode = {.on = controls[DENOISE_LEARN] == 0 || self->ignores_learn,
                                .relative_to = is_adaptive ? BANK_NOISE_FLOOR : BANK_FULL_SCALE};
    const bool acts = mode.on && (is_adaptive || has_profile(self));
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

static void tune_suppressor(denoise_engine *self)
{
    const float tick_seconds =
        (float)(self->stepper.timing.tick_frames / self->stepper.timing.rate);
    self->computer =
        (bank_gain_computer){.rising = one_pole_coefficient(tick_seconds, OPENING_MS),
                             .falling = one_pole_coefficient(tick_seconds, CLOSING_MS),
                             .smoothing = one_pole_coefficient(tick_seconds, SMOOTHING_MS)};
    self->renewal = one_pole_coefficient(tick_seconds, RENEWAL_MS);
    self->averaging = one_pole_coefficient(tick_seconds, NOISE_AVERAGING_MS);
    for (uint32_t band = 0; band < self->noise->bands; band++) {
        self->shares[band] = (float)bark_width_hz(band) / self->noise->widths_hz[band];
    }
}

uint32_t denoise_reset(void *engine, const float *controls, control_timing timing)
{
    denoise_engine *self = engine;
    const bank_precision precision = (bank_precision)controls[DENOISE_PRECISION];
    const bank_timing wanted = bark_timing_for(self->stepper.timing.rate, precision);
    stepper_reset(&self->stepper, &wanted);
    self->bands = &self->stepper.tables->sets[precision][1];
    self->lesson_steps = LESSON_END_STEPS;
    memset(self->noise_power, 0, sizeof self->noise_power);
    self->noise_db = DENOISE_SILENCE_DB;
    memset(self->gains, 0, sizeof self->gains);
    for (uint32_t channel = 0; channel < self->stepper.channels; channel++) {
        noise_reset(&self->noise[channel], &wanted);
        first_word_reset(&self->first_word[channel], &wanted);
    }
    tune_suppressor(self);

    denoise_configure(self, controls);
    const bank_settings settings = wanted_settings(self);
    self->mode = settings.dynamics.mode;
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

static float power_to_db(float power)
{
    const float db = fast_power_to_db(power + BANK_NO_POWER);
    return CLAMP(db, (float)DENOISE_SILENCE_DB, (float)DENOISE_LOUDEST_DB);
}

/// While the noise is not known, every band is shut. But a channel that was silent while the other
/// learnt has no noise. Returns the noise's whole power.
static float read_noise(denoise_engine *self, uint32_t channel, float floor_share, bank_job *job)
{
    const noise_estimate *noise = &self->noise[channel];
    const bool is_adaptive = self->mode.relative_to == BANK_NOISE_FLOOR;
    float *restrict power = self->noise_power[channel];
    const bool is_known =
        noise_read(noise, is_adaptive, floor_share, power) || (!is_adaptive && has_profile(self));
    noise_read_certainty(noise, is_adaptive, job->suppressor.certainty[channel]);
    const float known = is_known ? 1 : 0;
    for (size_t band = 0; band < BARK_BANDS; band++) {
        job->reference.scale[channel][band] = known / (power[band] + BANK_NO_POWER);
    }
    float sums[4] = {0}; // They needn't wait for each other
    for (size_t band = 0; band < BARK_BANDS; band += COUNT_OF(sums)) {
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            sums[i] += power[band + i] * self->shares[band + i];
        }
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/// Brings the envelopes and the noise from one job to the next. What it leaves of the job's
/// reference and suppressor is 0 from the start.
static void carry(void *engine, const gpu_step *last, const gpu_step *next)
{
    static const bank_result silence;
    denoise_engine *self = engine;
    bank_job *job = next->input;
    const uint32_t channels = self->stepper.channels;
    step_record *record = &self->records[next->place];
    const bank_result *result = last && last->output ? last->output : &silence;
    for (uint32_t channel = 0; channel < channels; channel++) {
        noise_update(&self->noise[channel], result->mean_power.at[channel],
                     record->is_silent[channel], !self->mode.on);
        memcpy(self->gains[channel], result->envelopes.gain[channel], sizeof self->gains[channel]);
    }
    self->mode = record->mode;
    float noise_power = 0;
    for (uint32_t channel = 0; channel < channels; channel++) {
        noise_power +=
            read_noise(self, channel, record->floor_share[channel], job) / (float)channels;
    }
    record->noise_db = power_to_db(noise_power);
    if (channels > 1) {
        link_channels(self->noise, &job->reference, job->suppressor.link);
    }
    job->computer = self->computer;
    job->suppressor.renewal = self->renewal;
    job->suppressor.averaging = self->averaging;
    job->envelopes = result->envelopes;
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

/// The levels are the channels' mean.
static void show_band(const denoise_engine *self, uint32_t band, denoise_display_data *shown)
{
    const uint32_t channels = self->stepper.channels;
    const float depth = fabsf(self->stepper.schedule.next.settings.glides.wet);
    float in = 0, out = 0, noise = 0;
    for (uint32_t channel = 0; channel < channels; channel++) {
        const float power = self->noise[channel].recent[band] + BANK_NO_POWER;
        const float gain = 1 - depth * (1 - self->gains[channel][band]);
        in += power;
        out += power * gain * gain;
        noise += self->noise_power[channel][band];
    }
    const float third_hz = THIRD_WIDTH * (float)bark_centre_hz(band);
    const float to_third = third_hz / self->noise->widths_hz[band] / (float)channels;
    shown->levels_db[band] = power_to_db(in * to_third);
    shown->noise_db[band] = power_to_db(noise * to_third);
    shown->gains_db[band] = power_to_db(out / in);
}

void denoise_display(const void *engine, void *display)
{
    const denoise_engine *self = engine;
    const noise_estimate *left = self->noise, *right = &self->noise[self->stepper.channels - 1];
    denoise_display_data *shown = display;
    *shown = (denoise_display_data){
        .band_count = (float)left->bands,
        .has_profile = has_profile(self) ? 1.0F : 0.0F,
        .ignores_learn = self->ignores_learn ? 1.0F : 0.0F,
        .learnt_seconds = (float)MAX(left->lesson.steps, right->lesson.steps) * left->step_seconds,
    };
    for (uint32_t band = 0; band < left->bands; band++) {
        show_band(self, band, shown);
    }
}

void denoise_apply(void *engine, const void *profiles)
{
    denoise_engine *self = engine;
    gpu_queue_catch_up(self->stepper.queue);
    for (uint32_t channel = 0; channel < self->stepper.channels; channel++) {
        noise_restore(&self->noise[channel], profile_of(profiles, channel, self->stepper.channels));
    }
    self->ignores_learn = has_profile(self);
    follow_controls(self);
}

bool denoise_capture(void *engine, void *profiles)
{
    denoise_engine *self = engine;
    channel_profiles *learnt = profiles;
    const uint32_t channels = self->stepper.channels;
    if (!self->noise[0].has_learnt && !self->noise[channels - 1].has_learnt) {
        return false;
    }
    learnt->channels = channels;
    for (uint32_t channel = 0; channel < channels; channel++) {
        learnt->at[channel] = self->noise[channel].profile;
        self->noise[channel].has_learnt = false;
    }
    return true;
}
