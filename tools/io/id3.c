#include "tools/io/id3.h"

#include "common/util.h"
#include "tools/report.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LANGUAGE_BYTES = 3,
    IS_UNSYNCHRONISED = 0x80, // A tag's flags
    HAS_EXTENDED_HEADER = 0x40,
    HAS_FOOTER = 0x10,
    V4_IS_UNSYNCHRONISED = 0x02, // A frame's flags
    V4_HAS_LENGTH = 0x01
};

enum {
    LATIN_1,
    UTF_16,
    UTF_16_BE,
    UTF_8
};

static const char GENRES[] =
    "Blues,Classic Rock,Country,Dance,Disco,Funk,Grunge,Hip-Hop,Jazz,Metal,New Age,Oldies,Other,"
    "Pop,R&B,Rap,Reggae,Rock,Techno,Industrial,Alternative,Ska,Death Metal,Pranks,Soundtrack,"
    "Euro-Techno,Ambient,Trip-Hop,Vocal,Jazz+Funk,Fusion,Trance,Classical,Instrumental,Acid,House,"
    "Game,Sound Clip,Gospel,Noise,AlternRock,Bass,Soul,Punk,Space,Meditative,Instrumental Pop,"
    "Instrumental Rock,Ethnic,Gothic,Darkwave,Techno-Industrial,Electronic,Pop-Folk,Eurodance,"
    "Dream,Southern Rock,Comedy,Cult,Gangsta,Top 40,Christian Rap,Pop/Funk,Jungle,Native American,"
    "Cabaret,New Wave,Psychedelic,Rave,Showtunes,Trailer,Lo-Fi,Tribal,Acid Punk,Acid Jazz,Polka,"
    "Retro,Musical,Rock & Roll,Hard Rock,Folk,Folk-Rock,National Folk,Swing,Fast Fusion,Bebop,"
    "Latin,Revival,Celtic,Bluegrass,Avantgarde,Gothic Rock,Progressive Rock,Psychedelic Rock,"
    "Symphonic Rock,Slow Rock,Big Band,Chorus,Easy Listening,Acoustic,Humour,Speech,Chanson,Opera,"
    "Chamber Music,Sonata,Symphony,Booty Bass,Primus,Porn Groove,Satire,Slow Jam,Club,Tango,Samba,"
    "Folklore,Ballad,Power Ballad,Rhythmic Soul,Freestyle,Duet,Punk Rock,Drum Solo,A Cappella,"
    "Euro-House,Dance Hall,Goa,Drum & Bass,Club-House,Hardcore,Terror,Indie,BritPop,Afro-Punk,"
    "Polsk Punk,Beat,Christian Gangsta Rap,Heavy Metal,Black Metal,Crossover,"
    "Contemporary Christian,Christian Rock,Merengue,Salsa,Thrash Metal,Anime,JPop,Synthpop";

/// Frames of text that have no usual name in a Vorbis comment, and so go by their own.
static const char OTHER_TEXT_FRAMES[] =
    "TDEN,TDLY,TDRL,TDTG,TFLT,TIPL,TMCL,TOAL,TOFN,TOLY,TOPE,TOWN,TPRO,TRSN,TRSO,TSST";

typedef struct {
    const uint8_t *at;
    size_t left;
} id3_cursor;

typedef struct {
    audio_metadata *metadata;
    int version;
    char day_and_month[5]; ///< Version 2.3 has these apart from the year
    char *year;
} id3_parser;

static id3_cursor take_bytes(id3_cursor *from, size_t count)
{
    const id3_cursor taken = {from->at, MIN(count, from->left)};
    from->at += taken.left;
    from->left -= taken.left;
    return taken;
}

static uint32_t take_number(id3_cursor *from, size_t count)
{
    const id3_cursor bytes = take_bytes(from, count);
    return (uint32_t)number_at(bytes.at, (int)bytes.left, true);
}

/// Sizes have seven bits in each byte, so that they never look like an MPEG frame's start.
uint32_t id3_from_syncsafe(uint32_t size)
{
    return (size & 0x7F) | (size >> 1 & 0x3F80) | (size >> 2 & 0x1FC000) | (size >> 3 & 0xFE00000);
}

static void put_syncsafe(byte_list *to, size_t size)
{
    for (int shift = 21; shift >= 0; shift -= 7) {
        byte_list_number(to, size >> shift & 0x7F, 1, true);
    }
}

/// For the same reason a writer may have put a 0 after each 0xFF.
static id3_cursor resynchronise(id3_cursor from, byte_list *to)
{
    uint8_t *bytes = byte_list_reserve(to, from.left);
    size_t count = 0;
    for (size_t i = 0; i < from.left; i++) {
        bytes[count] = from.at[i];
        count += i == 0 || from.at[i] != 0 || from.at[i - 1] != 0xFF;
    }
    return (id3_cursor){bytes, count};
}

/// Takes a text and its terminator, for free().
static char *take_text(id3_cursor *from, uint32_t encoding)
{
    const size_t unit = encoding == UTF_16 || encoding == UTF_16_BE ? 2 : 1;
    size_t bytes = 0;
    while (bytes + unit <= from->left && (from->at[bytes] | from->at[bytes + unit - 1]) != 0) {
        bytes += unit;
    }
    const char *wide = encoding == UTF_16 ? "UTF-16" : "UTF-16BE";
    return text_as_utf8(take_bytes(from, bytes + unit).at, bytes, unit == 2 ? wide : NULL);
}

/// A genre may be a number in ID3v1's list: "17", "(17)" or "(17)Rock".
static void add_genre(audio_metadata *metadata, const char *text)
{
    const char *digits = text + (*text == '(');
    char *end = NULL;
    unsigned long number = strtoul(digits, &end, 10);
    const bool is_number = isdigit((unsigned char)*digits) && *end == (*text == '(' ? ')' : '\0');
    const char *genre = GENRES;
    for (; is_number && number > 0 && genre; number--) {
        genre = strchr(genre, ',') ? strchr(genre, ',') + 1 : NULL;
    }
    if (is_number && *end && end[1]) {
        metadata_add_tag(metadata, "GENRE", end + 1, strlen(text));
    } else if (is_number && genre) {
        metadata_add_tag(metadata, "GENRE", genre, strcspn(genre, ","));
    } else {
        metadata_add_tag(metadata, "GENRE", text, strlen(text));
    }
}

static void take_values(id3_parser *parser, const char *name, id3_cursor body, uint32_t encoding)
{
    while (body.left > 0) {
        char *value = take_text(&body, encoding);
        if (strcmp(name, "GENRE") == 0) {
            add_genre(parser->metadata, value);
        } else if (strcmp(name, "DATE") == 0 && !parser->year) {
            parser->year = format_or_exit("%s", value);
        } else if (strcmp(name, "TDAT") == 0) {
            snprintf(parser->day_and_month, sizeof parser->day_and_month, "%s", value);
        } else if (strcmp(name, "TLEN") != 0) {
            metadata_add_tag(parser->metadata, name, value, strlen(value));
        }
        free(value);
    }
}

static void take_picture(id3_parser *parser, id3_cursor body, uint32_t encoding)
{
    id3_cursor old_type = take_bytes(&body, parser->version == 2 ? 3 : 0);
    char *type = take_text(parser->version == 2 ? &old_type : &body, LATIN_1);
    const uint32_t kind = take_number(&body, 1);
    char *description = take_text(&body, encoding);
    metadata_add_picture(parser->metadata,
                         (flac_picture){kind,
                                        {type, strchr(type, '/') ? strlen(type) : 0},
                                        {description, strlen(description)},
                                        .data = {(const char *)body.at, body.left}});
    free(description);
    free(type);
}

static void put_frame(byte_list *to, const char *id, const void *body, size_t bytes)
{
    byte_list_append(to, id, 4);
    put_syncsafe(to, bytes);
    byte_list_append(to, NULL, 2);
    byte_list_append(to, body, bytes);
}

static void take_frame(id3_parser *parser, const char *id, const id3_cursor whole)
{
    id3_cursor body = whole;
    const uint32_t encoding = take_number(&body, 1);
    const char *name =
        metadata_translate(id, parser->version == 2 ? TAG_ID3V22 : TAG_ID3, TAG_VORBIS);
    const bool has_language = name && id[0] != 'T';
    if (strcmp(id, "APIC") == 0 || strcmp(id, "PIC") == 0) {
        take_picture(parser, body, encoding);
    } else if (has_language || strncmp(id, "TXX", 3) == 0) {
        take_bytes(&body, has_language ? LANGUAGE_BYTES : 0);
        char *description = take_text(&body, encoding);
        take_values(parser, name && (!*description || id[0] == 'U') ? name : description, body,
                    encoding);
        free(description);
    } else if (id[0] == 'T') {
        take_values(parser, name ? name : id, body, encoding);
    } else if (parser->version == 2) {
        metadata_leave_out(parser->metadata, "ID3v2.2 frames that are not text");
    } else {
        put_frame(&parser->metadata->id3_frames.bytes, id, whole.at, whole.left);
        metadata_list(&parser->metadata->id3_frames.names, id);
    }
}

static bool starts_frame(id3_cursor frames, size_t id_bytes)
{
    bool has_id = frames.left > id_bytes;
    for (size_t i = 0; has_id && i < id_bytes; i++) {
        has_id = isupper(frames.at[i]) || isdigit(frames.at[i]);
    }
    return has_id;
}

/// Some writers of version 2.4 keep the plain sizes of 2.3.
static uint32_t frame_size(uint32_t stated, id3_cursor after, int version)
{
    const bool fits = stated <= after.left;
    take_bytes(&after, id3_from_syncsafe(stated));
    const bool is_syncsafe = !(stated & 0x80808080) &&
                             (!fits || after.left == 0 || all_zero(after.at, MIN(after.left, 4)) ||
                              starts_frame(after, 4));
    return version == 4 && is_syncsafe ? id3_from_syncsafe(stated) : stated;
}

/// False if any is damaged, compressed or encrypted.
static bool take_frames(id3_parser *parser, id3_cursor frames, bool are_unsynchronised)
{
    const int version = parser->version;
    const size_t id_bytes = version == 2 ? 3 : 4;
    bool took_all = true;
    byte_list plain = {0};
    while (starts_frame(frames, id_bytes)) {
        char id[5] = "";
        memcpy(id, take_bytes(&frames, id_bytes).at, id_bytes);
        const uint32_t stated = take_number(&frames, id_bytes);
        const uint32_t flags = take_number(&frames, version == 2 ? 0 : 2) & 0xFF;
        const uint32_t size = frame_size(stated, frames, version);
        id3_cursor body = take_bytes(&frames, size);
        if (body.left < size ||
            flags & ~(version == 4 ? V4_IS_UNSYNCHRONISED | V4_HAS_LENGTH : 0U)) {
            took_all = false;
            continue;
        }
        take_bytes(&body, flags & V4_HAS_LENGTH ? 4 : 0);
        const bool resynchronises = are_unsynchronised || flags & V4_IS_UNSYNCHRONISED;
        take_frame(parser, id, resynchronises ? resynchronise(body, &plain) : body);
    }
    free(plain.at);
    return took_all && (frames.left == 0 || frames.at[0] == 0);
}

void id3_read(audio_metadata *metadata, const uint8_t *tag, size_t bytes)
{
    id3_cursor rest = {tag, bytes};
    const bool has_magic = take_number(&rest, 3) == number_at((const uint8_t *)"ID3", 3, true);
    id3_parser parser = {metadata, (int)(take_number(&rest, 2) >> 8)};
    const uint32_t flags = take_number(&rest, 1);
    id3_cursor frames = take_bytes(&rest, id3_from_syncsafe(take_number(&rest, 4)));
    byte_list plain = {0};
    if (flags & IS_UNSYNCHRONISED && parser.version < 4) {
        frames = resynchronise(frames, &plain);
    }
    if (flags & HAS_EXTENDED_HEADER) {
        const uint32_t size = take_number(&frames, 4);
        take_bytes(&frames, parser.version < 4 ? size : id3_from_syncsafe(size) - 4);
    }
    if (!has_magic || parser.version < 2 || parser.version > 4 ||
        !take_frames(&parser, frames, flags & IS_UNSYNCHRONISED && parser.version == 4)) {
        metadata_leave_out(metadata, "a part of the ID3 tag that can't be read");
    }
    if (parser.year) {
        const char *day = parser.day_and_month;
        const bool has_day = strlen(day) == 4 && strlen(parser.year) == 4;
        char *date = has_day ? format_or_exit("%s-%.2s-%.2s", parser.year, day + 2, day) : NULL;
        metadata_add_tag(metadata, "DATE", date ? date : parser.year,
                         strlen(date ? date : parser.year));
        free(date);
    }
    free(parser.year);
    free(plain.at);
}

int64_t id3_tag_bytes(const uint8_t header[ID3_HEADER_BYTES])
{
    const uint32_t stated = (uint32_t)number_at(header + 6, 4, true);
    const bool has_footer = header[3] == 4 && header[5] & HAS_FOOTER;
    return memcmp(header, "ID3", 3) == 0 && header[3] <= 4 && !(stated & 0x80808080)
               ? id3_from_syncsafe(stated) + (has_footer ? 2U : 1U) * ID3_HEADER_BYTES
               : 0;
}

int64_t id3_pass_tag(input_file *file, int64_t offset, audio_metadata *metadata, bool is_late)
{
    uint8_t header[ID3_HEADER_BYTES];
    input_file_peek(file, offset, header, sizeof header);
    const size_t bytes = (size_t)id3_tag_bytes(header);
    if (bytes > 0 && (is_late || !input_file_reaches(file, offset + (int64_t)bytes))) {
        metadata_leave_out(metadata, "an ID3 tag after the audio");
    } else if (bytes > 0) {
        uint8_t *tag = allocate_or_exit(bytes, 1);
        id3_read(metadata, tag, input_file_peek(file, offset, tag, bytes));
        free(tag);
    }
    return (int64_t)bytes;
}

bool id3_read_v1(audio_metadata *metadata, const uint8_t tag[ID3V1_BYTES])
{
    static const struct {
        const char *name;
        size_t at, bytes;
    } fields[] = {{"TITLE", 3, 30},
                  {"ARTIST", 33, 30},
                  {"ALBUM", 63, 30},
                  {"DATE", 93, 4},
                  {"COMMENT", 97, 30}};
    if (memcmp(tag, "TAG", 3) != 0) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *text = (const char *)tag + fields[i].at;
        size_t bytes = strnlen(text, fields[i].bytes);
        while (bytes > 0 && text[bytes - 1] == ' ') {
            bytes--;
        }
        metadata_add_tag(metadata, fields[i].name, text, bytes);
    }
    char number[4];
    snprintf(number, sizeof number, "%d", tag[126]);
    metadata_add_tag(metadata, "TRACKNUMBER", number, tag[125] == 0 && tag[126] ? 3 : 0);
    snprintf(number, sizeof number, "%d", tag[127]);
    add_genre(metadata, tag[127] == UINT8_MAX || all_zero(tag + 3, ID3V1_BYTES - 3) ? "" : number);
    return true;
}

/// Its values are parted by `separator`, which becomes a zero where a frame may have several.
static void put_tag(byte_list *frames, char *tag, char separator)
{
    const size_t name_bytes = strcspn(tag, "=");
    tag[name_bytes] = '\0';
    const bool is_id = name_bytes == 4 && !strchr(tag, ',') && strstr(OTHER_TEXT_FRAMES, tag);
    const char *id = is_id ? tag : metadata_translate(tag, TAG_VORBIS, TAG_ID3);
    const bool has_language = id && id[0] != 'T';
    byte_list body = {0};
    byte_list_number(&body, UTF_8, 1, true);
    byte_list_append(&body, "XXX", has_language ? LANGUAGE_BYTES + 1 : 0); // And no description
    byte_list_append(&body, tag, id ? 0 : name_bytes + 1);
    for (const char *at = tag + name_bytes + 1; *at; at++) {
        byte_list_append(&body, *at != separator ? at : has_language ? "\n" : "", 1);
    }
    put_frame(frames, id ? id : "TXXX", body.at, body.count);
    free(body.at);
}

static void put_picture(byte_list *frames, const flac_picture *picture)
{
    byte_list body = {0};
    byte_list_number(&body, UTF_8, 1, true);
    byte_list_append(&body, picture->media_type.at, picture->media_type.bytes);
    byte_list_number(&body, picture->kind & 0xFF, 2, true); // After the type's terminator
    byte_list_append(&body, picture->description.at, picture->description.bytes);
    byte_list_append(&body, NULL, 1);
    byte_list_append(&body, picture->data.at, picture->data.bytes);
    put_frame(frames, "APIC", body.at, body.count);
    free(body.at);
}

void id3_write(byte_list *to, const audio_metadata *metadata)
{
    static const char separator[] = "\x1F";
    byte_list frames = {0};
    flac_metadata joined = metadata_joined_tags(metadata, separator);
    for (size_t i = 0; i < joined.tags.count; i++) {
        put_tag(&frames, joined.tags.at[i].data, separator[0]);
    }
    flac_metadata_release(&joined);
    for (size_t i = 0; i < metadata->flac.blocks.count; i++) {
        flac_picture picture;
        if (flac_picture_from_block(&picture, &metadata->flac.blocks.at[i])) {
            put_picture(&frames, &picture);
        }
    }
    byte_list_append(&frames, metadata->id3_frames.bytes.at, metadata->id3_frames.bytes.count);
    if (frames.count > 0) {
        byte_list_append(to, "ID3\4\0\0", 6);
        put_syncsafe(to, frames.count);
        byte_list_append(to, frames.at, frames.count);
    }
    free(frames.at);
}
