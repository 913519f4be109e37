#include "tools/io/metadata.h"

#include "common/util.h"
#include "tools/report.h"

#include <ctype.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

enum {
    LONGEST_LIST = 300,       // Of names in a message
    MOST_COMPARED_TAGS = 1000 // Of each of two sets
};

/// Where two rows share a name, the first is the one to translate by.
static const char *const tag_names[][TAG_SCHEME_COUNT] = {
    {"TITLE", "TIT2", "TT2", "\251nam", "INAM", "NAME"},
    {"ARTIST", "TPE1", "TP1", "\251ART", "IART", "AUTH"},
    {"COMMENT", "COMM", "COM", "\251cmt", "ICMT", "ANNO"},
    {"COPYRIGHT", "TCOP", "TCR", "cprt", "ICOP", "(c) "},
    {"ALBUM", "TALB", "TAL", "\251alb", "IPRD"},
    {"DATE", "TDRC", NULL, "\251day", "ICRD"},
    {"DATE", "TYER", "TYE"},
    {"TRACKNUMBER", "TRCK", "TRK", NULL, "ITRK"},
    {"TRACKNUMBER", NULL, NULL, NULL, "IPRT"},
    {"GENRE", "TCON", "TCO", "\251gen", "IGNR"},
    {"SOFTWARE", "TSSE", "TSS", NULL, "ISFT"},
    {"LANGUAGE", "TLAN", "TLA", NULL, "ILNG"},
    {"MEDIA", "TMED", "TMT", NULL, "IMED"},
    {"ENCODEDBY", "TENC", "TEN", "\251enc", "ITCH"},
    {"COMPOSER", "TCOM", "TCM", "\251wrt", "IMUS"},
    {"ENGINEER", NULL, NULL, NULL, "IENG"},
    {"KEYWORDS", NULL, NULL, "keyw", "IKEY"},
    {"SUBJECT", NULL, NULL, NULL, "ISBJ"},
    {"SOURCE", NULL, NULL, NULL, "ISRC"},
    {"ALBUMARTIST", "TPE2", "TP2", "aART"},
    {"CONDUCTOR", "TPE3", "TP3"},
    {"REMIXER", "TPE4", "TP4"},
    {"LYRICIST", "TEXT", "TXT"},
    {"LYRICS", "USLT", "ULT", "\251lyr"},
    {"DISCNUMBER", "TPOS", "TPA"},
    {"GROUPING", "TIT1", "TT1", "\251grp"},
    {"SUBTITLE", "TIT3", "TT3", "\251st3"},
    {"BPM", "TBPM", "TBP", "tmpo"},
    {"KEY", "TKEY", "TKE"},
    {"ISRC", "TSRC", "TRC"},
    {"PUBLISHER", "TPUB", "TPB", "\251pub"},
    {"COMPILATION", "TCMP", "TCP", "cpil"},
    {"ORIGINALDATE", "TDOR"},
    {"ORIGINALDATE", "TORY", "TOR"},
    {"MOOD", "TMOO"},
    {"TITLESORT", "TSOT", "TST", "sonm"},
    {"ARTISTSORT", "TSOP", "TSP", "soar"},
    {"ALBUMSORT", "TSOA", "TSA", "soal"},
    {"ALBUMARTISTSORT", "TSO2", "TS2", "soaa"},
    {"COMPOSERSORT", "TSOC", "TSC", "soco"},
    {"DESCRIPTION", [TAG_MP4] = "desc"},
    {"WORK", [TAG_MP4] = "\251wrk"},
    {"MOVEMENTNAME", [TAG_MP4] = "\251mvn"},
    {"MOVEMENT", [TAG_MP4] = "\251mvi"},
    {"MOVEMENTTOTAL", [TAG_MP4] = "\251mvc"},
};

/// What FFmpeg, APE, ASF and CAF call them.
static const char *const synonyms[][2] = {
    {"TRACK", "TRACKNUMBER"},
    {"TRACK NUMBER", "TRACKNUMBER"},
    {"DISC", "DISCNUMBER"},
    {"ALBUM_ARTIST", "ALBUMARTIST"},
    {"COMMENTS", "COMMENT"},
    {"YEAR", "DATE"},
    {"ALBUM ARTIST", "ALBUMARTIST"},
    {"ENCODED_BY", "ENCODEDBY"},
    {"SORT_NAME", "TITLESORT"},
    {"SORT_ARTIST", "ARTISTSORT"},
    {"SORT_ALBUM", "ALBUMSORT"},
    {"SORT_ALBUM_ARTIST", "ALBUMARTISTSORT"},
    {"SORT_COMPOSER", "COMPOSERSORT"},
    {"AUTHOR", "ARTIST"},
    {"WM/GENRE", "GENRE"},
    {"WM/COMPOSER", "COMPOSER"},
    {"WM/ALBUMARTIST", "ALBUMARTIST"},
    {"WM/YEAR", "DATE"},
};

static size_t name_length(const char *tag)
{
    return strcspn(tag, "=");
}

static int compare_names(const char *a, const char *b)
{
    const int order = strncasecmp(a, b, MIN(name_length(a), name_length(b)));
    return order != 0 ? order : (int)name_length(a) - (int)name_length(b);
}

const char *metadata_translate(const char *name, tag_scheme from, tag_scheme to)
{
    for (size_t row = 0; row < COUNT_OF(tag_names); row++) {
        if (tag_names[row][from] && compare_names(name, tag_names[row][from]) == 0) {
            return tag_names[row][to];
        }
    }
    return NULL;
}

/// False if any of the text is not valid.
static bool convert(char *to, size_t room, const void *text, size_t bytes, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8//IGNORE", encoding);
    char *from = NULL;
    memcpy(&from, &text, sizeof from); // iconv() only reads it
    const bool is_valid = iconv(converter, &from, &bytes, &to, &room) != (size_t)-1;
    *to = '\0';
    iconv_close(converter);
    return is_valid;
}

char *text_as_utf8(const void *text, size_t bytes, const char *encoding)
{
    char *utf8 = allocate_or_exit(3 * bytes + 1, 1);
    if (!convert(utf8, 3 * bytes, text, bytes, encoding ? encoding : "UTF-8") && !encoding) {
        convert(utf8, 3 * bytes, text, bytes, "WINDOWS-1252");
    }
    return utf8;
}

void metadata_list(byte_list *list, const char *item)
{
    if (list->count < LONGEST_LIST && (list->count == 0 || !strstr((char *)list->at, item))) {
        byte_list_text(list, list->count > 0 ? ", " : "");
        byte_list_text(list, item);
        byte_list_text(list, list->count < LONGEST_LIST ? "" : " and more");
    }
}

void metadata_leave_out(audio_metadata *metadata, const char *format, ...)
{
    char item[LONGEST_LIST];
    va_list values;
    va_start(values, format);
    vsnprintf(item, sizeof item, format, values);
    va_end(values);
    metadata_list(&metadata->left_out, item);
}

void metadata_add_tag(audio_metadata *metadata, const char *name, const void *value, size_t bytes)
{
    char *legal = format_or_exit("%s", name);
    const bool keeps_case =
        strpbrk(name + (*name != '\0'), "ABCDEFGHIJKLMNOPQRSTUVWXYZ"); // As iTunNORM
    for (char *at = legal; *at; at++) {
        *at = (char)(*at < ' ' || *at >= '~' || *at == '=' ? '_' : keeps_case ? *at : toupper(*at));
    }
    name = *legal ? legal : "COMMENT";
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        name = strcasecmp(name, synonyms[i][0]) == 0 ? synonyms[i][1] : name;
    }
    char *text = text_as_utf8(value, strnlen(value, bytes), NULL);
    if (*text && flac_metadata_add_tag(&metadata->flac, name, text) != FLAC_OK) {
        metadata_leave_out(metadata, "tags beyond 16 MB");
    }
    free(text);
    free(legal);
}

char *metadata_clock_text(long long ms)
{
    return format_or_exit("%02lld:%02lld:%02lld.%03lld", ms / 3600000, ms / 60000 % 60,
                          ms / 1000 % 60, ms % 1000);
}

void metadata_add_picture(audio_metadata *metadata, flac_picture picture)
{
    flac_picture_measure(&picture);
    if (flac_metadata_add_picture(&metadata->flac, &picture) != FLAC_OK) {
        metadata_leave_out(metadata, "a picture that is damaged or over 16 MB");
    }
}

/// A tag in FLAC need not have a '='.
static void copy_tag(flac_metadata *to, const char *tag)
{
    char *name = format_or_exit("%.*s", (int)name_length(tag), tag);
    flac_metadata_add_tag(to, name, tag + MIN(name_length(tag) + 1, strlen(tag)));
    free(name);
}

static bool holds_picture(const audio_metadata *metadata, const flac_item *block)
{
    flac_picture picture, own;
    bool holds = false;
    for (size_t i = 0; i < MIN(metadata->flac.blocks.count, MOST_COMPARED_TAGS) && !holds; i++) {
        holds = flac_picture_from_block(&picture, block) &&
                flac_picture_from_block(&own, &metadata->flac.blocks.at[i]) &&
                own.kind == picture.kind && own.data.bytes == picture.data.bytes &&
                memcmp(own.data.at, picture.data.at, own.data.bytes) == 0;
    }
    return holds;
}

void metadata_take_repeated(audio_metadata *metadata, audio_metadata *from)
{
    const flac_item *tags = from->flac.tags.at;
    const size_t count = MIN(from->flac.tags.count, MOST_COMPARED_TAGS);
    for (size_t i = 0; i < count; i++) {
        bool is_repeated = false, is_new = true;
        for (size_t other = 0; other < count; other++) {
            const bool is_same = strcmp(tags[i].data, tags[other].data) == 0;
            is_repeated |= !is_same && compare_names(tags[i].data, tags[other].data) == 0;
            is_new &= !is_same || other >= i;
        }
        if (is_repeated && is_new) {
            copy_tag(&metadata->flac, tags[i].data);
        }
    }
    metadata_release(from);
}

void metadata_fill_gaps(audio_metadata *metadata, audio_metadata *poorer)
{
    const size_t own_count = MIN(metadata->flac.tags.count, MOST_COMPARED_TAGS);
    for (size_t i = 0; i < poorer->flac.tags.count; i++) {
        const char *tag = poorer->flac.tags.at[i].data;
        const char *value = tag + name_length(tag) + 1;
        bool has_name = i >= MOST_COMPARED_TAGS && own_count > 0, has_value = false;
        for (size_t own = 0; i < MOST_COMPARED_TAGS && own < own_count; own++) {
            const char *other = metadata->flac.tags.at[own].data;
            if (compare_names(tag, other) == 0) { // Either may be cut short, or join several
                const char *text = other + MIN(name_length(other) + 1, strlen(other));
                has_name = true;
                has_value |= strncmp(value, text, MIN(strlen(value), strlen(text))) == 0;
            }
        }
        if (!has_name) {
            copy_tag(&metadata->flac, tag);
        } else if (!has_value && strncmp(tag, "SOFTWARE=", strlen("SOFTWARE=")) != 0) {
            metadata_leave_out(metadata, "a second %.*s", (int)name_length(tag), tag);
        }
    }
    for (size_t i = 0; i < poorer->flac.blocks.count; i++) {
        const flac_item *block = &poorer->flac.blocks.at[i];
        if (!holds_picture(metadata, block)) {
            flac_metadata_add_block(&metadata->flac, block->type, block->data, block->bytes);
        }
    }
    if (poorer->left_out.count > 0) {
        metadata_list(&metadata->left_out, (const char *)poorer->left_out.at);
    }
    if (poorer->id3_frames.names.count > 0) {
        metadata_leave_out(metadata, "the ID3 frames %s", (char *)poorer->id3_frames.names.at);
    }
    metadata_release(poorer);
}

static bool is_outdated(const char *tag)
{
    static const char *const prefixes[] = {
        "REPLAYGAIN_", "R128_", "MP3GAIN_", "ITUNNORM=", "ITUNSMPB=", "SOFTWARE=", "ENCODER="};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        found |= strncasecmp(tag, prefixes[i], strlen(prefixes[i])) == 0;
    }
    return found;
}

void metadata_drop_outdated(audio_metadata *metadata)
{
    flac_metadata kept = {0};
    for (size_t i = 0; i < metadata->flac.tags.count; i++) {
        if (!is_outdated(metadata->flac.tags.at[i].data)) {
            copy_tag(&kept, metadata->flac.tags.at[i].data);
        }
    }
    for (size_t i = 0; i < metadata->flac.blocks.count; i++) {
        const flac_item *block = &metadata->flac.blocks.at[i];
        if (block->type == FLAC_BLOCK_PICTURE || block->type == FLAC_BLOCK_CUESHEET) {
            flac_metadata_add_block(&kept, block->type, block->data, block->bytes);
        } else {
            metadata_leave_out(metadata, "application blocks");
        }
    }
    flac_metadata_release(&metadata->flac);
    metadata->flac = kept;
}

/// Equal names keep their order.
static int compare_tags(const void *left, const void *right)
{
    const flac_item *a = *(const flac_item *const *)left, *b = *(const flac_item *const *)right;
    const int order = compare_names(a->data, b->data);
    return order != 0 ? order : (a > b) - (a < b);
}

flac_metadata metadata_joined_tags(const audio_metadata *metadata, const char *separator)
{
    const flac_items *tags = &metadata->flac.tags;
    const flac_item **sorted = allocate_or_exit(tags->count, sizeof(flac_item *));
    for (size_t i = 0; i < tags->count; i++) {
        sorted[i] = &tags->at[i];
    }
    qsort(sorted, tags->count, sizeof(flac_item *), compare_tags);
    const bool has_comment = flac_metadata_find_tag(&metadata->flac, "COMMENT") != NULL;
    flac_metadata joined = {0};
    byte_list tag = {0};
    for (size_t i = 0; i < tags->count; i++) {
        const char *text = sorted[i]->data;
        if (tag.count == 0) {
            const bool is_comment = !has_comment && compare_names(text, "DESCRIPTION") == 0;
            byte_list_text(&tag, is_comment ? "COMMENT" : "");
            byte_list_text(&tag, text + (is_comment ? name_length(text) : 0));
        } else {
            byte_list_text(&tag, separator);
            byte_list_text(&tag, text + MIN(name_length(text) + 1, strlen(text)));
        }
        if (i + 1 == tags->count || compare_names(text, sorted[i + 1]->data) != 0) {
            if (compare_names(text, METADATA_SPEAKERS_TAG) != 0) {
                copy_tag(&joined, (const char *)tag.at);
            }
            tag.count = 0;
        }
    }
    free(tag.at);
    free(sorted);
    return joined;
}

static void list_records(byte_list *lost, const opaque_records *records, const char *kind)
{
    if (records->names.count > 0) {
        char *item = format_or_exit("the %s %s", kind, (const char *)records->names.at);
        metadata_list(lost, item);
        free(item);
    }
}

bool metadata_report_losses(const audio_metadata *metadata, const char *path, unsigned holds)
{
    byte_list lost = {0};
    const char *speakers = flac_metadata_find_tag(&metadata->flac, METADATA_SPEAKERS_TAG);
    if (!(holds & HOLDS_TAGS) && metadata->flac.tags.count > (speakers != NULL)) {
        metadata_list(&lost, "the tags");
    }
    if (!(holds & HOLDS_SPEAKERS) && speakers && strtoul(speakers, NULL, 16) != 0) {
        metadata_list(&lost, "the channels' speakers");
    }
    for (size_t i = 0; i < metadata->flac.blocks.count; i++) {
        const flac_block_type type = metadata->flac.blocks.at[i].type;
        if (!(holds & (type == FLAC_BLOCK_PICTURE ? HOLDS_PICTURES : HOLDS_FLAC_BLOCKS))) {
            metadata_list(&lost, type == FLAC_BLOCK_PICTURE    ? "the pictures"
                                 : type == FLAC_BLOCK_CUESHEET ? "the cue sheet"
                                                               : "application blocks");
        }
    }
    if (!(holds & HOLDS_ID3_FRAMES)) {
        list_records(&lost, &metadata->id3_frames, "ID3 frames");
    }
    if (!(holds & HOLDS_CHUNKS)) {
        list_records(&lost, &metadata->chunks, "chunks");
    }
    if (metadata->left_out.count > 0) {
        metadata_list(&lost, (const char *)metadata->left_out.at);
    }
    if (lost.count > 0) {
        report_error("left out of %s: %s", path, (const char *)lost.at);
    }
    free(lost.at);
    return lost.count > 0;
}

void metadata_release(audio_metadata *metadata)
{
    flac_metadata_release(&metadata->flac);
    free(metadata->id3_frames.bytes.at);
    free(metadata->id3_frames.names.at);
    free(metadata->chunks.bytes.at);
    free(metadata->chunks.names.at);
    free(metadata->left_out.at);
    *metadata = (audio_metadata){0};
}
