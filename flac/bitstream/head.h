// All that precedes a file's frames: the marker and the metadata blocks (RFC 9639, section 8).
#ifndef WARPFX_FLAC_BITSTREAM_HEAD_H
#define WARPFX_FLAC_BITSTREAM_HEAD_H

#include "flac/bytes.h"
#include "flac/encoder.h"

#define FLAC_MARKER "fLaC"

enum {
    FLAC_MARKER_BYTES = 4,
    FLAC_BLOCK_HEADER_BYTES = 4,
    FLAC_STREAMINFO_BYTES = 34,
    FLAC_LAST_BLOCK = 0x80 ///< In a block's first byte, beside its type
};

typedef struct {
    int64_t position, offset_bytes;
    int32_t length;
} flac_seek_point;

/// The head of a file that is being written. Its size doesn't change with the frames.
typedef struct {
    flac_stream stream;
    flac_totals totals;
    size_t least_frame_bytes, most_frame_bytes;

    flac_seek_point *points; ///< Those after `point_count` hold the planned positions, if any
    size_t point_count, point_room;
    size_t next_planned, planned_count;
    int64_t point_interval; ///< 0 with a plan

    flac_bytes bytes;
} flac_head;

/// Builds the bytes, with the expected length. Release it also after a failure.
flac_status flac_head_init(flac_head *head, const flac_encoder_spec *spec);
void flac_head_release(flac_head *head);

/// Takes each frame in turn.
void flac_head_note_frame(flac_head *head, int32_t length, size_t bytes);

/// Brings STREAMINFO and the seek table in the bytes up to date.
void flac_head_update(flac_head *head);

/// The size of the Vorbis comment that holds these tags.
size_t flac_comment_bytes(const flac_items *tags);

#endif
