#include "tools/io/ogg_check.h"

#include "common/util.h"
#include "tools/io/ffmpeg.h"

enum {
    FLAGS_AT = 5,
    GRANULE_AT = 6,
    SERIAL_AT = 14,
    SEQUENCE_AT = 18,
    CRC_AT = 22,
    HEADER_BYTES = 27, // It ends with the number of segment sizes that follow it
    BEGINS_STREAM = 2,
    ENDS_STREAM = 4,
    HEADER_PAGES = 3
};

/// As far as the page's bytes so far tell.
static size_t page_bytes(const byte_list *page)
{
    const size_t head_bytes =
        HEADER_BYTES + (page->count < HEADER_BYTES ? 0U : page->at[HEADER_BYTES - 1]);
    size_t bytes = head_bytes;
    for (size_t i = HEADER_BYTES; page->count >= head_bytes && i < head_bytes; i++) {
        bytes += page->at[i];
    }
    return bytes;
}

/// A recording of a radio stream lacks the pages between the headers and where it tuned in.
static void take_page(ogg_check *check)
{
    uint8_t *page = check->page.at;
    const uint64_t serial = number_at(page + SERIAL_AT, 4, false);
    const uint64_t sequence = number_at(page + SEQUENCE_AT, 4, false);
    const uint64_t crc = number_at(page + CRC_AT, 4, true); // av_crc() gives it in this order
    memset(page + CRC_AT, 0, 4);
    check->is_damaged |=
        av->av_crc(av->av_crc_get_table(AV_CRC_32_IEEE), 0, page, check->page.count) != crc ||
        (serial == check->serial && !(page[FLAGS_AT] & BEGINS_STREAM) &&
         sequence != check->sequence + 1 && check->sequence >= HEADER_PAGES);
    check->granule = (int64_t)number_at(page + GRANULE_AT, 8, false);
    check->audio_pages += check->granule > 0;
    check->serial = serial;
    check->sequence = sequence;
    check->has_ended = page[FLAGS_AT] & ENDS_STREAM;
    check->page.count = 0;
}

void ogg_check_feed(ogg_check *check, int64_t offset, const uint8_t *bytes, size_t count)
{
    byte_list *page = &check->page;
    while (offset <= check->offset && check->offset < offset + (int64_t)count) {
        const size_t at = (size_t)(check->offset - offset);
        const size_t part = MIN(count - at, page->count < 4 ? 1 : page_bytes(page) - page->count);
        byte_list_append(page, bytes + at, part);
        check->offset += (int64_t)part;
        if (memcmp(page->at, "OggS", MIN(page->count, 4)) != 0) {
            check->is_damaged |= !check->has_ended; // A tag may follow the end
            page->count = 0;
        } else if (page->count == page_bytes(page)) {
            take_page(check);
        } else if (page->count >= 4) {
            check->has_ended = false;
        }
    }
}
