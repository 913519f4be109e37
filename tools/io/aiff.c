// AIFF and AIFF-C.
#include "tools/io/container.h"

#include "common/util.h"
#include "tools/io/id3.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum {
    EXPONENT_BIAS = 16383 + 63, // Of the sample rate, an 80-bit float with a 64-bit significand
    UNKNOWN_AUDIO_BYTES = 0x7F000000
};

/// The first of each kind and width is the one that we write.
static const struct {
    const char *name;
    sample_kind kind;
    sample_storage storage; ///< No bytes stand for as many as the bits need
} encodings[] = {
    {"NONE", SAMPLES_INTEGER, {0, true}}, {"twos", SAMPLES_INTEGER, {0, true}},
    {"sowt", SAMPLES_INTEGER, {0}},       {"raw ", SAMPLES_INTEGER, {1, true, true}},
    {"in24", SAMPLES_INTEGER, {3, true}}, {"42ni", SAMPLES_INTEGER, {3}},
    {"42n1", SAMPLES_INTEGER, {3}},       {"in32", SAMPLES_INTEGER, {4, true}},
    {"23ni", SAMPLES_INTEGER, {4}},       {"fl32", SAMPLES_FLOAT, {4, true}},
    {"fl64", SAMPLES_FLOAT, {8, true}},   {"ulaw", SAMPLES_MU_LAW, {1}},
    {"alaw", SAMPLES_A_LAW, {1}},
};

static void take_format(audio_container *container, const uint8_t *body)
{
    const double rate = ldexp((double)number_at(body + 10, 8, true),
                              (int)number_at(body + 8, 2, true) - EXPONENT_BIAS);
    container->has_format = true;
    container->format.rate = rate < INT_MAX ? (int)lround(rate) : 0;
    container->format.channels = (int)number_at(body, 2, true);
    container->stated_elsewhere = (int64_t)number_at(body + 2, 4, true);
    const bool is_plain = input_file_matches(container->file, container->start + 8, "AIFF");
    const char *name = is_plain ? "NONE" : (const char *)body + 18;
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (strncasecmp(name, encodings[i].name, 4) == 0) {
            const int bytes = encodings[i].storage.bytes;
            const int bits = bytes > 0 ? 8 * bytes : (int)number_at(body + 6, 2, true);
            container->storage = encodings[i].storage;
            container->storage.bytes = (bits + 7) / 8;
            container_set_samples(container, encodings[i].kind, bits);
        }
    }
}

/// Each has a time, a marker and a text. False if any belongs to a marker, which needs the chunk.
static bool take_comments(audio_container *container, const uint8_t *body, size_t bytes)
{
    bool took_all = true;
    for (size_t at = 2, length = 0; at + 8 <= bytes; at += 8 + round_up(length, 2)) {
        length = MIN(number_at(body + at + 6, 2, true), bytes - at - 8);
        if (number_at(body + at + 4, 2, true) == 0) {
            metadata_add_tag(&container->plain_tags, "COMMENT", body + at + 8, length);
        } else {
            took_all = false;
        }
    }
    return took_all;
}

static bool take(audio_container *container, const container_chunk *chunk, const uint8_t *body)
{
    const char *tag = metadata_translate(chunk->name, TAG_AIFF, TAG_VORBIS);
    if (tag) {
        metadata_add_tag(&container->plain_tags, tag, body, (size_t)chunk->bytes);
    } else if (strcmp(chunk->name, "COMM") == 0) {
        take_format(container, body);
    } else if (strcmp(chunk->name, "COMT") == 0) {
        return take_comments(container, body, (size_t)chunk->bytes);
    } else if (strcmp(chunk->name, "CHAN") == 0) {
        return speakers_read_layout(&container->order, body, (size_t)chunk->bytes);
    } else if (strcmp(chunk->name, "SSND") == 0) {
        container->audio_offset += 8 + (int64_t)number_at(body, 4, true);
        const int64_t end = container->audio_offset +
                            container->stated_elsewhere * container_frame_bytes(container);
        container->audio_end -= container->audio_end == end + 1; // Some count the padding
    } else {
        return strcmp(chunk->name, "FVER") == 0;
    }
    return true;
}

static void put_format(byte_list *body, const container_head *head, uint64_t frames)
{
    const audio_format *format = head->format;
    const int shift = 32 + __builtin_clz((unsigned)format->rate);
    byte_list_number(body, (uint64_t)format->channels, 2, true);
    byte_list_number(body, frames, 4, true);
    byte_list_number(body, (uint64_t)format->bits, 2, true);
    byte_list_number(body, (uint64_t)(EXPONENT_BIAS - shift), 2, true);
    byte_list_number(body, (uint64_t)format->rate << shift, 8, true);
    for (size_t i = 0; format->kind != SAMPLES_INTEGER && i < COUNT_OF(encodings); i++) {
        if (encodings[i].kind == format->kind &&
            encodings[i].storage.bytes == head->storage.bytes) {
            byte_list_text(body, encodings[i].name);
            byte_list_append(body, NULL, 2); // An empty description
        }
    }
}

static void write_head(byte_list *to, const container_head *head)
{
    const container_type *type = &aiff_container;
    const bool is_plain = head->format->kind == SAMPLES_INTEGER;
    const uint64_t audio_bytes =
        head->audio_bytes < 0 ? UNKNOWN_AUDIO_BYTES : (uint64_t)head->audio_bytes;
    byte_list chunks = {0}, body = {0};
    byte_list_text(&chunks, is_plain ? "AIFF" : "AIFC");
    byte_list_number(&body, 0xA2805140, is_plain ? 0 : 4, true); // AIFF-C's only version
    container_put_chunk(&chunks, type, "FVER", &body);
    put_format(&body, head, audio_bytes / (uint64_t)(head->format->channels * head->storage.bytes));
    container_put_chunk(&chunks, type, "COMM", &body);
    speakers_write_layout(&body, head->format->speakers, head->format->channels);
    container_put_chunk(&chunks, type, "CHAN", &body);
    container_put_kept(&chunks, type, head->metadata);
    container_put_tags(&chunks, type, TAG_AIFF, head->metadata);
    id3_write(&body, head->metadata);
    container_put_chunk(&chunks, type, "ID3 ", &body);
    container_put_header(&chunks, type, "SSND", 8 + audio_bytes);
    byte_list_append(&chunks, NULL, 8);

    container_put_header(to, type, "FORM", chunks.count + round_up(audio_bytes, 2));
    byte_list_append(to, chunks.at, chunks.count);
    free(chunks.at);
    free(body.at);
}

const container_type aiff_container = {
    "AIFF",
    "FORM",
    "AIF",
    "SSND",
    .name_bytes = 4,
    .size_bytes = 4,
    .alignment = 2,
    .is_big_endian = true,
    .take = take,
    .write_head = write_head,
    .holds = ID3_HOLDS | HOLDS_SPEAKERS,
    .most_audio_bytes = CONTAINER_32_BIT_AUDIO_BYTES,
};
