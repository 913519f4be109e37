#include "flac/metadata.h"

#include "flac/bitstream/head.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_BYTES = 1 << 30,
    MOST_ITEMS = 1 << 20,
    COUNT_BYTES = 4 // a Vorbis comment's numbers, which are little-endian like the processor
};

/// Returns the room for its data, or NULL.
static char *append_item(flac_items *items, flac_block_type type, size_t bytes)
{
    if ((items->count & (items->count - 1)) == 0) { // the room doubles at each power of two
        flac_item *grown = reallocarray(items->at, 2 * items->count + 1, sizeof *grown);
        if (!grown) {
            return NULL;
        }
        items->at = grown;
    }
    char *data = malloc(bytes + 1);
    if (data) {
        data[bytes] = '\0';
        items->at[items->count++] = (flac_item){data, bytes, type};
        items->bytes += bytes;
    }
    return data;
}

static bool has_room(const flac_metadata *metadata, flac_block_type type, size_t bytes)
{
    if (type == FLAC_BLOCK_VORBIS_COMMENT) {
        return metadata->tags.count < MOST_ITEMS &&
               flac_comment_bytes(&metadata->tags) + COUNT_BYTES + bytes <= FLAC_MAX_BLOCK_BYTES;
    }
    return metadata->blocks.count < MOST_ITEMS && bytes <= FLAC_MAX_BLOCK_BYTES &&
           metadata->blocks.bytes + bytes <= MOST_BYTES;
}

/// Adds a block, or with the type of a Vorbis comment one tag.
static flac_status add_item(flac_metadata *metadata, flac_block_type type, const void *data,
                            size_t bytes)
{
    if (!has_room(metadata, type, bytes)) {
        return FLAC_METADATA_TOO_LARGE;
    }
    char *to = append_item(type == FLAC_BLOCK_VORBIS_COMMENT ? &metadata->tags : &metadata->blocks,
                           type, bytes);
    if (to) {
        memcpy(to, data, bytes);
    }
    return to ? FLAC_OK : FLAC_NO_MEMORY;
}

flac_status flac_metadata_add_tag(flac_metadata *metadata, const char *name, const char *value)
{
    const size_t bytes = strlen(name) + 1 + strlen(value);
    if (!has_room(metadata, FLAC_BLOCK_VORBIS_COMMENT, bytes)) {
        return FLAC_METADATA_TOO_LARGE;
    }
    char *to = append_item(&metadata->tags, FLAC_BLOCK_VORBIS_COMMENT, bytes);
    if (to) {
        stpcpy(stpcpy(stpcpy(to, name), "="), value);
    }
    return to ? FLAC_OK : FLAC_NO_MEMORY;
}

static bool is_named(const flac_item *tag, const char *name)
{
    return strncasecmp(tag->data, name, strlen(name)) == 0 && tag->data[strlen(name)] == '=';
}

const char *flac_metadata_find_tag(const flac_metadata *metadata, const char *name)
{
    for (size_t i = 0; i < metadata->tags.count; i++) {
        if (is_named(&metadata->tags.at[i], name)) {
            return metadata->tags.at[i].data + strlen(name) + 1;
        }
    }
    return NULL;
}

/// Frees an item's data, which leaves it to compact_items().
static void discard_item(flac_items *items, flac_item *item)
{
    items->bytes -= item->bytes;
    free(item->data);
    item->data = NULL;
}

static void compact_items(flac_items *items)
{
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++) {
        items->at[kept] = items->at[i];
        kept += items->at[i].data != NULL;
    }
    items->count = kept;
}

void flac_metadata_remove_tags(flac_metadata *metadata, const char *name)
{
    for (size_t i = 0; i < metadata->tags.count; i++) {
        if (!name || is_named(&metadata->tags.at[i], name)) {
            discard_item(&metadata->tags, &metadata->tags.at[i]);
        }
    }
    compact_items(&metadata->tags);
}

void flac_metadata_remove_blocks(flac_metadata *metadata,
                                 bool (*is_unwanted)(const flac_item *block))
{
    for (size_t i = 0; i < metadata->blocks.count; i++) {
        if (is_unwanted(&metadata->blocks.at[i])) {
            discard_item(&metadata->blocks, &metadata->blocks.at[i]);
        }
    }
    compact_items(&metadata->blocks);
}

static bool take_count(flac_slice *rest, uint32_t *count)
{
    if (rest->bytes < COUNT_BYTES) {
        return false;
    }
    memcpy(count, rest->at, COUNT_BYTES);
    *rest = (flac_slice){rest->at + COUNT_BYTES, rest->bytes - COUNT_BYTES};
    return true;
}

static bool take_text(flac_slice *rest, flac_slice *text)
{
    uint32_t bytes = 0;
    if (!take_count(rest, &bytes) || bytes > rest->bytes) {
        return false;
    }
    *text = (flac_slice){rest->at, bytes};
    *rest = (flac_slice){rest->at + bytes, rest->bytes - bytes};
    return true;
}

static flac_status add_comment(flac_metadata *metadata, flac_slice rest)
{
    flac_slice vendor, tag;
    uint32_t count = 0;
    flac_status status =
        take_text(&rest, &vendor) && take_count(&rest, &count) ? FLAC_OK : FLAC_BAD_METADATA;
    for (; count > 0 && status == FLAC_OK; count--) {
        status = take_text(&rest, &tag)
                     ? add_item(metadata, FLAC_BLOCK_VORBIS_COMMENT, tag.at, tag.bytes)
                     : FLAC_BAD_METADATA;
    }
    return status;
}

flac_status flac_metadata_add_block(flac_metadata *metadata, flac_block_type type, const void *body,
                                    size_t bytes)
{
    switch (type) {
    case FLAC_BLOCK_STREAMINFO:
    case FLAC_BLOCK_PADDING:
    case FLAC_BLOCK_SEEKTABLE:
        return FLAC_OK;
    case FLAC_BLOCK_VORBIS_COMMENT:
        return add_comment(metadata, (flac_slice){body, bytes});
    case FLAC_BLOCK_FORBIDDEN:
        return FLAC_BAD_METADATA;
    default:
        return add_item(metadata, type, body, bytes);
    }
}

flac_status flac_metadata_add_all(flac_metadata *metadata, const flac_metadata *from)
{
    flac_status status = FLAC_OK;
    const size_t tags = from->tags.count;
    for (size_t i = 0; i < tags + from->blocks.count && status == FLAC_OK; i++) {
        const flac_item *item = i < tags ? &from->tags.at[i] : &from->blocks.at[i - tags];
        status = add_item(metadata, item->type, item->data, item->bytes);
    }
    return status;
}

void flac_metadata_release(flac_metadata *metadata)
{
    flac_metadata_remove_tags(metadata, NULL);
    for (size_t i = 0; i < metadata->blocks.count; i++) {
        free(metadata->blocks.at[i].data);
    }
    free(metadata->tags.at);
    free(metadata->blocks.at);
    *metadata = (flac_metadata){0};
}
