// Floats to integer PCM, with triangular (TPDF) dither at 16 bits or fewer.
//
// A channel gets dither only while its samples lie off the integers' grid, so audio that came from
// such integers and is unchanged stays exact, as does digital silence. The result doesn't depend on
// how the stream is cut into calls.
#ifndef WARPFX_TOOLS_IO_ROUNDER_H
#define WARPFX_TOOLS_IO_ROUNDER_H

#include "tools/io/samples.h"

typedef struct {
    const sample_loops *loops;
    int channels, bits;
    bool dithers;
    uint32_t place;
    uint16_t hold_frames[AUDIO_MAX_CHANNELS]; ///< For which each channel's dither goes on
} sample_rounder;

void rounder_init(sample_rounder *rounder, const audio_format *to, bool may_dither);

/// Scales interleaved floats of 32 or 64 bits by `gain`, and clips and rounds them.
void rounder_run(sample_rounder *rounder, void *pcm, const void *floats, int float_bits,
                 int64_t frames, double gain);

#endif
