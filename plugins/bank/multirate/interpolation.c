#include "plugins/bank/multirate/interpolation.h"

#include <stdlib.h>

/// Steady filters write several steps ahead.
static uint32_t kept_frames(const bank_timing *timing)
{
    return timing->interpolation_frames + timing->span_steps * timing->step_frames;
}

bool interpolation_init(bank_interpolation *self, const bank_timing *longest, uint32_t channels,
                        uint32_t outputs)
{
    self->channels = channels;
    self->outputs = outputs;
    for (uint32_t i = 0; i < outputs; i++) {
        self->steps[i] = alloc_zeroed(longest->step_frames, sizeof(float));
        if (!self->steps[i] ||
            !tree_init(&self->trees[i], longest->depth, kept_frames(longest), 0)) {
            return false;
        }
    }
    return true;
}

void interpolation_release(bank_interpolation *self)
{
    for (uint32_t i = 0; i < self->outputs; i++) {
        tree_release(&self->trees[i]);
        free(self->steps[i]);
    }
}

void interpolation_reset(bank_interpolation *self, const bank_timing *timing)
{
    self->step_frames = timing->step_frames;
    for (uint32_t i = 0; i < self->outputs; i++) {
        tree_reset(&self->trees[i], kept_frames(timing));
        memset(self->steps[i], 0, timing->step_frames * sizeof(float));
    }
}

void interpolation_take(bank_interpolation *self, const band_set *bands, const bank_job *job,
                        const bank_result *result, uint32_t start)
{
    const bool apart = self->outputs > self->channels;
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        const float *audio = (const float *)(result + 1) + channel * job->output_stride;
        for (uint32_t i = 0; i < job->filter_count; i++) {
            const bank_filter *filter = &job->filters[i];
            const uint32_t output = channel + (apart ? filter->number * self->channels : 0);
            const uint32_t tier = bands->tiers[filter->number];
            ring_write(&self->trees[output].tiers[tier], start >> tier, audio + filter->output_at,
                       job->ticks * filter->tick_samples);
        }
        for (uint32_t i = 0; i < bands->filter_count && job->bands == 0; i++) {
            if (bands->rows[i].bands == 0) { // The job has no such filter
                tree_write_silence(&self->trees[channel], bands->tiers[i], start >> bands->tiers[i],
                                   self->step_frames >> bands->tiers[i]);
            }
        }
    }
}

void interpolation_sum(bank_interpolation *self, const bank_timing *timing, uint32_t start)
{
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        tree_interpolate(&self->trees[channel], timing->depth, start, timing->step_frames,
                         self->steps[channel]);
    }
}

void interpolation_keep_apart(bank_interpolation *self, const bank_timing *timing,
                              const band_set *octaves, uint32_t start)
{
    for (uint32_t output = 0; output < octaves->filter_count * self->channels; output++) {
        // An octave with fewer tiers to climb waits for the lowest.
        const uint32_t tier = octaves->tiers[output / self->channels];
        const uint32_t wait_frames = timing->interpolation_frames - tree_interpolation_frames(tier);
        tree_interpolate_alone(&self->trees[output], tier, start - wait_frames, timing->step_frames,
                               self->steps[output]);
    }
}
