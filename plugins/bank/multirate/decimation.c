#include "plugins/bank/multirate/decimation.h"

/// A symmetric filter looks as far back as ahead.
static uint32_t memory_frames(const bank_timing *timing)
{
    return 2 * timing->latency_frames;
}

bool decimation_init(bank_decimation *self, const bank_timing *longest, uint32_t inputs)
{
    const bank_timing full = bank_timing_for(longest->rate, BANK_FULL);
    self->inputs = inputs;
    self->meter_frames = memory_frames(&full);
    for (uint32_t i = 0; i < inputs; i++) {
        if (!tree_init(&self->trees[i], longest->last_tier, longest->latency_frames,
                       BANK_MAX_HALF_TAPS)) {
            return false;
        }
    }
    return true;
}

void decimation_release(bank_decimation *self)
{
    for (uint32_t i = 0; i < self->inputs; i++) {
        tree_release(&self->trees[i]);
    }
}

void decimation_reset(bank_decimation *self, const bank_timing *timing)
{
    self->silent_frames = self->meter_frames;
    for (uint32_t i = 0; i < self->inputs; i++) {
        tree_reset(&self->trees[i], MAX(timing->latency_frames, timing->step_frames));
    }
}

bool decimation_step(bank_decimation *self, const bank_timing *timing, uint32_t now,
                     bool for_meters)
{
    const uint32_t frames = timing->step_frames, start = now - frames;
    bool silent = true;
    for (uint32_t i = 0; i < self->inputs; i++) {
        silent =
            silent && all_zero(ring_at(&self->trees[i].tiers[0], start), frames * sizeof(float));
    }
    self->silent_frames = silent ? MIN(self->silent_frames + frames, self->meter_frames) : 0;
    const bool sounds =
        self->silent_frames < (for_meters ? self->meter_frames : memory_frames(timing));
    for (uint32_t i = 0; i < self->inputs; i++) {
        (sounds ? tree_decimate : tree_decimate_silence)(&self->trees[i], start, frames);
    }
    return sounds;
}
