// Audio on its way through the chain, and the loops between that and a file's samples.
#ifndef WARPFX_TOOLS_RENDER_BLOCK_H
#define WARPFX_TOOLS_RENDER_BLOCK_H

#include "common/simd/simd.h"
#include "tools/report.h"

enum {
    BLOCK_FRAMES = 4096,
    BLOCK_ROW_FLOATS = BLOCK_FRAMES + SIMD_MAX_LANES, // Keeps rows out of each other's cache sets
    BLOCK_MAX_CHANNELS = 64                           // Into one plugin; the splitter gives more
};

/// Each channel is in a row of its own.
typedef struct {
    float *samples;
    uint32_t channels;
    uint32_t frames;
} signal_block;

static inline float *block_row(const signal_block *block, size_t channel)
{
    return block->samples + channel * BLOCK_ROW_FLOATS;
}

/// A silent block, full length. Its samples are for free().
static inline signal_block block_new(uint32_t channels)
{
    return (signal_block){allocate_or_exit(channels, BLOCK_ROW_FLOATS * sizeof(float)), channels,
                          BLOCK_FRAMES};
}

typedef struct {
    void (*interleave)(float *to, const signal_block *from);
    void (*deinterleave)(const signal_block *to, const float *from);

    /// How many samples lie beyond plus or minus `level`.
    uint32_t (*count_over)(const float *samples, size_t count, float level);
} block_loops;

SIMD_DECLARE(block_loops, block);

#endif
