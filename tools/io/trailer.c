#include "tools/io/trailer.h"

#include "common/util.h"
#include "tools/io/id3.h"
#include "tools/report.h"

#include <stdlib.h>
#include <strings.h>

enum {
    MOST_TAGS = 4,
    APE_HAS_HEADER = 0x80, // In the top byte of a tag's flags
    APE_IS_BINARY = 2,     // In an item's
    BACK_COVER = 4,
    LYRICS3_FOOTER_BYTES = 15
};

int64_t trailer_ape_bytes(const uint8_t footer[APE_FOOTER_BYTES])
{
    const int64_t header_bytes = footer[23] & APE_HAS_HEADER ? APE_FOOTER_BYTES : 0;
    const int64_t bytes = (int64_t)number_at(footer + 12, 4, false);
    return memcmp(footer, "APETAGEX", 8) == 0 && bytes >= APE_FOOTER_BYTES ? bytes + header_bytes
                                                                           : 0;
}

bool trailer_starts(input_file *file, int64_t offset)
{
    char start[sizeof "LYRICSBEGIN"];
    input_file_peek(file, offset, start, sizeof start);
    return memcmp(start, "APETAGEX", 8) == 0 || memcmp(start, "LYRICSBEGIN", 11) == 0 ||
           (memcmp(start, "TAG", 3) == 0 && !input_file_reaches(file, offset + ID3V1_BYTES + 1));
}

/// Zeros part the values of a text, and a cover from its file's name.
static void take_ape_item(audio_metadata *metadata, const char *name, bool is_binary,
                          flac_slice value)
{
    const size_t first = MIN(strnlen(value.at, value.bytes) + 1, value.bytes);
    if (is_binary && strncasecmp(name, "Cover Art", strlen("Cover Art")) == 0) {
        const uint32_t kind = strcasestr(name, "Front")  ? FLAC_FRONT_COVER
                              : strcasestr(name, "Back") ? BACK_COVER
                                                         : 0;
        metadata_add_picture(metadata,
                             (flac_picture){kind, .data = {value.at + first, value.bytes - first}});
    } else if (is_binary) {
        metadata_leave_out(metadata, "the tag %s", name);
    }
    for (size_t at = 0; !is_binary && at < value.bytes;
         at += strnlen(value.at + at, value.bytes - at) + 1) {
        metadata_add_tag(metadata, name, value.at + at, value.bytes - at);
    }
}

/// Each item is a size, flags, a name and a value.
static void read_ape(input_file *file, int64_t end, const uint8_t *footer, audio_metadata *metadata)
{
    const size_t stated = number_at(footer + 12, 4, false);
    const size_t bytes = MIN(stated - APE_FOOTER_BYTES, METADATA_MOST_BYTES);
    uint8_t *items = allocate_or_exit(bytes + 1, 1);
    input_file_peek(file, end - (int64_t)stated, items, bytes);
    uint64_t left = number_at(footer + 16, 4, false);
    for (size_t at = 0; left > 0 && at + 8 < bytes; left--) {
        const char *name = (const char *)items + at + 8;
        const size_t start = at + 8 + strlen(name) + 1, size = number_at(items + at, 4, false);
        if (start + size > bytes) {
            break;
        }
        take_ape_item(metadata, name, (items[at + 4] & 6) == APE_IS_BINARY,
                      (flac_slice){(const char *)items + start, size});
        at = start + size;
    }
    if (left > 0) {
        metadata_leave_out(metadata, "a part of the APE tag that can't be read");
    }
    free(items);
}

/// The size of the Lyrics3 block that ends here, or 0.
static int64_t lyrics3_bytes(const uint8_t *end)
{
    const char *footer = (const char *)end - LYRICS3_FOOTER_BYTES;
    return memcmp(footer + 6, "LYRICS200", 9) == 0
               ? (int64_t)(uint32_t)strtoul(footer, NULL, 10) + LYRICS3_FOOTER_BYTES
               : 0;
}

int64_t trailer_read(input_file *file, int64_t start, audio_metadata *metadata)
{
    audio_metadata ape = {0}, id3v1 = {0};
    int64_t end = file->is_pipe ? INPUT_SIZE_UNKNOWN : file->size;
    for (int i = 0; i < MOST_TAGS && !file->is_pipe; i++) {
        uint8_t last[ID3V1_BYTES + 1] = {0};
        const int64_t count = CLAMP(end - start, 0, ID3V1_BYTES);
        input_file_peek(file, end - count, last + ID3V1_BYTES - count, (size_t)count);
        const uint8_t *footer = last + ID3V1_BYTES - APE_FOOTER_BYTES;
        const int64_t ape_bytes = trailer_ape_bytes(footer);
        const int64_t lyrics_bytes = lyrics3_bytes(last + ID3V1_BYTES);
        if (ape_bytes > 0 && ape_bytes <= end - start) {
            read_ape(file, end, footer, &ape);
            end -= ape_bytes;
        } else if (lyrics_bytes > 0 && lyrics_bytes <= end - start &&
                   input_file_matches(file, end - lyrics_bytes, "LYRICSBEGIN")) {
            metadata_leave_out(metadata, "a Lyrics3 tag");
            end -= lyrics_bytes;
        } else if (id3_read_v1(&id3v1, last)) {
            end -= ID3V1_BYTES;
        } else {
            break;
        }
    }
    metadata_fill_gaps(metadata, &ape);
    metadata_fill_gaps(metadata, &id3v1);
    return end;
}
