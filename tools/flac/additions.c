#include "tools/flac/additions.h"

#include "common/util.h"
#include "tools/flac/position.h"
#include "tools/io/input_file.h"
#include "tools/io/metadata.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    PICTURE_PARTS = 5,
    LAST_PICTURE_KIND = 20
};

/// The caller frees the bytes either way.
static bool read_file(const char *path, byte_list *bytes)
{
    input_file file;
    bool is_read = input_file_open(&file, path);
    if (is_read) {
        const size_t room = (size_t)MIN(file.size, FLAC_MAX_BLOCK_BYTES) + 1;
        bytes->count = input_file_read(&file, byte_list_reserve(bytes, room), room);
        is_read =
            (!file.error && bytes->count <= FLAC_MAX_BLOCK_BYTES) ||
            input_file_fail(&file, "it is over the 16 MiB that a block of FLAC's metadata holds");
    }
    input_file_close(&file);
    return is_read;
}

char *additions_read_text(const char *path)
{
    byte_list bytes = {0};
    char *text = NULL;
    if (read_file(path, &bytes)) {
        const uint64_t mark = bytes.count >= 2 ? number_at(bytes.at, 2, true) : 0;
        const bool is_utf16 = mark == 0xFFFE || mark == 0xFEFF;
        if (is_utf16 || !memchr(bytes.at, 0, bytes.count)) {
            text = text_as_utf8(bytes.at, bytes.count, is_utf16 ? "UTF-16" : NULL);
        } else {
            report_error("%s is not text", path);
        }
    }
    free(bytes.at);
    return text;
}

static bool check(const char *text, flac_status status)
{
    return status == FLAC_OK ||
           report_error("cannot add %.60s: %s", text, flac_status_text(status));
}

bool additions_take_tag(flac_metadata *additions, const char *text, bool names_file)
{
    const char *equals = text;
    while (*equals >= ' ' && *equals <= '}' && *equals != '=') {
        equals++;
    }
    if (*equals != '=' || equals == text) {
        return report_error("a tag is NAME=%s, with a name in plain ASCII, not '%s'",
                            names_file ? "FILE" : "VALUE", text);
    }
    char *name = format_or_exit("%.*s", (int)(equals - text), text);
    char *value = names_file ? additions_read_text(equals + 1)
                             : text_as_utf8(equals + 1, strlen(equals + 1), NULL);
    const bool added = value && check(text, flac_metadata_add_tag(additions, name, value));
    free(name);
    free(value);
    return added;
}

static bool take_measures(flac_picture *picture, char *text)
{
    uint32_t *const measures[] = {&picture->width, &picture->height, &picture->depth_bits,
                                  &picture->colours};
    size_t taken = 0;
    for (int64_t number = 0; text && taken < COUNT_OF(measures); taken++) {
        if (!flac_parse_count(strsep(&text, taken < 2 ? "x" : "/"), &number) ||
            number > UINT32_MAX) {
            return false;
        }
        *measures[taken] = (uint32_t)number;
    }
    return !text && taken >= 3;
}

static bool add_picture(flac_metadata *additions, const char *text,
                        char *const parts[PICTURE_PARTS])
{
    int64_t kind = FLAC_FRONT_COVER;
    flac_picture picture = {.media_type = {parts[1], strlen(parts[1])}};
    if ((*parts[0] && (!flac_parse_count(parts[0], &kind) || kind > LAST_PICTURE_KIND)) ||
        (*parts[3] && !take_measures(&picture, parts[3]))) {
        return report_error("--picture takes FILE or TYPE|MIME|DESCRIPTION|WxHxDEPTH|FILE with a "
                            "type up to 20, not '%s'",
                            text);
    }
    byte_list data = {0};
    const bool is_link = strcmp(parts[1], "-->") == 0;
    if (is_link) {
        byte_list_text(&data, parts[4]);
    }
    bool added = is_link || read_file(parts[4], &data);
    char *description = text_as_utf8(parts[2], strlen(parts[2]), NULL);
    picture.kind = (uint32_t)kind;
    picture.description = (flac_slice){description, strlen(description)};
    picture.data = (flac_slice){(const char *)data.at, data.count};
    if (added && !flac_picture_measure(&picture) && picture.media_type.bytes == 0) {
        added =
            report_error("%s is not PNG, JPEG or GIF, so --picture needs its MIME type", parts[4]);
    }
    added = added && check(text, flac_metadata_add_picture(additions, &picture));
    free(description);
    free(data.at);
    return added;
}

bool additions_take_picture(flac_metadata *additions, const char *text)
{
    size_t bars = 0;
    for (const char *at = text; *at; at++) {
        bars += *at == '|';
    }
    char *copy = format_or_exit("%s%s", bars < PICTURE_PARTS - 1 ? "||||" : "", text);
    char *parts[PICTURE_PARTS] = {[PICTURE_PARTS - 1] = copy};
    for (size_t i = 0; i < PICTURE_PARTS - 1; i++) {
        parts[i] = strsep(&parts[PICTURE_PARTS - 1], "|");
    }
    const bool added = add_picture(additions, text, parts);
    free(copy);
    return added;
}

flac_status additions_apply(flac_metadata *metadata, const flac_metadata *additions)
{
    for (size_t i = 0; i < additions->tags.count; i++) {
        const char *tag = additions->tags.at[i].data;
        char *name = format_or_exit("%.*s", (int)strcspn(tag, "="), tag);
        flac_metadata_remove_tags(metadata, name);
        free(name);
    }
    return flac_metadata_add_all(metadata, additions);
}
