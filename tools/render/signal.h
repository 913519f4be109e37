// Audio on its way through the chain.
#ifndef WARPFX_TOOLS_RENDER_SIGNAL_H
#define WARPFX_TOOLS_RENDER_SIGNAL_H

#include "tools/audio_input.h"

#include <stddef.h>

enum {
    SIGNAL_BLOCK_FRAMES = 4096,
    SIGNAL_MAX_CHANNELS = 64 // Into one plugin; the splitter gives more
};

/// A block with each channel in a row of its own, SIGNAL_BLOCK_FRAMES after the one before.
typedef struct {
    float *samples;
    uint32_t channels;
    uint32_t frames;
} signal_block;

static inline float *signal_channel(const signal_block *block, size_t channel)
{
    return block->samples + channel * SIGNAL_BLOCK_FRAMES;
}

/// A silent block, full length. Its samples are for free().
signal_block signal_new(uint32_t channels);

/// A file, as a source of blocks.
typedef struct {
    audio_input input;
    float *interleaved;
    signal_block block;
} signal_source;

/// Refuses, with a message, a file that the plugins can't take. Close the source either way.
bool source_open(signal_source *source, const char *path);

/// Reads up to `frames` into the source's block. Where the file ends first, silence follows.
bool source_read(signal_source *source, uint32_t frames);

void source_close(signal_source *source);

#endif
