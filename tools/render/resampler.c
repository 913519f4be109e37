#include "tools/render/resampler.h"

#include "common/util.h"
#include "tools/io/ffmpeg.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

enum {
    FILTER_TAPS = 96 // Flat to 20 kHz at 44.1 kHz
};

bool resampler_init(render_resampler *self, const signal_source *source, uint32_t channels,
                    resampler_scales scales)
{
    const char *failure = ffmpeg_load();
    if (failure) {
        return report_error("cannot change the tempo: %s", failure);
    }
    *self = (render_resampler){scales, source, allocate_or_exit(channels, sizeof(rate_converter *)),
                               channels};
    for (uint32_t c = 0; c < channels; c++) {
        self->converters[c] = converter_new(scales.after / scales.before, FILTER_TAPS);
    }
    return true;
}

void resampler_release(render_resampler *self)
{
    for (uint32_t c = 0; c < self->channels; c++) {
        converter_free(self->converters[c]);
    }
    free((void *)self->converters);
}

/// Sends all that the block completes, up to `end` frames in all. False once no more is wanted.
static bool convert(render_resampler *self, signal_block input, int64_t end)
{
    for (signal_block output; self->frames_sent < end && fifo_claim(self->out, &output);) {
        const uint32_t room = (uint32_t)MIN(end - self->frames_sent, BLOCK_FRAMES);
        for (uint32_t c = 0; c < self->channels; c++) {
            output.frames = converter_run(self->converters[c], block_row(&output, c), room,
                                          block_row(&input, c), input.frames);
        }
        input.frames = 0;
        self->frames_sent += output.frames;
        fifo_send(self->out, output);
        if (output.frames < BLOCK_FRAMES) {
            return true;
        }
    }
    return false;
}

/// The frames to send for so many received, which are the source's and then those that ring.
static int64_t frames_for(const render_resampler *self, int64_t received)
{
    const resampler_scales scales = self->scales;
    const double own = fmin((double)self->source->frames, (double)received / scales.before + 1);
    const double ringing = (double)received - round(own * scales.before);
    return llround(own * scales.after) + llround(ringing * scales.after / scales.before);
}

static void *play(void *context)
{
    render_resampler *self = context;
    int64_t received = 0;
    bool goes_on = true;
    for (signal_block block; goes_on && fifo_receive(self->in, &block);) {
        received += block.frames;
        goes_on = convert(self, block, INT64_MAX);
    }
    fifo_close(self->in);
    const signal_block silence = block_new(self->channels);
    while (goes_on) {
        goes_on = convert(self, silence, frames_for(self, received));
    }
    free(silence.samples);
    fifo_close(self->out);
    return NULL;
}

void resampler_start(render_resampler *self, block_fifo *in, block_fifo *out)
{
    self->in = in;
    self->out = out;
    self->thread = start_thread_or_exit(play, self);
}

void resampler_join(render_resampler *self)
{
    pthread_join(self->thread, NULL);
}
