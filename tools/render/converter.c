#include "tools/render/converter.h"

#include "tools/io/ffmpeg.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    LARGEST_TERM = 1 << 20 // Of the scale as a fraction, which then drifts by no frame in a day
};

static int checked(int result)
{
    if (result < 0) {
        report_error("cannot change the tempo: %s", ffmpeg_explain(result).text);
        exit(EXIT_FAILURE);
    }
    return result;
}

rate_converter *converter_new(double scale, uint32_t taps)
{
    const AVRational ratio = av->av_d2q(scale, LARGEST_TERM);
    AVChannelLayout mono = AV_CHANNEL_LAYOUT_MONO;
    rate_converter *self = NULL;
    checked(av->swr_alloc_set_opts2(&self, &mono, AV_SAMPLE_FMT_FLTP, ratio.num, &mono,
                                    AV_SAMPLE_FMT_FLTP, ratio.den, 0, NULL));
    checked(av->av_opt_set_int(self, "filter_size", taps, 0));
    checked(av->swr_init(self));
    return self;
}

void converter_free(rate_converter *self)
{
    av->swr_free(&self);
}

uint32_t converter_run(rate_converter *self, float *out, uint32_t room, const float *in,
                       uint32_t frames)
{
    uint8_t *to = (uint8_t *)out;
    const uint8_t *from = (const uint8_t *)in;
    return (uint32_t)checked(av->swr_convert(self, &to, (int)room, &from, (int)frames));
}
