// One input as PCM: the part and the depth that the request wants.
// A function that fails has reported why. A source belongs to one thread at a time.
#ifndef WARPFX_TOOLS_FLAC_SOURCE_H
#define WARPFX_TOOLS_FLAC_SOURCE_H

#include "flac/stream.h"
#include "tools/flac/request.h"
#include "tools/io/reader.h"
#include "tools/io/rounder.h"

typedef struct {
    audio_format
        format; ///< What it is to become: integers, and the length of the part that is wanted
    const flac_request *request;
    audio_reader *reader;
    sample_rounder rounder;
    int64_t start, end; ///< Of that part; the end is INT64_MAX without --until
    int64_t position;   ///< In the reader
    _Atomic double progress;
} flac_source;

/// The source is to be closed even after a failure.
bool flac_source_open(flac_source *source, const char *path, const flac_request *request,
                      bool is_in_place);

/// Reads up to `length` samples of each channel. Returns the count, which is short only at the end,
/// or -1.
int64_t flac_source_read(flac_source *source, uint8_t *pcm, int64_t length);

/// For a caller that drives the reader's decoder itself: takes how far that has come.
void flac_source_note_position(flac_source *source, int64_t position);

/// At the reader's end: whether the audio has reached --skip and --until.
bool flac_source_check_end(const flac_source *source);

/// After the last read, of an encoding: takes the MD5 of all that was read. A FLAC input is
/// then held to its own MD5, which spares hashing it twice.
bool flac_source_confirm(const flac_source *source, const uint8_t md5[FLAC_MD5_BYTES]);

void flac_source_close(flac_source *source);

#endif
