#include "tools/io/ogg.h"

#include "common/util.h"
#include "tools/report.h"

#include <stdlib.h>
#include <strings.h>

enum {
    HEADER_PAGES = 3,
    FLAC_BLOCK_HEADER_BYTES = 4,
    FLAC_FRAME_START = 0xFF
};

#define PICTURE_TAG "METADATA_BLOCK_PICTURE"
static const char VORBIS_TAGS[] = "\3vorbis", OPUS_TAGS[] = "OpusTags";

/// The length of `text` if the bytes start with it, or 0.
static size_t prefix_bytes(const uint8_t *bytes, long count, const char *text)
{
    return count >= (long)strlen(text) && memcmp(bytes, text, strlen(text)) == 0 ? strlen(text) : 0;
}

/// Each of FLAC's later headers is a metadata block.
static void take_header(ogg_follower *self, const ogg_packet *header)
{
    const uint8_t *bytes = header->packet;
    const bool is_block =
        self->is_flac && header->bytes > FLAC_BLOCK_HEADER_BYTES && bytes[0] != FLAC_FRAME_START;
    const size_t start = is_block ? FLAC_BLOCK_HEADER_BYTES
                                  : prefix_bytes(bytes, header->bytes, VORBIS_TAGS) +
                                        prefix_bytes(bytes, header->bytes, OPUS_TAGS);
    const flac_block_type type = is_block ? bytes[0] & 0x7F : FLAC_BLOCK_VORBIS_COMMENT;
    if (start > 0 && flac_metadata_add_block(&self->tags, type, bytes + start,
                                             (size_t)header->bytes - start) == FLAC_OK) {
        self->has_tags |= type == FLAC_BLOCK_VORBIS_COMMENT;
    }
    self->is_flac |= prefix_bytes(bytes, header->bytes, "\177FLAC") > 0;
}

/// A recording of a radio stream lacks the pages between the headers and where it tuned in.
static void take_page(ogg_follower *self, ogg_page *page)
{
    const long serial = ogg_page_serialno(page), sequence = ogg_page_pageno(page);
    self->is_damaged |= serial == self->serial && !ogg_page_bos(page) &&
                        sequence != self->sequence + 1 && self->sequence >= HEADER_PAGES;
    self->is_chained |= ogg_page_bos(page) && self->audio_pages > 0;
    if (!self->headers.body_data) {
        ogg_stream_init(&self->headers, (int)serial);
    }
    if (self->audio_pages == 0 && ogg_stream_pagein(&self->headers, page) == 0) {
        for (ogg_packet header; ogg_stream_packetout(&self->headers, &header) > 0;) {
            take_header(self, &header);
        }
    }
    self->granule = ogg_page_granulepos(page);
    self->audio_pages += self->granule > 0;
    self->serial = serial;
    self->sequence = sequence;
    self->has_ended = ogg_page_eos(page);
}

void ogg_follower_feed(ogg_follower *self, int64_t offset, const uint8_t *bytes, size_t count)
{
    ogg_sync_state *sync = &self->sync;
    const long fresh = offset + (int64_t)count - self->offset;
    char *room = offset <= self->offset && fresh > 0 ? ogg_sync_buffer(sync, fresh) : NULL;
    if (!room) {
        return;
    }
    memcpy(room, bytes + (self->offset - offset), (size_t)fresh);
    ogg_sync_wrote(sync, fresh);
    self->offset += fresh;
    ogg_page page;
    for (long taken = 0; (taken = ogg_sync_pageseek(sync, &page)) != 0;) {
        if (taken > 0) {
            take_page(self, &page);
        }
        self->is_damaged |= taken < 0 && !self->has_ended; // A tag may follow the end
    }
    self->has_ended &=
        prefix_bytes(sync->data + sync->returned, sync->fill - sync->returned, "OggS") == 0;
}

bool ogg_follower_add_tags(const ogg_follower *self, audio_metadata *metadata)
{
    if (!self->has_tags || flac_metadata_add_all(&metadata->flac, &self->tags) != FLAC_OK) {
        return false;
    }
    flac_metadata_remove_tags(&metadata->flac, PICTURE_TAG);
    for (size_t i = 0; i < self->tags.tags.count; i++) {
        const flac_item *tag = &self->tags.tags.at[i];
        if (strncasecmp(tag->data, PICTURE_TAG "=", sizeof PICTURE_TAG) == 0) {
            uint8_t *block = allocate_or_exit(tag->bytes, 1);
            const int bytes =
                av->av_base64_decode(block, tag->data + sizeof PICTURE_TAG, (int)tag->bytes);
            flac_picture picture;
            const flac_item item = {(char *)block, (size_t)MAX(bytes, 0), FLAC_BLOCK_PICTURE};
            if (flac_picture_from_block(&picture, &item)) {
                metadata_add_picture(metadata, picture);
            } else {
                metadata_leave_out(metadata, "a damaged picture");
            }
            free(block);
        }
    }
    return true;
}

void ogg_follower_release(ogg_follower *self)
{
    ogg_sync_clear(&self->sync);
    ogg_stream_clear(&self->headers);
    flac_metadata_release(&self->tags);
}

static void put_text(byte_list *to, const char *text, size_t bytes)
{
    byte_list_number(to, bytes, 4, false);
    byte_list_append(to, text, bytes);
}

static void put_comment(byte_list *to, const flac_metadata *metadata)
{
    byte_list fields = {0};
    size_t count = 0;
    for (size_t i = 0; i < metadata->tags.count; i++) {
        const flac_item *tag = &metadata->tags.at[i];
        if (strncasecmp(tag->data, METADATA_SPEAKERS_TAG, strlen(METADATA_SPEAKERS_TAG)) != 0) {
            put_text(&fields, tag->data, tag->bytes);
            count++;
        }
    }
    for (size_t i = 0; i < metadata->blocks.count; i++) {
        const flac_item *block = &metadata->blocks.at[i];
        if (block->type == FLAC_BLOCK_PICTURE) {
            char *text = format_or_exit(PICTURE_TAG "=%*s", (int)AV_BASE64_SIZE(block->bytes), "");
            av->av_base64_encode(text + sizeof PICTURE_TAG, (int)AV_BASE64_SIZE(block->bytes),
                                 (const uint8_t *)block->data, (int)block->bytes);
            put_text(&fields, text, strlen(text));
            count++;
            free(text);
        }
    }
    put_text(to, "warpfx", strlen("warpfx"));
    byte_list_number(to, count, 4, false);
    byte_list_append(to, fields.at, fields.count);
    free(fields.at);
}

static bool write_pages(ogg_stream_state *stream, output_file *file, bool flushes)
{
    bool written = true;
    for (ogg_page page;
         written && (flushes ? ogg_stream_flush : ogg_stream_pageout)(stream, &page);) {
        written = output_file_write(file, page.header, (size_t)page.header_len) &&
                  output_file_write(file, page.body, (size_t)page.body_len);
    }
    return written;
}

static bool add_packet(ogg_stream_state *stream, ogg_packet packet)
{
    return ogg_stream_packetin(stream, &packet) == 0 || report_error("out of memory");
}

/// The encoder's extra data is Opus's first header, or the sizes of Vorbis's first two in Ogg's
/// lacing, and then all three.
bool ogg_write_headers(ogg_stream_state *stream, output_file *file, const AVCodecContext *encoder,
                       const audio_metadata *metadata)
{
    const bool is_vorbis = encoder->codec_id == AV_CODEC_ID_VORBIS;
    uint8_t *first = encoder->extradata + is_vorbis;
    const uint8_t *end = encoder->extradata + encoder->extradata_size;
    long sizes[2] = {is_vorbis ? 0 : encoder->extradata_size};
    for (int i = 0; is_vorbis && i < 2; i += *first++ < 255) {
        sizes[i] += *first;
    }
    uint8_t *setup = first + sizes[0] + sizes[1];
    byte_list comment = {0};
    byte_list_text(&comment, is_vorbis ? VORBIS_TAGS : OPUS_TAGS);
    put_comment(&comment, &metadata->flac);
    byte_list_number(&comment, 1, is_vorbis, false); // The framing bit

    // Files that differ in their tags get other serial numbers, which joining them needs.
    ogg_stream_init(stream, (int)av->av_adler32_update(1, comment.at, comment.count));
    const bool written = add_packet(stream, (ogg_packet){first, sizes[0]}) &&
                         add_packet(stream, (ogg_packet){comment.at, (long)comment.count}) &&
                         (!is_vorbis || add_packet(stream, (ogg_packet){setup, end - setup})) &&
                         write_pages(stream, file, true);
    free(comment.at);
    return written;
}

/// The latest packet always waits, since its page may be the last.
bool ogg_write_packet(ogg_stream_state *stream, output_file *file, const AVPacket *packet,
                      int64_t granule)
{
    return write_pages(stream, file, false) &&
           add_packet(stream, (ogg_packet){packet->data, packet->size, .granulepos = granule});
}

bool ogg_write_end(ogg_stream_state *stream, output_file *file)
{
    const bool has_packet = stream->lacing_fill > 0 || add_packet(stream, (ogg_packet){0});
    stream->e_o_s = 1;
    return has_packet && write_pages(stream, file, true);
}
