#include "flac/input.h"

#include "common/util.h"
#include "flac/bitstream/head.h"
#include "flac/bitstream/reader.h"

enum {
    ID3_HEADER_BYTES = 10,
    SKIP_BYTES = 1 << 19 // at a time
};

/// Keeps the first failure. True if there is none.
static bool note_status(flac_input *self, flac_status status)
{
    self->status = self->status == FLAC_OK ? status : self->status;
    return self->status == FLAC_OK;
}

bool flac_input_read(flac_input *self, flac_bytes *to, size_t most)
{
    uint8_t *at = flac_bytes_reserve(to, most + FLAC_READ_SLACK);
    if (!at || self->has_ended) {
        return note_status(self, at ? FLAC_OK : FLAC_NO_MEMORY);
    }
    const ptrdiff_t got = self->read(self->context, at, most);
    self->has_ended = got <= 0;
    to->count += (size_t)MAX(got, 0);
    return note_status(self, got < 0 ? FLAC_CALLBACK_FAILED : FLAC_OK);
}

/// Reads on until so many bytes are unread, or the source ends. False if there are fewer.
static bool look_ahead(flac_input *self, size_t count)
{
    while (self->unread.count < count && !self->has_ended &&
           flac_input_read(self, &self->unread, count - self->unread.count)) {
    }
    return self->unread.count >= count;
}

static bool require(flac_input *self, size_t count)
{
    return look_ahead(self, count) || note_status(self, FLAC_CUT_OFF);
}

static bool skip_id3_tags(flac_input *self, flac_stream_info *info)
{
    while (look_ahead(self, ID3_HEADER_BYTES) && memcmp(self->unread.at, "ID3", 3) == 0) {
        const uint8_t *header = self->unread.at;
        size_t bytes = 0;
        for (int i = 6; i < ID3_HEADER_BYTES; i++) {
            bytes = bytes << 7 | (header[i] & 0x7FU);
        }
        const bool has_footer = (header[5] & 0x10) != 0;
        bytes += has_footer ? 2 * ID3_HEADER_BYTES : ID3_HEADER_BYTES;
        info->leading_bytes += (int64_t)bytes;
        for (; bytes > 0; bytes -= self->unread.count, self->unread.count = 0) {
            if (!require(self, MIN(bytes, SKIP_BYTES))) {
                return false;
            }
        }
    }
    return self->status == FLAC_OK;
}

static flac_status take_stream_info(flac_stream_info *info, const uint8_t *body, size_t bytes)
{
    if (bytes < FLAC_STREAMINFO_BYTES) {
        return FLAC_BAD_STREAMINFO;
    }
    const uint64_t packed = flac_big_endian(body + 10, 8);
    info->format = (flac_format){(int32_t)(packed >> 44), (int32_t)(packed >> 41 & 7) + 1,
                                 (int32_t)(packed >> 36 & 31) + 1};
    info->length = (int64_t)packed & FLAC_MAX_LENGTH;
    memcpy(info->md5, body + 18, FLAC_MD5_BYTES);
    info->has_md5 = !all_zero(info->md5, FLAC_MD5_BYTES);
    return flac_format_is_valid(&info->format) ? FLAC_OK : FLAC_BAD_STREAMINFO;
}

static flac_status take_block(flac_stream_info *info, flac_metadata *metadata, flac_block_type type,
                              const uint8_t *body, size_t bytes)
{
    if (info->format.channels == 0) {
        return type == FLAC_BLOCK_STREAMINFO ? take_stream_info(info, body, bytes)
                                             : FLAC_BAD_STREAMINFO;
    }
    if (type == FLAC_BLOCK_PADDING) {
        info->padding_bytes = MAX(info->padding_bytes, 0) + (int64_t)bytes;
    }
    return flac_metadata_add_block(metadata, type, body, bytes);
}

static void read_blocks(flac_input *self, flac_stream_info *info, flac_metadata *metadata)
{
    flac_bytes_drop(&self->unread, FLAC_MARKER_BYTES);
    for (bool is_last = false;
         !is_last && self->status == FLAC_OK && require(self, FLAC_BLOCK_HEADER_BYTES);) {
        const uint8_t flags = self->unread.at[0];
        const size_t bytes = flac_big_endian(self->unread.at + 1, 3);
        is_last = flags >= FLAC_LAST_BLOCK;
        if (require(self, FLAC_BLOCK_HEADER_BYTES + bytes)) {
            flac_metadata unwanted = {0};
            note_status(self, take_block(info, metadata ? metadata : &unwanted,
                                         (flac_block_type)(flags % FLAC_LAST_BLOCK),
                                         self->unread.at + FLAC_BLOCK_HEADER_BYTES, bytes));
            flac_metadata_release(&unwanted);
            flac_bytes_drop(&self->unread, FLAC_BLOCK_HEADER_BYTES + bytes);
        }
    }
}

/// A broadcast that was joined late has no head, and its frames state the format.
static void read_head(flac_input *self, flac_stream_info *info, flac_metadata *metadata)
{
    look_ahead(self, FLAC_MAX_HEADER_BYTES);
    const flac_bytes *start = &self->unread;
    flac_frame_header header;
    if (start->count >= FLAC_MARKER_BYTES &&
        memcmp(start->at, FLAC_MARKER, FLAC_MARKER_BYTES) == 0) {
        read_blocks(self, info, metadata);
    } else if (start->count > 0 &&
               flac_read_frame_header(&header, start->at, start->count) == FLAC_OK &&
               flac_format_is_valid(&header.format)) {
        info->format = header.format;
    } else {
        note_status(self, FLAC_NO_STREAM);
    }
}

bool flac_input_read_head(flac_input *self, flac_stream_info *info, flac_metadata *metadata)
{
    *info = (flac_stream_info){.padding_bytes = -1};
    if (skip_id3_tags(self, info)) {
        read_head(self, info, metadata);
    }
    return self->status == FLAC_OK;
}
