// The parts of a head that all containers write alike.
#include "tools/io/container.h"

#include "common/util.h"

enum {
    LONG_TAG_BYTES = 2000
};

void container_put_header(byte_list *to, const container_type *type, const char *name,
                          uint64_t bytes)
{
    static const char guid_end[] = "\xF3\xAC\xD3\x11\x8C\xD1\x00\xC0\x4F\x8E\xDB\x8A"; // Of W64
    byte_list_append(to, name, 4);
    byte_list_append(to, guid_end, (size_t)type->name_bytes - 4);
    bytes += type->size_counts_header ? (uint64_t)(type->name_bytes + type->size_bytes) : 0;
    byte_list_number(to, bytes, type->size_bytes, type->is_big_endian);
}

void container_put_chunk(byte_list *to, const container_type *type, const char *name,
                         byte_list *body)
{
    if (body->count > 0) {
        container_put_header(to, type, name, body->count);
        byte_list_append(to, body->at, body->count);
        byte_list_append(to, NULL, round_up(body->count, (size_t)type->alignment) - body->count);
        body->count = 0;
    }
}

void container_put_kept(byte_list *to, const container_type *type, const audio_metadata *metadata)
{
    if (container_holds(type, metadata) & HOLDS_CHUNKS) {
        byte_list_append(to, metadata->chunks.bytes.at, metadata->chunks.bytes.count);
    }
}

unsigned container_holds(const container_type *type, const audio_metadata *metadata)
{
    const bool is_same = metadata->chunk_type && strcmp(metadata->chunk_type, type->name) == 0;
    return type->holds | (is_same ? HOLDS_CHUNKS : 0);
}

/// Some readers stop at a long text in an INFO list, so those come last. In AIFF they fail on one.
void container_put_tags(byte_list *to, const container_type *type, tag_scheme scheme,
                        const audio_metadata *metadata)
{
    const bool is_info = scheme == TAG_INFO;
    flac_metadata joined = metadata_joined_tags(metadata, "; ");
    for (int pass = 0; pass <= is_info; pass++) {
        for (size_t i = 0; i < joined.tags.count; i++) {
            const char *name = metadata_translate(joined.tags.at[i].data, TAG_VORBIS, scheme);
            char *value = strchr(joined.tags.at[i].data, '=') + 1;
            const size_t bytes = strlen(value) + is_info; // With its terminator
            if (name && (bytes > LONG_TAG_BYTES) == pass) {
                container_put_chunk(to, type, name, &(byte_list){(uint8_t *)value, bytes});
            }
        }
    }
    flac_metadata_release(&joined);
}
