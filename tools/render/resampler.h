// Changes the number of frames between two FIFOs, on a thread of its own.
#ifndef WARPFX_TOOLS_RENDER_RESAMPLER_H
#define WARPFX_TOOLS_RENDER_RESAMPLER_H

#include "tools/render/converter.h"
#include "tools/render/source.h"

#include <pthread.h>

/// The frames that enter and leave for each of the source's. The source's own length comes out
/// exact to a frame, however many resamplers it passes.
typedef struct {
    double before, after;
} resampler_scales;

typedef struct {
    resampler_scales scales;
    const signal_source *source;
    rate_converter **converters; ///< One for each channel
    uint32_t channels;

    pthread_t thread;
    block_fifo *in, *out;
    int64_t frames_sent;
} render_resampler;

/// Fills a zeroed resampler, or reports what is wrong. Release it either way.
bool resampler_init(render_resampler *self, const signal_source *source, uint32_t channels,
                    resampler_scales scales);
void resampler_release(render_resampler *self);

/// Runs it until its input ends or its output is closed.
void resampler_start(render_resampler *self, block_fifo *in, block_fifo *out);
void resampler_join(render_resampler *self);

#endif
