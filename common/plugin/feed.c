#include "common/plugin/feed.h"

#include "common/util.h"

#include <math.h>
#include <stdatomic.h>

bool feed_init(display_feed *self, const plugin_class *plugin, double rate)
{
    static atomic_uint instances;
    const bool is_equaliser = plugin->category == PLUGIN_CATEGORY_EQ;
    *self =
        (display_feed){rate, plugin->channels, plugin_list_ports(plugin).audio_outputs, ++instances,
                       .analyser = is_equaliser ? analyser_new(plugin->channels, rate) : NULL};
    return self->analyser || !is_equaliser;
}

void feed_release(display_feed *self)
{
    analyser_free(self->analyser);
}

void feed_hear(display_feed *self, const display_request *request)
{
    if (self->analyser && self->watched_frames <= 0) {
        analyser_reset(self->analyser);
    }
    self->watched_frames =
        request->is_open ? (int64_t)(self->rate * DISPLAY_REQUEST_LASTS_MS / 1000) : 0;
    self->solo_hz = request->solo_hz;
}

void feed_add_block(display_feed *self, const plugin_block *block)
{
    const bool is_watched = self->watched_frames > 0;
    if (is_watched && self->analyser) {
        analyser_add_block(self->analyser, block);
    }
    if (block->offline) {
        self->solo.share = 0;
    } else {
        solo_process(&self->solo, block, self->channels, self->rate,
                     is_watched ? (double)self->solo_hz : 0);
    }
    if (!is_watched) {
        return;
    }
    self->watched_frames -= block->frames;
    self->unsent_frames += block->frames;
    self->due_in_frames -= block->frames;
    for (uint32_t output = 0; output < self->outputs; output++) {
        float peak = self->output_peak[output % self->channels];
        for (uint32_t i = 0; i < block->frames; i++) {
            peak = MAX(fabsf(block->out[output][i]), peak);
        }
        self->output_peak[output % self->channels] = peak;
    }
}

bool feed_is_due(const display_feed *self)
{
    return self->unsent_frames > 0 && self->due_in_frames <= 0;
}

void feed_take(display_feed *self, display_frame *frame)
{
    frame->instance = self->instance;
    frame->rate = (float)self->rate;
    frame->seconds = (float)((double)self->unsent_frames / self->rate);
    memcpy(frame->output_peak, self->output_peak, sizeof frame->output_peak);
    memset(self->output_peak, 0, sizeof self->output_peak);
    self->unsent_frames = 0;
    if (self->analyser) {
        analyser_take(self->analyser, frame);
    }

    // This keeps to the frame rate on average, wherever the host's blocks end.
    const int64_t period_frames = (int64_t)(self->rate / DISPLAY_FRAMES_PER_SECOND);
    self->due_in_frames = MAX(self->due_in_frames + period_frames, 0);
}
