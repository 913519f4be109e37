// Writes the bits of the frames that the search has planned. It decides nothing.
#ifndef WARPFX_PLUGINS_FLACSIZE_WRITER_H
#define WARPFX_PLUGINS_FLACSIZE_WRITER_H

#include "common/simd/simd.h"
#include "plugins/flacsize/stream.h"

enum {
    FLAC_WRITER_SLACK = 8 ///< Bytes after a frame that writing it may overwrite
};

typedef struct {
    /// `pcm` is the frame's audio, packed as in a job. Returns flac_frame_bytes().
    size_t (*write_frame)(const flac_stream *stream, const flac_frame *frame, const uint8_t *pcm,
                          uint8_t *to);
} flac_writer_loops;

SIMD_DECLARE(flac_writer_loops, flac_writer);

#endif
