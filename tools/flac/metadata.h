// All that precedes a FLAC file's frames (RFC 9639, section 8).
#ifndef WARPFX_TOOLS_FLAC_METADATA_H
#define WARPFX_TOOLS_FLAC_METADATA_H

#include "flac/stream.h"
#include "tools/flac/tags.h"

#define FLAC_MAX_LENGTH ((INT64_C(1) << 36) - 1) ///< STREAMINFO has 36 bits for it

enum {
    MD5_BYTES = 16,
    BLOCK_HEADER_BYTES = 4,
    LAST_BLOCK = 0x80 ///< In a block's first byte, beside its type
};

typedef struct {
    int64_t position, offset_bytes;
    int32_t length;
} seek_point;

/// Start from zeros. The source fills in the first two, and the encoder the rest.
typedef struct {
    flac_tags tags;
    byte_list other_blocks; ///< Pictures and so on, with their headers

    int64_t length; ///< 0 if it is not known
    size_t least_frame_bytes, most_frame_bytes;
    int64_t frame_bytes;
    uint8_t md5[MD5_BYTES];

    seek_point *seek_points;
    size_t seek_count, seek_room;
    int64_t seek_interval;
} flac_metadata;

/// With its header.
size_t metadata_block_bytes(const uint8_t header[BLOCK_HEADER_BYTES]);

/// Takes over a block of another FLAC file, header and all, unless it describes that file's coding.
/// False if it is malformed.
bool metadata_adopt_block(flac_metadata *metadata, const uint8_t *block, size_t bytes);

/// Makes room for a seek table, before the first frame.
void metadata_plan_seek_table(flac_metadata *metadata, const flac_stream *stream);

/// Takes each frame in turn.
void metadata_note_frame(flac_metadata *metadata, const flac_frame *frame, size_t bytes);

/// The marker and STREAMINFO, as the only block.
void metadata_least_head(const flac_metadata *metadata, const flac_stream *stream,
                         uint8_t head[FLAC_LEAST_FILE_BYTES]);

/// The marker and all blocks. Their size doesn't change with the frames noted.
byte_list metadata_head(const flac_metadata *metadata, const flac_stream *stream);

void metadata_free(flac_metadata *metadata);

#endif
