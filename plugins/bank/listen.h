// The Filter Bank's last stage. In place of the output it can play the input less the output, so
// that the two sum to the input whatever came before. It is real-time safe.
#ifndef WARPFX_PLUGINS_BANK_LISTEN_H
#define WARPFX_PLUGINS_BANK_LISTEN_H

#include "common/dsp/scalar.h"
#include "common/plugin/plugin.h"
#include "common/util.h"

typedef struct {
    bool plays_removed;
    uint32_t fade_frames;
    uint32_t faded_frames; ///< 0 plays the output

    bool *wishes; ///< The caller's memory: a ring that delays `plays_removed` by the queue's lag
    uint32_t lag_frames, oldest;
    uint32_t busy_frames; ///< Until the ring and the fade are at rest
} bank_listen;

/// Goes to `plays_removed` at once.
static inline void listen_reset(bank_listen *self, double rate, uint32_t lag_frames)
{
    const double fade_seconds = 0.02;
    self->fade_frames = (uint32_t)(fade_seconds * rate);
    self->faded_frames = self->plays_removed ? self->fade_frames : 0;
    self->lag_frames = lag_frames;
    self->oldest = 0;
    self->busy_frames = self->plays_removed ? lag_frames + self->fade_frames : 0;
    for (uint32_t i = 0; i < lag_frames; i++) {
        self->wishes[i] = self->plays_removed;
    }
}

static inline bool listen_next_wish(bank_listen *self)
{
    self->busy_frames =
        self->plays_removed ? self->lag_frames + self->fade_frames : self->busy_frames - 1;
    if (self->lag_frames == 0) {
        return self->plays_removed;
    }
    const bool wish = self->wishes[self->oldest];
    self->wishes[self->oldest] = self->plays_removed;
    self->oldest = self->oldest + 1 < self->lag_frames ? self->oldest + 1 : 0;
    return wish;
}

static inline void listen_run(bank_listen *self, const plugin_block *block, uint32_t channels)
{
    for (uint32_t i = 0; i < block->frames && (self->plays_removed || self->busy_frames > 0); i++) {
        self->faded_frames = listen_next_wish(self) ? MIN(self->faded_frames + 1, self->fade_frames)
                                                    : MAX(self->faded_frames, 1) - 1;
        const float part = smoothstep((float)self->faded_frames / (float)self->fade_frames);
        for (uint32_t channel = 0; channel < channels; channel++) {
            const float output = block->out[channel][i];
            block->out[channel][i] = (1 - part) * output + part * (block->dry[channel][i] - output);
        }
    }
}

#endif
