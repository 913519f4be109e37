#include "flac/bitstream/head.h"

#include "common/util.h"

#include <stdlib.h>

enum {
    SEEK_POINT_BYTES = 18,
    SEEK_SECONDS = 10,
    UNKNOWN_LENGTH_SEEK_POINTS = 360, // an hour; they thin out after that
    MOST_USUAL_SEEK_POINTS = 32768
};

static const char VENDOR[] = "warpfx " WARPFX_VERSION;

static flac_status plan_seek_table(flac_head *head, const flac_encoder_spec *spec)
{
    const flac_seek_plan *plan = spec->seek_plan;
    if (plan) {
        head->planned_count = plan->count;
        head->point_room = plan->count + plan->placeholders;
    } else {
        const int64_t span = spec->stream.level.span_length;
        head->point_interval = MAX(SEEK_SECONDS * spec->stream.format.rate / span, 1) * span;
        const int64_t points = (spec->length - 1) / head->point_interval + 1;
        head->point_room = spec->length > 0 ? (size_t)MIN(points, MOST_USUAL_SEEK_POINTS)
                                            : UNKNOWN_LENGTH_SEEK_POINTS;
    }
    if (head->point_room > FLAC_MAX_BLOCK_BYTES / SEEK_POINT_BYTES) {
        return FLAC_METADATA_TOO_LARGE;
    }
    head->points = calloc(head->point_room + 1, sizeof *head->points);
    for (size_t i = 0; plan && head->points && i < plan->count; i++) {
        head->points[i].position = plan->positions[i];
    }
    return head->points ? FLAC_OK : FLAC_NO_MEMORY;
}

/// Planned positions within one frame share its point.
static bool takes_planned_point(flac_head *head, int64_t frame_end)
{
    const size_t before = head->next_planned;
    while (head->next_planned < head->planned_count &&
           head->points[head->next_planned].position < frame_end) {
        head->next_planned++;
    }
    return head->next_planned > before;
}

/// A full table drops every other point, and doubles the interval.
static bool takes_regular_point(flac_head *head, int64_t position)
{
    if (head->point_count == head->point_room && position % head->point_interval == 0) {
        head->point_interval *= 2;
        head->point_count = (head->point_count + 1) / 2;
        for (size_t i = 0; i < head->point_count; i++) {
            head->points[i] = head->points[2 * i];
        }
    }
    return head->point_count < head->point_room && position % head->point_interval == 0;
}

void flac_head_note_frame(flac_head *head, int32_t length, size_t bytes)
{
    const int64_t position = head->totals.length;
    if (head->point_interval > 0 ? takes_regular_point(head, position)
                                 : takes_planned_point(head, position + length)) {
        head->points[head->point_count++] =
            (flac_seek_point){position, head->totals.frame_bytes, length};
    }
    head->least_frame_bytes = position == 0 ? bytes : MIN(head->least_frame_bytes, bytes);
    head->most_frame_bytes = MAX(head->most_frame_bytes, bytes);
    head->totals.length = position + length;
    head->totals.frame_bytes += (int64_t)bytes;
    head->totals.file_bytes += (int64_t)bytes;
}

/// Returns its place.
static size_t append_block_header(flac_bytes *to, flac_block_type type, size_t body_bytes)
{
    const size_t place = to->count;
    flac_bytes_append_number(to, (uint64_t)type << 24 | body_bytes, FLAC_BLOCK_HEADER_BYTES);
    return place;
}

/// The blocks that change with the frames.
static void append_coding(flac_bytes *to, const flac_head *head, int64_t length)
{
    const flac_format *format = &head->stream.format;
    flac_bytes_append(to, FLAC_MARKER, FLAC_MARKER_BYTES);
    append_block_header(to, FLAC_BLOCK_STREAMINFO, FLAC_STREAMINFO_BYTES);
    flac_bytes_append_number(to, (uint64_t)flac_place_length(&head->stream.level), 2);
    flac_bytes_append_number(to, (uint64_t)head->stream.level.longest_block, 2);
    flac_bytes_append_number(to, head->least_frame_bytes, 3);
    flac_bytes_append_number(to, head->most_frame_bytes, 3);
    flac_bytes_append_number(to,
                             (uint64_t)format->rate << 44 | (uint64_t)(format->channels - 1) << 41 |
                                 (uint64_t)(format->bits - 1) << 36 | (uint64_t)length,
                             8);
    flac_bytes_append(to, head->totals.md5, FLAC_MD5_BYTES);

    if (head->point_room > 0) {
        append_block_header(to, FLAC_BLOCK_SEEKTABLE, head->point_room * SEEK_POINT_BYTES);
    }
    for (size_t i = 0; i < head->point_room; i++) {
        const flac_seek_point placeholder = {.position = -1};
        const flac_seek_point point = i < head->point_count ? head->points[i] : placeholder;
        flac_bytes_append_number(to, (uint64_t)point.position, 8);
        flac_bytes_append_number(to, (uint64_t)point.offset_bytes, 8);
        flac_bytes_append_number(to, (uint64_t)point.length, 2);
    }
}

size_t flac_comment_bytes(const flac_items *tags)
{
    return (2 + tags->count) * sizeof(uint32_t) + strlen(VENDOR) + tags->bytes;
}

/// A Vorbis comment's numbers are little-endian, like the processor.
static void append_count(flac_bytes *to, size_t count)
{
    flac_bytes_append(to, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
}

/// Returns the place of the last one.
static size_t append_other_blocks(flac_bytes *to, const flac_metadata *metadata,
                                  int32_t padding_bytes)
{
    size_t last =
        append_block_header(to, FLAC_BLOCK_VORBIS_COMMENT, flac_comment_bytes(&metadata->tags));
    append_count(to, strlen(VENDOR));
    flac_bytes_append(to, VENDOR, strlen(VENDOR));
    append_count(to, metadata->tags.count);
    for (size_t i = 0; i < metadata->tags.count; i++) {
        append_count(to, metadata->tags.at[i].bytes);
        flac_bytes_append(to, metadata->tags.at[i].data, metadata->tags.at[i].bytes);
    }
    for (size_t i = 0; i < metadata->blocks.count; i++) {
        const flac_item *block = &metadata->blocks.at[i];
        last = append_block_header(to, block->type, block->bytes);
        flac_bytes_append(to, block->data, block->bytes);
    }
    if (padding_bytes != FLAC_NO_PADDING) {
        last = append_block_header(to, FLAC_BLOCK_PADDING, (size_t)padding_bytes);
        flac_bytes_append(to, NULL, (size_t)padding_bytes);
    }
    return last;
}

flac_status flac_head_init(flac_head *head, const flac_encoder_spec *spec)
{
    *head = (flac_head){spec->stream};
    const bool is_piped = spec->sink.write && !spec->sink.rewrite_head;
    const flac_status status = is_piped ? FLAC_OK : plan_seek_table(head, spec);
    if (status != FLAC_OK) {
        return status;
    }
    append_coding(&head->bytes, head, spec->length);
    const size_t last = append_other_blocks(
        &head->bytes, spec->metadata ? spec->metadata : &(flac_metadata){0}, spec->padding_bytes);
    if (head->bytes.failed) {
        return FLAC_NO_MEMORY;
    }
    head->bytes.at[last] |= FLAC_LAST_BLOCK;
    head->totals.file_bytes = (int64_t)head->bytes.count;
    return FLAC_OK;
}

void flac_head_update(flac_head *head)
{
    const size_t count = head->bytes.count;
    head->bytes.count = 0;
    append_coding(&head->bytes, head, head->totals.length);
    head->bytes.count = count;
}

void flac_head_release(flac_head *head)
{
    free(head->points);
    free(head->bytes.at);
}
