// What one thread needs to turn chunks of audio into frames. A function that fails has reported
// why.
#ifndef WARPFX_TOOLS_FLAC_WORKER_H
#define WARPFX_TOOLS_FLAC_WORKER_H

#include "plugins/flacsize/job.h"
#include "tools/flac/metadata.h"

/// A whole number of spans, or a file's end.
typedef struct {
    const uint8_t *pcm;
    flac_plan plan; ///< Without subframes until it has been searched
} flac_chunk;

/// Start from zeros, and set the level.
typedef struct {
    int32_t level;
    bool may_use_gpu; ///< For Auto

    flac_searcher searcher;
    flac_chunk searching; ///< Empty if there is none
    byte_list subframes, frames;
} flac_worker;

/// The length of a stream's chunks.
int32_t worker_chunk_length(const flac_stream *stream);

/// Room for the next chunk's audio; NULL if memory is short.
uint8_t *worker_audio(flac_worker *worker);

/// Starts the search of `next`, which may be empty, and returns the chunk before it with its plan.
/// That lasts until more audio is read; a device searches meanwhile.
flac_chunk worker_exchange(flac_worker *worker, const flac_stream *stream, flac_chunk next);

/// Leaves a chunk's bytes in `frames`. The name is for messages.
bool worker_pack(flac_worker *worker, const flac_stream *stream, const flac_chunk *chunk,
                 const char *name);

/// Whether libFLAC decodes `frames` to the chunk's audio.
bool worker_verify(const flac_worker *worker, const flac_stream *stream, const flac_chunk *chunk,
                   const char *name);

void worker_free(flac_worker *worker);

#endif
