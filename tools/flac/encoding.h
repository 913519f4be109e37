// One file's way from input to output, in chunks that any number of threads work on at once.
//
// A chunk is read, hashed, searched, packed and written. Reading, hashing and writing each take the
// chunks in turn, while other threads' chunks are at other steps.
#ifndef WARPFX_TOOLS_FLAC_ENCODING_H
#define WARPFX_TOOLS_FLAC_ENCODING_H

#include "plugins/flacsize/job.h"
#include "tools/flac/metadata.h"
#include "tools/flac/request.h"

/// What one thread brings to every file. Start from zeros.
typedef struct {
    flac_searcher searcher;
    flac_job_memory memory;
    byte_list frames;
} flac_worker;

void worker_free(flac_worker *worker);

typedef struct {
    bool succeeded;
    flac_stream stream;
    int64_t length;
    int64_t frame_bytes, file_bytes;
} flac_outcome;

typedef struct flac_encoding flac_encoding;

/// Opens nothing yet. `output` is NULL if only the size is wanted. The arguments must outlive it.
flac_encoding *encoding_new(const flac_request *request, const char *input, const char *output);

/// Takes the next chunk through all steps. False once there is none, or the file has failed,
/// which has then been reported. Thread-safe.
bool encoding_work(flac_encoding *encoding, flac_worker *worker);

/// From 0 to 1, or 0 if the length is not known. Thread-safe.
double encoding_progress(const flac_encoding *encoding);

/// When no thread works on it any more: commits or discards the output, and frees the encoding.
flac_outcome encoding_finish(flac_encoding *encoding);

#endif
