// A frame's header, written and read (RFC 9639, section 9.1). Real-time safe.
#ifndef WARPFX_FLAC_BITSTREAM_FRAME_HEADER_H
#define WARPFX_FLAC_BITSTREAM_FRAME_HEADER_H

#include "flac/status.h"
#include "flac/stream.h"

enum {
    FLAC_MAX_HEADER_BYTES = 16,
    FLAC_FOOTER_BYTES = 2
};

/// Returns its size, with the CRC.
size_t flac_write_frame_header(const flac_stream *stream, const flac_frame *frame,
                               uint8_t to[FLAC_MAX_HEADER_BYTES]);

typedef struct {
    flac_format format; ///< A rate or depth of 0 is the stream's
    int32_t length;
    int32_t stereo_mode;
    int64_t number; ///< Of the frame, or of its first sample
    size_t bytes;
} flac_frame_header;

/// FLAC_CUT_OFF if the `count` bytes may be the start of one, and FLAC_BAD_FRAME if they can't.
flac_status flac_read_frame_header(flac_frame_header *header, const uint8_t *from, size_t count);

bool flac_frame_has_format(const flac_frame_header *header, const flac_format *format);

/// Whether `header` can come right after `before`. Old encoders numbered samples without saying so.
static inline bool flac_frame_follows(const flac_frame_header *header,
                                      const flac_frame_header *before)
{
    return header->number == before->number + 1 ||
           header->number == before->number + before->length;
}

/// The offset of the first whole header of this format, or of any for NULL; `count` without one.
/// Other bytes look like one about once in 2^33.
size_t flac_find_frame_header(const uint8_t *from, size_t count, const flac_format *format);

#endif
