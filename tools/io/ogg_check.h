// Follows the pages of an Ogg file (RFC 3533) as FFmpeg reads it. FFmpeg passes over a damaged page
// and stops at a cut without an error, and an Ogg file states no length to hold it to.
#ifndef WARPFX_TOOLS_IO_OGG_CHECK_H
#define WARPFX_TOOLS_IO_OGG_CHECK_H

#include "tools/io/byte_list.h"

/// Start from zeros, and free() the page's bytes.
typedef struct {
    int64_t offset; ///< Of the next byte to check
    byte_list page;
    uint64_t serial, sequence;    ///< Of the latest page
    int64_t audio_pages, granule; ///< How many have ended a packet of audio, and the latest's end
    bool has_ended;               ///< That page was the last of its stream
    bool is_damaged;
} ogg_check;

/// Takes the bytes that were read at `offset`, where they join on to those before.
void ogg_check_feed(ogg_check *check, int64_t offset, const uint8_t *bytes, size_t count);

#endif
