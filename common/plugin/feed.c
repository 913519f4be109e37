#include "common/plugin/feed.h"

#include "common/util.h"

#include <math.h>

void feed_add_block(display_feed *self, const plugin_block *block, uint32_t channels)
{
    if (self->watched_frames <= 0) {
        return;
    }
    self->watched_frames -= block->frames;
    self->unsent_frames += block->frames;
    self->due_in_frames -= block->frames;
    for (uint32_t c = 0; c < channels; c++) {
        float peak = self->output_peak[c];
        for (uint32_t i = 0; i < block->frames; i++) {
            peak = MAX(fabsf(block->out[c][i]), peak);
        }
        self->output_peak[c] = peak;
    }
}

bool feed_is_due(const display_feed *self)
{
    return self->unsent_frames > 0 && self->due_in_frames <= 0;
}

void feed_take(display_feed *self, display_frame *frame)
{
    frame->rate = (float)self->rate;
    frame->seconds = (float)((double)self->unsent_frames / self->rate);
    memcpy(frame->output_peak, self->output_peak, sizeof frame->output_peak);
    memset(self->output_peak, 0, sizeof self->output_peak);
    self->unsent_frames = 0;

    // This keeps to the frame rate on average, wherever the host's blocks end.
    const int64_t period_frames = (int64_t)(self->rate / DISPLAY_FRAMES_PER_SECOND);
    self->due_in_frames = MAX(self->due_in_frames + period_frames, 0);
}
