// The decoder's source of bytes, and what comes before the frames: ID3 tags, the marker and the
// metadata blocks (RFC 9639, section 8).
#ifndef WARPFX_FLAC_INPUT_H
#define WARPFX_FLAC_INPUT_H

#include "flac/bytes.h"
#include "flac/decoder.h"

/// Start from the first two fields.
typedef struct {
    ptrdiff_t (*read)(void *context, void *bytes, size_t count);
    void *context;
    flac_bytes unread; ///< Taken from the source, and not yet used. The caller frees it.
    bool has_ended;
    flac_status status; ///< The first failure, after which both functions return false
} flac_input;

/// Adds the tags and blocks to `metadata`, unless that is NULL.
bool flac_input_read_head(flac_input *self, flac_stream_info *info, flac_metadata *metadata);

/// Appends what the source has ready, up to `most` bytes.
bool flac_input_read(flac_input *self, flac_bytes *to, size_t most);

#endif
