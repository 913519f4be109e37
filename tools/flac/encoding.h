// One file's way from input to output, in chunks that any number of threads work on at once.
//
// A chunk is read, hashed, searched, packed and written. Reading, hashing and writing each take the
// chunks in turn, while other threads' chunks are at other steps.
#ifndef WARPFX_TOOLS_FLAC_ENCODING_H
#define WARPFX_TOOLS_FLAC_ENCODING_H

#include "flac/encoder.h"
#include "tools/flac/request.h"

typedef struct {
    bool succeeded;
    flac_stream stream;
    int64_t length;
    int64_t frame_bytes, file_bytes;
} flac_outcome;

/// A thread's own. Start from zeros.
typedef struct {
    flac_encoder_worker *encoding;
    bool may_use_gpu; ///< For Auto
} flac_worker;

typedef struct flac_encoding flac_encoding;

/// Opens nothing yet. `output` is NULL if only the size is wanted. The arguments must outlive it.
flac_encoding *encoding_new(const flac_request *request, const char *input, const char *output);

/// Takes the next chunk on its way. One that a device searches stays with the worker until its next
/// call. False once there is no chunk or the file has failed, which has then been reported; the
/// worker is then free. Thread-safe.
bool encoding_work(flac_encoding *encoding, flac_worker *worker);

/// Writes the worker's chunk without reading another, and so frees it. Thread-safe.
void encoding_flush(flac_encoding *encoding, flac_worker *worker);

/// Once it has given a chunk: false for a pipe, whose writer may have other inputs waiting on it.
bool encoding_can_pause(const flac_encoding *encoding);

/// The share that has been read, from 0 to 1, or 0 if the length is not known. Thread-safe.
double encoding_progress(const flac_encoding *encoding);

/// When no thread works on it any more: commits or discards the output, and frees the encoding.
flac_outcome encoding_finish(flac_encoding *encoding);

#endif
