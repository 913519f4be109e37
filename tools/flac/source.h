// One input, as the packed audio that the search and the MD5 take.
// A function that fails has reported why. A source belongs to one thread at a time.
#ifndef WARPFX_TOOLS_FLAC_SOURCE_H
#define WARPFX_TOOLS_FLAC_SOURCE_H

#include "flac/stream.h"
#include "tools/flac/request.h"
#include "tools/io/reader.h"
#include "tools/io/rounder.h"

typedef struct {
    flac_stream stream; ///< What it is to become
    const flac_request *request;
    audio_reader *reader;
    sample_rounder rounder;
} flac_source;

/// The source is to be closed even after a failure.
bool flac_source_open(flac_source *source, const char *path, const flac_request *request);

/// Reads up to `length` samples of each channel. Returns the count, which is short only at the end,
/// or -1.
int64_t flac_source_read(flac_source *source, uint8_t *pcm, int64_t length);

/// After the last read, if the request writes: takes the MD5 of all that was read. A FLAC input is
/// then held to its own MD5, which spares hashing it twice.
bool flac_source_confirm(const flac_source *source, const uint8_t md5[FLAC_MD5_BYTES]);

void flac_source_close(flac_source *source);

#endif
