// A restorer compares a shifted sound with its source, and gives back what the shift has lost.
#ifndef WARPFX_TOOLS_RENDER_RESTORER_H
#define WARPFX_TOOLS_RENDER_RESTORER_H

#include "common/dsp/fft.h"
#include "tools/render/block.h"

typedef struct {
    double rate;
    double ratio;            ///< Of the shifted frequencies to the source's
    uint32_t latency_frames; ///< Of the shifted sound
    uint32_t source_channels, shifted_channels;
} restorer_spec;

/// These exit if memory is short.
void restorer_fft_init(fft_plan *fft, uint32_t frames);
void restorer_planes_init(fft_planes *planes, uint32_t frames);

/// Hann's window, for free().
float *restorer_window_new(uint32_t frames);

#endif
