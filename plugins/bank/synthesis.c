#include "plugins/bank/synthesis.h"

#include <stdlib.h>

bool synthesis_init(bank_synthesis *self, const bank_timing *longest, uint32_t channels,
                    uint32_t outputs)
{
    self->channels = channels;
    self->outputs = outputs;
    for (uint32_t i = 0; i < outputs; i++) {
        self->steps[i] = alloc_zeroed(longest->step_frames, sizeof(float));
        if (!self->steps[i] || !octaves_init(&self->trees[i], longest->depth,
                                             longest->rise_frames + longest->step_frames, 0)) {
            return false;
        }
    }
    return true;
}

void synthesis_free(bank_synthesis *self)
{
    for (uint32_t i = 0; i < self->outputs; i++) {
        octaves_free(&self->trees[i]);
        free(self->steps[i]);
    }
}

void synthesis_clear(bank_synthesis *self, const bank_timing *timing)
{
    for (uint32_t i = 0; i < self->outputs; i++) {
        octaves_clear(&self->trees[i]);
        memset(self->steps[i], 0, timing->step_frames * sizeof(float));
    }
}

void synthesis_sum(bank_synthesis *self, const bank_timing *timing, const float *audio,
                   uint32_t start)
{
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        octave_tree *tree = &self->trees[channel];
        for (uint32_t level = 0; level <= timing->depth; level++) {
            ring_write(&tree->levels[level], start >> level, audio, timing->step_frames >> level);
            audio += timing->step_frames >> level;
        }
        octaves_rise(tree, timing->depth, start, timing->step_frames, self->steps[channel]);
    }
}

void synthesis_keep_apart(bank_synthesis *self, const bank_timing *timing, const band_set *octaves,
                          const float *audio, uint32_t start)
{
    for (uint32_t channel = 0; channel < self->channels; channel++) {
        for (uint32_t i = 0; i < octaves->filter_count; i++) {
            const uint32_t output = i * self->channels + channel, level = octaves->levels[i];
            octave_tree *tree = &self->trees[output];
            ring_write(&tree->levels[level], start >> level, audio, timing->step_frames >> level);
            audio += timing->step_frames >> level;

            // An octave with fewer levels to climb waits for the lowest.
            const uint32_t wait_frames = timing->rise_frames - octaves_rise_frames(level);
            octaves_rise_alone(tree, level, start - wait_frames, timing->step_frames,
                               self->steps[output]);
        }
    }
}
