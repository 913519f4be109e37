// WAV, with its relatives: RIFX is big-endian, RF64 and BW64 (EBU Tech 3306) keep 64-bit sizes in a
// ds64 chunk, and Sony's W64 has GUIDs for names.
#include "tools/io/container.h"

#include "common/util.h"
#include "tools/io/id3.h"

#include <limits.h>
#include <stdlib.h>

enum {
    EXTENSIBLE = 0xFFFE,
    EXTENSIBLE_BYTES = 40,
    DS64_BYTES = 28
};

static const uint16_t format_tags[] = {
    [SAMPLES_INTEGER] = 1, [SAMPLES_FLOAT] = 3, [SAMPLES_A_LAW] = 6, [SAMPLES_MU_LAW] = 7};

static uint32_t field(const audio_container *container, const uint8_t *at, int bytes)
{
    return (uint32_t)number_at(at, bytes, container->type->is_big_endian);
}

static void take_format(audio_container *container, const uint8_t *body, int64_t bytes)
{
    const bool is_extensible = field(container, body, 2) == EXTENSIBLE && bytes >= EXTENSIBLE_BYTES;
    const uint32_t tag = is_extensible ? field(container, body + 24, 4) : field(container, body, 2);
    const int channels = (int)field(container, body + 2, 2);
    const int rate = (int)MIN(field(container, body + 4, 4), INT_MAX);
    const int stated_bits = (int)field(container, body + 14, 2);
    const int valid_bits = is_extensible ? (int)field(container, body + 18, 2) : 0;
    const int bits = valid_bits > 0 && valid_bits < stated_bits ? valid_bits : stated_bits;

    // The block's size may say that a sample is wider than its bits need.
    const int narrow = (stated_bits + 7) / 8;
    const int block_bytes = (int)field(container, body + 12, 2);
    const int wide = channels > 0 && block_bytes % channels == 0 ? block_bytes / channels : 0;
    const bool is_wide = tag == format_tags[SAMPLES_INTEGER] && wide > narrow && wide <= 4;
    container->may_be_low_aligned = is_wide;
    container->may_be_narrow =
        is_wide && field(container, body + 8, 4) != (int64_t)rate * block_bytes;
    container->storage = (sample_storage){is_wide ? wide : narrow, container->type->is_big_endian,
                                          narrow == 1 && !is_wide};

    container->has_format = true;
    container->format = (audio_format){rate, channels};
    container->format.speakers = is_extensible ? field(container, body + 20, 4) : 0;
    for (size_t kind = 0; kind < COUNT_OF(format_tags); kind++) {
        if (tag == format_tags[kind]) {
            container_set_samples(container, (sample_kind)kind, bits);
        }
    }
}

static void take_info(audio_container *container, const uint8_t *list, size_t bytes)
{
    for (size_t at = 0; at + 8 <= bytes;) {
        char name[5] = "";
        memcpy(name, list + at, 4);
        const size_t size = MIN(field(container, list + at + 4, 4), bytes - at - 8);
        const char *known = metadata_translate(name, TAG_INFO, TAG_VORBIS);
        metadata_add_tag(&container->plain_tags, known ? known : name, list + at + 8, size);
        at += 8 + size;
        at += size % 2 != 0 && list[at] != 'I'; // Not every writer pads
    }
}

static bool take(audio_container *container, const container_chunk *chunk, const uint8_t *body)
{
    if (strcmp(chunk->name, "fmt ") == 0) {
        take_format(container, body, chunk->bytes);
    } else if (strcmp(chunk->name, "ds64") == 0) {
        container->outer_end =
            container->start + 8 + (int64_t)(number_at(body, 8, false) & CONTAINER_FAR_OFFSET);
        container->stated_elsewhere =
            (int64_t)(number_at(body + 8, 8, false) & CONTAINER_FAR_OFFSET);
    } else if (strcmp(chunk->name, "data") == 0) {
        if (container->stated_elsewhere > 0) {
            container->audio_end = container->audio_offset + container->stated_elsewhere;
        }
    } else if (strcmp(chunk->name, "LIST") == 0 && memcmp(body, "INFO", 4) == 0) {
        take_info(container, body + 4, (size_t)chunk->bytes - 4);
    } else {
        return false;
    }
    return true;
}

static void put_format(byte_list *to, const container_type *type, const container_head *head)
{
    const audio_format *format = head->format;
    const int stored_bits = 8 * head->storage.bytes;
    const uint64_t block_bytes = (uint64_t)format->channels * (uint64_t)head->storage.bytes;
    const bool is_extensible = head->is_extensible || format->channels > 2 ||
                               format->bits % 8 != 0 ||
                               speakers_are_unusual(format->speakers, format->channels);
    byte_list body = {0};
    byte_list_number(&body, is_extensible ? EXTENSIBLE : format_tags[format->kind], 2, false);
    byte_list_number(&body, (uint64_t)format->channels, 2, false);
    byte_list_number(&body, (uint64_t)format->rate, 4, false);
    byte_list_number(&body, (uint64_t)format->rate * block_bytes, 4, false);
    byte_list_number(&body, block_bytes, 2, false);
    byte_list_number(&body, (uint64_t)stored_bits, 2, false);
    if (is_extensible) {
        const uint32_t plain = format->channels <= 2 ? speakers_of_flac(format->channels) : 0;
        byte_list_number(&body, EXTENSIBLE_BYTES - 18, 2, false);
        byte_list_number(&body, (uint64_t)MIN(format->bits, stored_bits), 2, false);
        byte_list_number(&body, format->speakers ? format->speakers : plain, 4, false);
        byte_list_number(&body, format_tags[format->kind], 4, false);
        byte_list_append(&body, "\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71", 12); // The rest of a GUID
    } else if (format->kind != SAMPLES_INTEGER) {
        byte_list_number(&body, 0, 2, false);
    }
    container_put_chunk(to, type, "fmt ", &body);
    if (format->kind != SAMPLES_INTEGER) {
        const uint64_t frames = (uint64_t)head->audio_bytes / block_bytes;
        byte_list_number(&body, type->size_bytes == 4 ? MIN(frames, UINT32_MAX) : frames,
                         type->size_bytes, false);
        container_put_chunk(to, type, "fact", &body);
    }
    free(body.at);
}

static void put_tags(byte_list *to, const audio_metadata *metadata)
{
    byte_list body = {0};
    byte_list_text(&body, "INFO");
    container_put_tags(&body, &wav_container, TAG_INFO, metadata);
    body.count = body.count > 4 ? body.count : 0;
    container_put_chunk(to, &wav_container, "LIST", &body);
    id3_write(&body, metadata);
    container_put_chunk(to, &wav_container, "id3 ", &body);
    free(body.at);
}

/// A file that may pass 4 GiB has a filler where RF64 needs its ds64 chunk.
static void write_riff_head(byte_list *to, const container_head *head, bool wants_rf64)
{
    byte_list chunks = {0};
    put_format(&chunks, &wav_container, head);
    container_put_kept(&chunks, &wav_container, head->metadata);
    put_tags(&chunks, head->metadata);

    const bool is_known = head->audio_bytes >= 0;
    const uint64_t audio_bytes = (uint64_t)MAX(head->audio_bytes, 0);
    const bool has_room = head->may_pass_4_gib || wants_rf64;
    const uint64_t outer_bytes =
        4 + (has_room ? 8U + DS64_BYTES : 0U) + chunks.count + 8 + round_up(audio_bytes, 2);
    const bool is_rf64 = outer_bytes > UINT32_MAX || (wants_rf64 && is_known);
    container_put_header(to, &wav_container, is_rf64 ? "RF64" : "RIFF",
                         is_known && !is_rf64 ? outer_bytes : UINT32_MAX);
    byte_list_text(to, "WAVE");
    if (has_room) {
        const uint64_t frames =
            audio_bytes / (uint64_t)(head->format->channels * head->storage.bytes);
        container_put_header(to, &wav_container, is_rf64 ? "ds64" : "JUNK", DS64_BYTES);
        byte_list_number(to, is_rf64 ? outer_bytes : 0, 8, false);
        byte_list_number(to, is_rf64 ? audio_bytes : 0, 8, false);
        byte_list_number(to, is_rf64 ? frames : 0, 8, false);
        byte_list_number(to, 0, 4, false);
    }
    byte_list_append(to, chunks.at, chunks.count);
    container_put_header(to, &wav_container, "data",
                         is_known && !is_rf64 ? audio_bytes : UINT32_MAX);
    free(chunks.at);
}

static void write_wav_head(byte_list *to, const container_head *head)
{
    write_riff_head(to, head, false);
}

static void write_rf64_head(byte_list *to, const container_head *head)
{
    write_riff_head(to, head, true);
}

static void write_w64_head(byte_list *to, const container_head *head)
{
    const uint64_t audio_bytes = (uint64_t)head->audio_bytes & CONTAINER_FAR_OFFSET;
    byte_list chunks = {0};
    container_put_header(&chunks, &w64_container, "wave", 0);
    chunks.count -= 8; // The form has no size
    put_format(&chunks, &w64_container, head);
    container_put_kept(&chunks, &w64_container, head->metadata);
    container_put_header(&chunks, &w64_container, "data", audio_bytes);
    byte_list_append(to, "riff\x2E\x91\xCF\x11\xA5\xD6\x28\xDB\x04\xC1\0\0", 16);
    byte_list_number(to, 24 + chunks.count + audio_bytes, 8, false);
    byte_list_append(to, chunks.at, chunks.count);
    free(chunks.at);
}

#define RIFF_CHUNKS(first_bytes)                                                                   \
    .magic = (first_bytes), .form = "WAVE", .audio_chunk = "data", .name_bytes = 4,                \
    .size_bytes = 4, .alignment = 2, .take = take, .holds = ID3_HOLDS | HOLDS_SPEAKERS,            \
    .has_unsigned_bytes = true

const container_type wav_container = {"WAV", RIFF_CHUNKS("RIFF"), .write_head = write_wav_head};
const container_type rf64_container = {"WAV", RIFF_CHUNKS("RF64"), .write_head = write_rf64_head};
const container_type bw64_container = {"WAV", RIFF_CHUNKS("BW64")};
const container_type rifx_container = {"RIFX", RIFF_CHUNKS("RIFX"), .is_big_endian = true};

const container_type w64_container = {
    "W64",
    "riff",
    "wave",
    "data",
    .name_bytes = 16,
    .size_bytes = 8,
    .alignment = 8,
    .size_counts_header = true,
    .take = take,
    .write_head = write_w64_head,
    .holds = HOLDS_SPEAKERS,
    .has_unsigned_bytes = true,
};
