// What one thread needs to turn chunks of audio into frames. A function that fails has reported
// why.
#ifndef WARPFX_TOOLS_FLAC_WORKER_H
#define WARPFX_TOOLS_FLAC_WORKER_H

#include "flac/coder.h"
#include "tools/flac/packer.h"
#include "tools/flac/request.h"

/// Start from zeros, and set the request. A chunk is a whole number of spans, or a file's end; its
/// plan has no subframes until it has been searched.
typedef struct {
    const flac_request *request;
    bool may_use_gpu; ///< For Auto

    flac_searcher searcher;
    flac_plan searching; ///< Empty if there is none
    byte_list subframes;
    flac_packer packer;
} flac_worker;

/// The length of a file's chunks. Its own is 0 if it is not known.
int32_t worker_chunk_length(const flac_stream *stream, int64_t file_length);

/// Room for the next chunk's audio; NULL if memory is short. For a request's only file it takes
/// just what that needs, since clearing more would take longer than a short file does.
uint8_t *worker_audio(flac_worker *worker, const flac_stream *stream, int32_t chunk_length);

/// Starts the search of `next`, which may be empty, and returns the chunk before it with its plan.
/// That lasts until more audio is read; a device searches meanwhile.
flac_plan worker_exchange(flac_worker *worker, const flac_stream *stream, flac_plan next);

void worker_free(flac_worker *worker);

#endif
