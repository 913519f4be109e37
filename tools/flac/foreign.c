#include "tools/flac/foreign.h"

#include "common/util.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    ID_BYTES = 4,
    AIFF_FORMAT_BYTES = 18
};

/// flac takes for granted that the audio's chunk states its size and is padded with zeros. Where
/// that is not so, a block of our own holds the audio's size and the padding as it is.
static const char IRREGULAR_ID[] = "wpfx";

typedef struct {
    const container_type *type;
    const char *id, *extension, *format_chunk;
} foreign_kind;

static const foreign_kind kinds[] = {{&wav_container, "riff", "wav", "fmt "},
                                     {&rf64_container, "riff", "rf64", "fmt "},
                                     {&bw64_container, "riff", "wav", "fmt "},
                                     {&w64_container, "w64 ", "w64", "fmt "},
                                     {&aiff_container, "aiff", "aiff", "COMM"}};

static const foreign_kind *find_kind(const container_type *type)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].type == type) {
            return &kinds[i];
        }
    }
    return NULL;
}

static bool stores_plain_samples(const audio_container *container)
{
    return container->format.kind == SAMPLES_INTEGER && container->format.bits >= FLAC_MIN_BITS &&
           container->storage.bytes == audio_sample_bytes(&container->format) &&
           !container->storage.is_low_aligned;
}

const char *foreign_obstacle(const audio_reader *reader)
{
    const audio_container *container = reader->container;
    if (!container || !find_kind(container->type) || container->start > 0) {
        return "it is not a plain WAV, RF64, W64 or AIFF file";
    }
    if (reader->file.is_pipe) {
        return "it is a pipe";
    }
    return stores_plain_samples(container) && !container->order.moves
               ? NULL
               : "FLAC can't hold its samples as they are stored";
}

static size_t header_bytes(const container_type *type)
{
    return (size_t)type->name_bytes + (size_t)type->size_bytes;
}

/// Whether the header of the audio's chunk, of `bytes` up to the samples, agrees with their size.
static bool states_size(const container_type *type, const uint8_t *header, size_t bytes,
                        int64_t audio_bytes)
{
    const uint64_t stated =
        number_at(header + type->name_bytes, type->size_bytes, type->is_big_endian);
    return stated == (uint64_t)audio_bytes + bytes -
                         (type->size_counts_header ? 0 : header_bytes(type)) ||
           (stated == UINT32_MAX && strcmp(type->magic, "RIFF") != 0);
}

static flac_status store_range(audio_reader *reader, byte_list *block, int64_t from, int64_t to)
{
    if (to - from > FLAC_MAX_BLOCK_BYTES) {
        return FLAC_METADATA_TOO_LARGE;
    }
    const size_t bytes = (size_t)(to - from);
    block->count += input_file_peek(&reader->file, from, byte_list_reserve(block, bytes), bytes);
    return flac_metadata_add_block(&reader->metadata.flac, FLAC_BLOCK_APPLICATION, block->at,
                                   block->count);
}

/// Stores the audio's header, and returns where its padding ends.
static flac_status store_audio_header(audio_reader *reader, byte_list *block, int64_t from,
                                      int64_t *end)
{
    const audio_container *container = reader->container;
    const int64_t audio_bytes = reader->format.frames * container_frame_bytes(container);
    const int64_t audio_end = container->audio_offset + audio_bytes;
    const size_t padding =
        round_up((size_t)audio_bytes, (size_t)container->type->alignment) - (size_t)audio_bytes;
    flac_status status = store_range(reader, block, from, container->audio_offset);
    uint64_t padded_with = 0;
    input_file_peek(&reader->file, audio_end, &padded_with, padding);
    if (status == FLAC_OK && *end >= audio_end + (int64_t)padding && padded_with == 0 &&
        states_size(container->type, block->at + ID_BYTES, block->count - ID_BYTES, audio_bytes)) {
        *end = audio_end + (int64_t)padding;
    } else if (status == FLAC_OK) {
        block->count = 0;
        byte_list_text(block, IRREGULAR_ID);
        byte_list_number(block, (uint64_t)audio_bytes, 8, true);
        status = store_range(reader, block, audio_end, *end);
    }
    return status;
}

bool foreign_store(audio_reader *reader)
{
    const audio_container *container = reader->container;
    byte_list block = {0};
    flac_status status = FLAC_OK;
    size_t next = 0;
    for (int64_t from = 0, to = 0; from < reader->file.size && status == FLAC_OK; from = to) {
        while (next < container->chunk_count && container->chunks[next].offset <= from) {
            next++;
        }
        to = next < container->chunk_count ? MIN(container->chunks[next].offset, reader->file.size)
                                           : reader->file.size;
        block.count = 0;
        byte_list_text(&block, find_kind(container->type)->id);
        status = from < container->audio_offset && to >= container->audio_offset
                     ? store_audio_header(reader, &block, from, &to)
                     : store_range(reader, &block, from, to);
    }
    free(block.at);
    return (status == FLAC_OK && !reader->file.error) ||
           input_file_fail(&reader->file, "%s", flac_status_text(status));
}

static bool has_id(const flac_item *block, const char *id)
{
    return block->type == FLAC_BLOCK_APPLICATION && block->bytes >= ID_BYTES &&
           memcmp(block->data, id, ID_BYTES) == 0;
}

static bool holds_at_start(const flac_item *block, const char *text)
{
    return strncmp(block->data + ID_BYTES, text, strlen(text)) == 0;
}

bool foreign_is_block(const flac_item *block)
{
    bool is_foreign = has_id(block, IRREGULAR_ID);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        is_foreign |= has_id(block, kinds[i].id);
    }
    return is_foreign;
}

static const foreign_kind *identify(const flac_items *blocks)
{
    for (size_t at = 0; at < blocks->count; at++) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            if (has_id(&blocks->at[at], kinds[i].id) &&
                holds_at_start(&blocks->at[at], kinds[i].type->magic)) {
                return &kinds[i];
            }
        }
    }
    return NULL;
}

static bool has_form(const foreign_file *file, const char *form)
{
    return file->head.count >= 12 && memcmp(file->head.at + 8, form, 4) == 0;
}

/// Finds how the samples were stored. False if they are not those of the FLAC stream.
static bool take_format(foreign_file *file, const foreign_kind *kind, const flac_item *block,
                        audio_reader *reader)
{
    const audio_format *format = &reader->format;
    const size_t skipped = ID_BYTES + header_bytes(kind->type);
    uint8_t body[2 * CONTAINER_BODY_SLACK] = {0};
    container_chunk chunk = {.bytes = (int64_t)MIN(block->bytes - skipped, CONTAINER_BODY_SLACK)};
    memcpy(chunk.name, kind->format_chunk, sizeof chunk.name);
    memcpy(body, block->data + skipped, (size_t)chunk.bytes);
    if (has_form(file, "AIFF")) {
        memcpy(body + AIFF_FORMAT_BYTES, "NONE", sizeof "NONE"); // as AIFF-C says it
    }
    audio_container container = {kind->type, &reader->file, &reader->metadata};
    kind->type->take(&container, &chunk, body);
    file->storage = container.storage;
    return stores_plain_samples(&container) && container.format.rate == format->rate &&
           container.format.channels == format->channels &&
           container.storage.bytes == audio_sample_bytes(format);
}

bool foreign_restore(foreign_file *file, audio_reader *reader)
{
    const flac_items *blocks = &reader->metadata.flac.blocks;
    const foreign_kind *kind = identify(blocks);
    if (!kind) {
        return true;
    }
    const container_type *type = kind->type;
    const int64_t audio_bytes = (int64_t)audio_pcm_bytes(&reader->format, reader->format.frames);
    bool has_format = false, has_size = false;
    byte_list *side = &file->head;
    for (const flac_item *block = blocks->at; block < blocks->at + blocks->count; block++) {
        const uint8_t *bytes = (const uint8_t *)block->data + ID_BYTES;
        if (has_id(block, IRREGULAR_ID) && block->bytes >= ID_BYTES + 8) {
            has_size = side == &file->tail && number_at(bytes, 8, true) == (uint64_t)audio_bytes;
            file->tail.count = 0;
            byte_list_append(&file->tail, bytes + 8, block->bytes - ID_BYTES - 8);
        } else if (has_id(block, kind->id)) {
            byte_list_append(side, bytes, block->bytes - ID_BYTES);
        }
        if (!has_id(block, kind->id) || block->bytes < ID_BYTES + header_bytes(type)) {
            continue;
        }
        if (!has_format && holds_at_start(block, kind->format_chunk)) {
            has_format = take_format(file, kind, block, reader);
        } else if (side == &file->head && holds_at_start(block, type->audio_chunk)) {
            side = &file->tail;
            has_size = states_size(type, bytes, block->bytes - ID_BYTES, audio_bytes);
            byte_list_append(side, NULL,
                             round_up((size_t)audio_bytes, (size_t)type->alignment) -
                                 (size_t)audio_bytes);
        }
    }
    file->extension = has_form(file, "AIFC") ? "aifc" : kind->extension;
    return (has_format && has_size) ||
           input_file_fail(&reader->file,
                           "its foreign metadata is damaged, or is that of other audio");
}
