// What the Filter Bank and Denoise share: the stages around the job, and the clock that moves them
// on by a step at a time.
//
//   input -> decimation -> the engine builds a job -> queue -> interpolation -> output
//
// All but init and release is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_STEPPER_H
#define WARPFX_PLUGINS_BANK_STEPPER_H

#include "plugins/bank/job/job.h"
#include "plugins/bank/multirate/decimation.h"
#include "plugins/bank/multirate/interpolation.h"
#include "plugins/bank/schedule.h"
#include "plugins/bank/tick_audio.h"

typedef struct {
    bank_timing longest; ///< That of the longest precision, which sizes every buffer
    tables_kind tables;
    uint32_t channels, inputs, outputs;
    gpu_step_hooks hooks;
} stepper_spec;

/// It needs the alignment of alloc_zeroed().
typedef struct {
    bank_cpu cpu;
    uint32_t channels;
    uint32_t now;      ///< Frames taken in
    bool was_sounding; ///< The step that was collected last had a job
    bank_timing timing;
    const bank_tables *tables;
    gpu_queue *queue;
    bank_decimation decimation;
    bank_interpolation interpolation;
    bank_schedule schedule; ///< The engine resets it
} bank_stepper;

/// Takes a zeroed struct. False if memory is short; it must be released either way.
bool stepper_init(bank_stepper *self, const stepper_spec *spec);
void stepper_release(bank_stepper *self);

/// Forgets all audio and all jobs.
void stepper_reset(bank_stepper *self, const bank_timing *timing);

/// Takes the block's frames from `done` on, up to the end of the step. Returns how many.
uint32_t stepper_take_input(bank_stepper *self, const plugin_block *block, uint32_t done);

/// Trades a block's frames for those of a finished step. Each time that a step is full, it calls
/// `step`, which builds a job, collects the one that is due, and submits.
void stepper_process(bank_stepper *self, const plugin_block *block, void (*step)(void *engine),
                     void *engine);

/// Gives the interpolation the outputs of the job that is due, whose filters are of these bands.
/// NULL if that step had no job.
const bank_result *stepper_collect(bank_stepper *self, const band_set *bands);

/// Points to the step that has just come in at `trees`, one for each channel.
tick_audio stepper_newest(const bank_stepper *self, const octave_tree *trees);

static inline bool stepper_is_full(const bank_stepper *self)
{
    return (self->now & (self->timing.step_frames - 1)) == 0;
}

/// What the queue adds to the latency.
static inline uint32_t stepper_lag_frames(const bank_stepper *self)
{
    return gpu_queue_lag(self->queue) * self->timing.step_frames;
}

/// The first tick of the job that is built now.
static inline uint32_t stepper_next_tick(const bank_stepper *self)
{
    return bank_job_start(&self->timing, self->now) >> self->timing.last_tier;
}

/// The first frame of the job that is due.
static inline uint32_t stepper_due_frame(const bank_stepper *self)
{
    return bank_job_start(&self->timing,
                          self->now - stepper_lag_frames(self) - self->timing.step_frames);
}

#endif
