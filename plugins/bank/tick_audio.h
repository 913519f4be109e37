// Audio for the stages that run on the host's thread, and whose gains follow the spline of
// job/weight_math.h.
#ifndef WARPFX_PLUGINS_BANK_TICK_AUDIO_H
#define WARPFX_PLUGINS_BANK_TICK_AUDIO_H

#include "plugins/bank/job/format.h"

/// Some frames of audio, which lie within one tick unless nothing moves.
typedef struct {
    uint32_t channels, frames;
    uint32_t into_tick, tick_frames;
    const float *in[BANK_CHANNELS];
    float *out[BANK_CHANNELS]; ///< May be the input
} tick_audio;

/// One channel's input.
static inline tick_audio tick_audio_channel(const tick_audio *audio, uint32_t channel)
{
    return (tick_audio){1, audio->frames, .in = {audio->in[channel]}};
}

#endif
