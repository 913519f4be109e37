// The walk from chunk to chunk, for container.c.
#ifndef WARPFX_TOOLS_IO_CHUNK_H
#define WARPFX_TOOLS_IO_CHUNK_H

#include "tools/io/container.h"

enum {
    CHUNK_NAME_BYTES = 4
};

/// Takes the bytes at `offset` for a chunk's header. False if the file ends first.
bool chunk_peek(audio_container *self, int64_t offset, container_chunk *chunk);

/// The same for bytes that might be audio: false unless they are likely to be a chunk.
bool chunk_find(audio_container *self, int64_t offset, container_chunk *chunk);

bool chunk_is_usual(const container_chunk *chunk);
int64_t chunk_end(const container_chunk *chunk);
int64_t chunk_padded_end(const audio_container *self, int64_t start, int64_t end);

/// Where the next chunk starts, after the one from `start` to `end`.
int64_t chunk_next_after(audio_container *self, int64_t start, int64_t end);

/// Adds a chunk to the container's list. A failure is reported.
bool chunk_list(audio_container *self, const container_chunk *chunk);

/// The same for one that is not the audio, which is also read, kept, or named as left out.
bool chunk_pass(audio_container *self, const container_chunk *chunk);

#endif
