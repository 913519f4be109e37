#include "tools/io/native_tags.h"

#include "common/util.h"
#include "tools/io/id3.h"
#include "tools/report.h"

#include <stdlib.h>

/// A stretch of the file that is taken from its start. What lies beyond it reads as nothing.
typedef struct {
    input_file *file;
    int64_t at, end;
    bool is_big_endian;
} stretch;

static stretch take(stretch *from, uint64_t bytes)
{
    stretch part = *from;
    from->at = part.end = part.at + (int64_t)MIN(bytes, (uint64_t)(part.end - part.at));
    return part;
}

static uint64_t take_number(stretch *from, uint64_t bytes)
{
    uint8_t number[8];
    const stretch part = take(from, MIN(bytes, sizeof number));
    const size_t count = input_file_peek(part.file, part.at, number, (size_t)(part.end - part.at));
    return number_at(number, (int)count, part.is_big_endian);
}

/// For free(). `encoding` is as for text_as_utf8().
static char *text_of(stretch part, const char *encoding)
{
    const size_t bytes = (size_t)MIN(part.end - part.at, FLAC_MAX_BLOCK_BYTES);
    char *stored = allocate_or_exit(bytes, 1);
    char *text = text_as_utf8(stored, input_file_peek(part.file, part.at, stored, bytes), encoding);
    free(stored);
    return text;
}

static void add_text(audio_metadata *metadata, const char *name, stretch value,
                     const char *encoding)
{
    char *text = text_of(value, encoding);
    metadata_add_tag(metadata, name, text, strlen(text));
    free(text);
}

/// Takes MP4's next box, and returns its body.
static stretch take_box(stretch *from, char name[5])
{
    const uint64_t size = take_number(from, 4);
    input_file_peek(from->file, take(from, 4).at, name, 4);
    return take(from, size == 1 ? take_number(from, 8) - 16 : size - 8); // 0 takes the rest
}

static stretch find_box(stretch from, const char *wanted)
{
    for (char name[5] = ""; from.at < from.end;) {
        const stretch body = take_box(&from, name);
        if (strcmp(name, wanted) == 0) {
            return body;
        }
    }
    return from;
}

/// An item has a box for each value. A free-form one has its name in another. FFmpeg does well with
/// covers, with names that are numbers, and with the items listed.
static void take_mp4_item(stretch item, const char *id, audio_metadata *metadata)
{
    enum {
        UTF_8 = 1,
        UTF_16 = 2,
        SIGNED = 21,
        UNSIGNED = 22
    };
    const bool is_left_to_ffmpeg =
        strstr("trkn,disk,gnre,\251too,akID,apID,catg,egid,hdvd,ldes,pcst,pgap,purd,rtng,sosn,"
               "stik,tven,tves,tvnn,tvsh,tvsn",
               id);
    stretch own = find_box(item, "name");
    take(&own, 4);
    const char *known = metadata_translate(id, TAG_MP4, TAG_VORBIS);
    char *name = own.at < own.end ? text_of(own, NULL)
                                  : format_or_exit("%s", known ? known : id + (*id == '\xA9'));
    char box[5] = "";
    for (int values = 0; item.at < item.end && strcmp(id, "covr") != 0;) {
        stretch value = take_box(&item, box);
        const uint64_t type = take_number(&value, 8) >> 32;
        if (strcmp(box, "data") != 0 || (is_left_to_ffmpeg && values++ == 0)) {
            continue;
        }
        if (is_left_to_ffmpeg) {
            metadata_leave_out(metadata, "a second %s", name);
        } else if (type == UTF_8 || type == UTF_16) {
            add_text(metadata, name, value, type == UTF_16 ? "UTF-16BE" : NULL);
        } else if (type == SIGNED || type == UNSIGNED || strcmp(id, "tmpo") == 0) {
            char text[24];
            snprintf(text, sizeof text, "%llu", (unsigned long long)take_number(&value, 8));
            metadata_add_tag(metadata, name, text, sizeof text);
        } else if (strcmp(name, "Encoding Params") != 0) {
            metadata_leave_out(metadata, "the tag %s", name);
        }
    }
    free(name);
}

static void read_mp4(stretch file, audio_metadata *metadata)
{
    stretch meta = find_box(find_box(find_box(file, "moov"), "udta"), "meta");
    take(&meta, 4);
    char id[5] = "";
    for (stretch items = find_box(meta, "ilst"); items.at < items.end;) {
        take_mp4_item(take_box(&items, id), id, metadata);
    }
}

/// EBML's numbers state their own length, by a marker that an ID keeps and a size drops.
static uint64_t take_ebml_number(stretch *from, bool is_size)
{
    const uint64_t first = take_number(from, 1);
    const int more = __builtin_clz((unsigned)first | 1) - 24;
    return (is_size ? first & 0x7FU >> more : first) << 8 * more |
           take_number(from, (uint64_t)more);
}

/// Goes down through the Segment, Tags, Tag and SimpleTag.
// NOLINTNEXTLINE(misc-no-recursion): four deep at most
static void read_matroska(stretch from, size_t depth, audio_metadata *metadata)
{
    enum {
        TARGETS = 0x63C0,
        CHAPTER_UID = 0x63C4,
        TAG_NAME = 0x45A3,
        TAG_STRING = 0x4487
    };
    static const uint64_t path[] = {0x18538067, 0x1254C367, 0x7373, 0x67C8};
    stretch name = {from.file};
    while (from.at < from.end) {
        const uint64_t id = take_ebml_number(&from, false);
        stretch body = take(&from, take_ebml_number(&from, true));
        if (depth < COUNT_OF(path) && id == path[depth]) {
            read_matroska(body, depth + 1, metadata);
        } else if (id == TAG_NAME) {
            name = body;
        } else if (id == TAG_STRING) {
            char *text = text_of(name, NULL);
            add_text(metadata, text, body, NULL);
            free(text);
        }
        while (id == TARGETS && body.at < body.end) {
            const bool is_chapter = take_ebml_number(&body, false) == CHAPTER_UID;
            stretch target = take(&body, take_ebml_number(&body, true));
            from.at = is_chapter && take_number(&target, 8) != 0 ? from.end : from.at;
        }
    }
}

/// A count, then names and values. The Metadata Library has the sizes before the name.
static void take_asf_list(stretch list, bool is_library, audio_metadata *metadata)
{
    for (uint64_t left = take_number(&list, 2); left > 0 && list.at < list.end; left--) {
        take(&list, is_library ? 4 : 0);
        const uint64_t name_bytes = take_number(&list, 2);
        stretch name = take(&list, is_library ? 0 : name_bytes);
        const bool is_text = take_number(&list, 2) == 0;
        const uint64_t value_bytes = take_number(&list, is_library ? 4 : 2);
        name = is_library ? take(&list, name_bytes) : name;
        const stretch value = take(&list, value_bytes);
        char *text = text_of(name, "UTF-16LE");
        if (is_text) {
            add_text(metadata, text, value, "UTF-16LE");
        }
        free(text);
    }
}

/// An object goes by the first word of its GUID. The objects in the two headers follow on. A
/// name's first value is in a description, and the others are in a library.
static void read_asf(stretch from, bool wants_library, audio_metadata *metadata)
{
    const uint64_t header = 0x75B22630, extension = 0x5FBF03B5, description = 0x75B22633,
                   extended = 0xD2D0A440, small_library = 0xC5F8CBEA, library = 0x44231C94;
    static const char *const described[] = {"Title", "Author", "Copyright", "Description"};
    while (from.at < from.end) {
        const uint64_t id = take_number(&from, 4);
        take(&from, 12);
        const uint64_t size = take_number(&from, 8);
        stretch body = take(&from, id == header ? 6 : id == extension ? 22 : size - 24);
        stretch sizes = take(&body, id == description ? 10 : 0);
        for (size_t i = 0; id == description && !wants_library && i < COUNT_OF(described); i++) {
            add_text(metadata, described[i], take(&body, take_number(&sizes, 2)), "UTF-16LE");
        }
        if (wants_library ? id == small_library || id == library : id == extended) {
            take_asf_list(body, wants_library, metadata);
        }
    }
}

void native_tags_read(input_file *file, int64_t start, audio_metadata *metadata)
{
    audio_metadata all = {0}; // FFmpeg has better names for the tags with one value
    if (input_file_matches(file, start + 4, "ftyp")) {
        read_mp4((stretch){file, start, file->size, true}, metadata);
    } else if (input_file_matches(file, start, "\x1A\x45\xDF\xA3")) {
        read_matroska((stretch){file, start, file->size, true}, 0, &all);
    } else if (input_file_matches(file, start, "\x30\x26\xB2\x75")) {
        read_asf((stretch){file, start, file->size}, false, &all);
        read_asf((stretch){file, start, file->size}, true, &all);
    } else if (input_file_matches(file, start, "DSD ") && file->size > start + 28) {
        const uint64_t offset = take_number(&(stretch){file, start + 20, file->size}, 8);
        id3_pass_tag(file, start + (int64_t)MIN(offset, (uint64_t)file->size), metadata, false);
    }
    metadata_take_repeated(metadata, &all);
}
