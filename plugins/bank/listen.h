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
} bank_listen;

/// Goes to `plays_removed` at once.
static inline void listen_reset(bank_listen *self, double rate)
{
    const double fade_seconds = 0.02;
    self->fade_frames = (uint32_t)(fade_seconds * rate);
    self->faded_frames = self->plays_removed ? self->fade_frames : 0;
}

static inline void listen_run(bank_listen *self, const plugin_block *block, uint32_t channels)
{
    for (uint32_t i = 0; i < block->frames && (self->plays_removed || self->faded_frames > 0);
         i++) {
        self->faded_frames = self->plays_removed ? MIN(self->faded_frames + 1, self->fade_frames)
                                                 : self->faded_frames - 1;
        const float part = smoothstep((float)self->faded_frames / (float)self->fade_frames);
        for (uint32_t channel = 0; channel < channels; channel++) {
            const float output = block->out[channel][i];
            block->out[channel][i] = (1 - part) * output + part * (block->dry[channel][i] - output);
        }
    }
}

#endif
