// A file, as a source of blocks: the chain's input, or a side-chain.
#ifndef WARPFX_TOOLS_RENDER_SOURCE_H
#define WARPFX_TOOLS_RENDER_SOURCE_H

#include "tools/io/reader.h"
#include "tools/render/fifo.h"

typedef struct {
    audio_reader *reader;
    const block_loops *loops;
    float *interleaved;
    _Atomic int64_t frames; ///< All that the file holds; INT64_MAX until its last block is sent
} signal_source;

/// Refuses, with a message, a file that the plugins can't take. Close the source either way.
bool source_open(signal_source *source, const char *path, bool ignores_sizes);

/// Reads up to `frames` into the block, and sets its length. Where the file ends first, silence
/// follows in its rows.
bool source_read(signal_source *source, signal_block *block, uint32_t frames);

/// Sends the file and then so much silence, unless the FIFO is closed first. False after an error.
bool source_play(signal_source *source, block_fifo *out, int64_t silent_frames);

void source_close(signal_source *source);

#endif
