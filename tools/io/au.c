// The two types without chunks: Sun's AU, and bare samples.
#include "tools/io/container.h"

#include "common/util.h"

#include <limits.h>

enum {
    HEAD_BYTES = 24,
    LONGEST_ANNOTATION = 1 << 16
};

static const struct {
    sample_kind kind;
    int bytes;
} encodings[] = {
    [1] = {SAMPLES_MU_LAW, 1},  [2] = {SAMPLES_INTEGER, 1}, [3] = {SAMPLES_INTEGER, 2},
    [4] = {SAMPLES_INTEGER, 3}, [5] = {SAMPLES_INTEGER, 4}, [6] = {SAMPLES_FLOAT, 4},
    [7] = {SAMPLES_FLOAT, 8},   [27] = {SAMPLES_A_LAW, 1},
};

/// By custom the head ends with lines of NAME=value.
static void take_annotation(audio_container *container)
{
    char text[LONGEST_ANNOTATION + 1] = "";
    const int64_t offset = container->start + HEAD_BYTES;
    input_file_peek(container->file, offset, text,
                    (size_t)MIN(container->audio_offset - offset, LONGEST_ANNOTATION));
    for (char *rest = text; rest;) {
        char *value = strsep(&rest, "\n");
        const char *name = strsep(&value, "=");
        metadata_add_tag(container->metadata, value ? name : "COMMENT", value ? value : name,
                         sizeof text);
    }
}

static bool take_au(audio_container *container, const container_chunk *chunk, const uint8_t *head)
{
    const uint64_t encoding = number_at(head + 12, 4, true);
    container->audio_offset =
        chunk->offset + MAX((int64_t)number_at(head + 4, 4, true), HEAD_BYTES);
    container->audio_end = container->audio_offset + (int64_t)number_at(head + 8, 4, true);
    container->outer_end = INT64_MAX;
    container->has_format = true;
    container->format.rate = (int)MIN(number_at(head + 16, 4, true), INT_MAX);
    container->format.channels = (int)MIN(number_at(head + 20, 4, true), INT_MAX);
    if (encoding < COUNT_OF(encodings)) {
        container->storage = (sample_storage){encodings[encoding].bytes, true};
        container_set_samples(container, encodings[encoding].kind, 8 * encodings[encoding].bytes);
    }
    take_annotation(container);
    return true;
}

static void write_au_head(byte_list *to, const container_head *head)
{
    uint64_t encoding = 0;
    while (encodings[encoding].kind != head->format->kind ||
           encodings[encoding].bytes != head->storage.bytes) {
        encoding++;
    }
    byte_list_text(to, ".snd");
    byte_list_number(to, HEAD_BYTES, 4, true);
    byte_list_number(to, MIN((uint64_t)head->audio_bytes, UINT32_MAX), 4, true);
    byte_list_number(to, encoding, 4, true);
    byte_list_number(to, (uint64_t)head->format->rate, 4, true);
    byte_list_number(to, (uint64_t)head->format->channels, 4, true);
}

const container_type au_container = {"AU",
                                     ".snd",
                                     .alignment = 1,
                                     .is_big_endian = true,
                                     .take = take_au,
                                     .write_head = write_au_head};

const container_type raw_container = {"raw", .alignment = 1};
