// Turns frames back into PCM (RFC 9639, section 9), and trusts nothing in them.
#ifndef WARPFX_FLAC_BITSTREAM_READER_H
#define WARPFX_FLAC_BITSTREAM_READER_H

#include "common/simd/simd.h"
#include "flac/bitstream/frame_header.h"
#include "flac/bytes.h"
#include "flac/md5.h"

#include <stdlib.h>

enum {
    FLAC_READ_SLACK = 32 ///< Bytes after the frames that must be readable, whatever they hold
};

/// The frames that one call has decoded.
typedef struct {
    flac_status status; ///< What is wrong with the next frame; FLAC_CUT_OFF if it needs more bytes
    size_t bytes;
    int64_t length;
    size_t hashed_bytes;           ///< Of the PCM
    flac_frame_header first, last; ///< Unless the length is 0
} flac_run;

typedef struct flac_reader flac_reader;

typedef struct {
    flac_run (*decode)(flac_reader *reader, const flac_format *format, const uint8_t *frames,
                       size_t count, size_t enough_pcm_bytes);
} flac_reader_loops;

SIMD_DECLARE(flac_reader_loops, flac_reader);

/// Start from zeros.
struct flac_reader {
    flac_bytes pcm;       ///< Of the latest run
    flac_md5 *md5;        ///< If set, it takes as much of the PCM as can be hashed on the side
    flac_bytes *unhashed; ///< With `md5`: earlier audio, which is hashed first and then emptied
    flac_bytes samples;
    const flac_reader_loops *loops;
};

/// Decodes up to the end of the bytes or the first bad frame. Stops sooner once it has enough.
static inline flac_run flac_reader_decode(flac_reader *reader, const flac_format *format,
                                          const uint8_t *frames, size_t count,
                                          size_t enough_pcm_bytes)
{
    reader->loops = reader->loops ? reader->loops : SIMD_SELECT(flac_reader);
    return reader->loops->decode(reader, format, frames, count, enough_pcm_bytes);
}

static inline void flac_reader_release(flac_reader *reader)
{
    free(reader->pcm.at);
    free(reader->samples.at);
}

#endif
