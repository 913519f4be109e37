#include "plugins/bank/stepper.h"

bool stepper_init(bank_stepper *self, const stepper_spec *spec)
{
    self->channels = spec->channels;
    self->timing = spec->longest;
    self->tables = tables_acquire(self->timing.rate, spec->tables);
    if (!self->tables || !decimation_init(&self->decimation, &self->timing, spec->inputs) ||
        !interpolation_init(&self->interpolation, &self->timing, self->channels, spec->outputs)) {
        return false;
    }
    bank_cpu_init(&self->cpu, self->tables->constants);
    gpu_queue_spec queue = bank_queue_spec(&self->cpu, self->tables, &self->timing, self->channels);
    queue.hooks = spec->hooks;
    self->queue = gpu_queue_new(&queue);
    return self->queue != NULL;
}

void stepper_release(bank_stepper *self)
{
    gpu_queue_free(self->queue);
    tables_release(self->tables);
    decimation_release(&self->decimation);
    interpolation_release(&self->interpolation);
}

void stepper_reset(bank_stepper *self, const bank_timing *timing)
{
    gpu_queue_clear(self->queue);
    self->timing = *timing;
    self->now = 0;
    self->was_sounding = false;
    decimation_reset(&self->decimation, timing);
    interpolation_reset(&self->interpolation, timing);
}

static uint32_t into_step(const bank_stepper *self)
{
    return self->now & (self->timing.step_frames - 1);
}

uint32_t stepper_take_input(bank_stepper *self, const plugin_block *block, uint32_t done)
{
    const uint32_t frames = MIN(block->frames - done, self->timing.step_frames - into_step(self));
    decimation_write(&self->decimation, self->now, block->in, done, frames);
    self->now += frames;
    return frames;
}

void stepper_process(bank_stepper *self, const plugin_block *block, void (*step)(void *engine),
                     void *engine)
{
    gpu_queue_set_offline(self->queue, block->offline);
    for (uint32_t done = 0; done < block->frames;) {
        const uint32_t start = self->now, played = into_step(self);
        const uint32_t frames = stepper_take_input(self, block, done);
        interpolation_read(&self->interpolation, played, block->out, done, frames);
        schedule_pass(&self->schedule, &self->timing, start, frames);
        done += frames;
        if (stepper_is_full(self)) {
            step(engine);
        }
    }
    gpu_queue_end_block(self->queue);
}

const bank_result *stepper_collect(bank_stepper *self, const band_set *bands)
{
    const bank_job *job = gpu_queue_due_step(self->queue)->input;
    const bank_result *result = gpu_queue_collect(self->queue);
    if (result) {
        interpolation_take(&self->interpolation, bands, job, result, stepper_due_frame(self));
    } else if (self->was_sounding) {
        interpolation_reset(&self->interpolation, &self->timing);
    }
    self->was_sounding = result != NULL;
    return result;
}

tick_audio stepper_newest(const bank_stepper *self, const octave_tree *trees)
{
    tick_audio audio = {self->channels, self->timing.step_frames};
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        audio.in[channel] = ring_at(&trees[channel].tiers[0], self->now - audio.frames);
    }
    return audio;
}
