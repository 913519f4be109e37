// The sizes that follow from the sample rate and the `window` control.
#ifndef WARPFX_PLUGINS_RESYNTH_SIZES_H
#define WARPFX_PLUGINS_RESYNTH_SIZES_H

#include "common/dsp/units.h"
#include "plugins/resynth/ports.h"

enum {
    RESYNTH_MAX_BINS = 8192
};

typedef struct {
    float rate;
    uint32_t channels;
    uint32_t window_frames; ///< All are powers of two
    uint32_t hop_frames;
    uint32_t long_frames; ///< Of the long window: that of Fine, ending where the usual one does
    uint32_t bins;        ///< Those that are analysed: all, up to about 48 kHz
} resynth_sizes;

static inline resynth_sizes resynth_sizes_for(double rate, uint32_t channels, resynth_window window)
{
    const int octaves = (int)lround(log2(rate / 48000));
    const uint32_t frames_at_48k = 2048U << window;
    const uint32_t frames = (uint32_t)ldexp(frames_at_48k, octaves);
    return (resynth_sizes){
        .rate = (float)rate,
        .channels = channels,
        .window_frames = frames,
        .hop_frames = (uint32_t)ldexp(window == RESYNTH_LIVE ? 128 : 256, octaves),
        .long_frames = frames << (RESYNTH_FINE - window),
        .bins = octaves > 0 ? frames_at_48k : frames / 2,
    };
}

/// Half a window to reach its centre, a hop to fade the frame in, and a hop for the job.
static inline uint32_t resynth_latency(const resynth_sizes *sizes)
{
    return sizes->window_frames / 2 + 2 * sizes->hop_frames;
}

static inline float resynth_hop_seconds(const resynth_sizes *sizes)
{
    return (float)sizes->hop_frames / sizes->rate;
}

/// What a hop leaves of something that decays with this time constant.
static inline float resynth_hop_decay(const resynth_sizes *sizes, float seconds)
{
    return exact_exp2(-(float)M_LOG2E * resynth_hop_seconds(sizes) / seconds);
}

#endif
