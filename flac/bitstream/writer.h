// Turns a frame that the search has planned into bits, or only counts them.
#ifndef WARPFX_FLAC_BITSTREAM_WRITER_H
#define WARPFX_FLAC_BITSTREAM_WRITER_H

#include "common/simd/simd.h"
#include "flac/bitstream/frame_header.h"
#include "flac/md5.h"
#include "flac/pcm.h"

enum {
    FLAC_HISTORY_ROOM = 32, ///< Room before a signal: no less than the order, and whole cache lines

    /// A frame takes at most this much more than its audio, with the bytes after it that writing
    /// may overwrite. A verbatim side channel has a further bit for each sample.
    FLAC_FRAME_EXCESS_BYTES = FLAC_MAX_BLOCK / 8 + 64
};

/// The zigzag form of -2^31, which the format forbids.
#define FLAC_NO_CODE UINT32_MAX

typedef uint8_t flac_rice_parameters[1 << FLAC_SUBSET_PARTITION_ORDER];

/// A writer's memory. Start from zeros.
typedef struct {
    flac_channels channels;
    flac_md5_backlog backlog; ///< Hashed on the side, by the search too
    int32_t integers[FLAC_HISTORY_ROOM + FLAC_MAX_BLOCK];
    double doubles[FLAC_HISTORY_ROOM + FLAC_MAX_BLOCK];
    uint32_t zigzag[FLAC_MAX_BLOCK + 2 * SIMD_MAX_LANES];
    uint32_t quotients[1 << FLAC_SUBSET_PARTITION_ORDER][32]; ///< Of each partition and parameter

    /// Of the latest frame, with their true sizes. The plan rests on estimates, so a Rice parameter
    /// may have been corrected, or a predictor given up for the plain samples.
    flac_subframe subframes[FLAC_MAX_CHANNELS];
    flac_rice_parameters rice[FLAC_MAX_CHANNELS]; ///< In place of their own, which are too few
} flac_writer;

typedef struct {
    /// Returns the frame's size in bytes, and writes it unless `to` is NULL. Counting is real-time
    /// safe.
    size_t (*write_frame)(flac_writer *writer, const flac_stream *stream, const flac_frame *frame,
                          uint8_t *to);
} flac_writer_loops;

SIMD_DECLARE(flac_writer_loops, flac_writer);

#endif
