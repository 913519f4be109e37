#include "tools/render/resampler.h"

#include "common/util.h"
#include "tools/io/ffmpeg.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

enum {
    FILTER_TAPS = 96,      // Flat to 20 kHz at 44.1 kHz
    LARGEST_TERM = 1 << 20 // Of the ratio as a fraction, which then drifts by no frame in a day
};

static int open_converter(SwrContext **converter, AVRational ratio)
{
    AVChannelLayout mono = AV_CHANNEL_LAYOUT_MONO;
    int result = av->swr_alloc_set_opts2(converter, &mono, AV_SAMPLE_FMT_FLTP, ratio.num, &mono,
                                         AV_SAMPLE_FMT_FLTP, ratio.den, 0, NULL);
    result = result < 0 ? result : av->av_opt_set_int(*converter, "filter_size", FILTER_TAPS, 0);
    return result < 0 ? result : av->swr_init(*converter);
}

bool resampler_init(render_resampler *self, const signal_source *source, uint32_t channels,
                    resampler_scales scales)
{
    const char *failure = ffmpeg_load();
    if (failure) {
        return report_error("cannot change the tempo: %s", failure);
    }
    *self = (render_resampler){scales, source, allocate_or_exit(channels, sizeof(SwrContext *)),
                               channels};
    const AVRational ratio = av->av_d2q(scales.after / scales.before, LARGEST_TERM);
    for (uint32_t c = 0; c < channels; c++) {
        const int result = open_converter(&self->converters[c], ratio);
        if (result < 0) {
            return report_error("cannot change the tempo: %s", ffmpeg_explain(result).text);
        }
    }
    return true;
}

void resampler_release(render_resampler *self)
{
    for (uint32_t c = 0; c < self->channels; c++) {
        av->swr_free(&self->converters[c]);
    }
    free((void *)self->converters);
}

/// Sends all that the block completes, up to `end` frames in all. False once no more is wanted.
static bool convert(render_resampler *self, signal_block input, int64_t end)
{
    for (signal_block output; self->frames_sent < end && fifo_claim(self->out, &output);) {
        const int room = (int)MIN(end - self->frames_sent, BLOCK_FRAMES);
        for (uint32_t c = 0; c < self->channels; c++) {
            const uint8_t *from = (const uint8_t *)block_row(&input, c);
            uint8_t *to = (uint8_t *)block_row(&output, c);
            const int made =
                av->swr_convert(self->converters[c], &to, room, &from, (int)input.frames);
            if (made < 0) {
                report_error("cannot change the tempo: %s", ffmpeg_explain(made).text);
                exit(EXIT_FAILURE); // Only memory can fail here
            }
            output.frames = (uint32_t)made;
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
