// Apple's Core Audio Format.
#include "tools/io/container.h"

#include "common/util.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum {
    IS_FLOAT = 1,
    IS_LITTLE_ENDIAN = 2,
    EDIT_COUNT_BYTES = 4 // Before the samples
};

static const char *const codecs[] = {[SAMPLES_INTEGER] = "lpcm",
                                     [SAMPLES_FLOAT] = "lpcm",
                                     [SAMPLES_MU_LAW] = "ulaw",
                                     [SAMPLES_A_LAW] = "alaw"};

static void take_format(audio_container *container, const uint8_t *body)
{
    double rate = 0;
    memcpy(&rate, &(uint64_t){number_at(body, 8, true)}, sizeof rate);
    const uint64_t flags = number_at(body + 12, 4, true);
    const int channels = (int)MIN(number_at(body + 24, 4, true), INT_MAX);
    const int frame_bytes = (int)MIN(number_at(body + 16, 4, true), INT_MAX);
    container->has_format = true;
    container->format.rate = rate > 0 && rate < INT_MAX ? (int)lround(rate) : 0;
    container->format.channels = channels;
    container->storage =
        (sample_storage){frame_bytes / MAX(channels, 1), !(flags & IS_LITTLE_ENDIAN)};
    for (size_t kind = 0; kind < COUNT_OF(codecs); kind++) {
        if (memcmp(body + 8, codecs[kind], 4) == 0 &&
            (kind == SAMPLES_FLOAT) == (flags & IS_FLOAT)) {
            container_set_samples(container, (sample_kind)kind, body[31]);
        }
    }
}

static bool take(audio_container *container, const container_chunk *chunk, const uint8_t *body)
{
    if (strcmp(chunk->name, "desc") == 0) {
        take_format(container, body);
    } else if (strcmp(chunk->name, "chan") == 0) {
        return speakers_read_layout(&container->order, body, (size_t)chunk->bytes);
    } else if (strcmp(chunk->name, "data") == 0) {
        container->audio_offset += EDIT_COUNT_BYTES;
    } else if (strcmp(chunk->name, "info") == 0) { // A count, then names and values
        for (const char *name = (const char *)body + 4; name < (const char *)body + chunk->bytes;) {
            const char *value = name + strlen(name) + 1;
            metadata_add_tag(container->metadata, name, value, strlen(value));
            name = value + strlen(value) + 1;
        }
    } else {
        return false;
    }
    return true;
}

static void put_tags(byte_list *body, const audio_metadata *metadata)
{
    flac_metadata joined = metadata_joined_tags(metadata, "; ");
    byte_list_number(body, joined.tags.count, joined.tags.count > 0 ? 4 : 0, true);
    for (size_t i = 0; i < joined.tags.count; i++) {
        char *at = joined.tags.at[i].data;
        for (; *at != '='; at++) {
            *at = (char)tolower((unsigned char)*at);
        }
        *at = '\0';
        byte_list_append(body, joined.tags.at[i].data, joined.tags.at[i].bytes + 1);
    }
    flac_metadata_release(&joined);
}

static void write_head(byte_list *to, const container_head *head)
{
    const audio_format *format = head->format;
    uint64_t rate_bits = 0;
    memcpy(&rate_bits, &(double){format->rate}, sizeof rate_bits);
    byte_list body = {0};
    byte_list_append(to, "caff\0\1\0\0", 8);
    byte_list_number(&body, rate_bits, 8, true);
    byte_list_text(&body, codecs[format->kind]);
    byte_list_number(&body, format->kind == SAMPLES_FLOAT ? IS_FLOAT : 0, 4, true);
    byte_list_number(&body, (uint64_t)format->channels * (uint64_t)head->storage.bytes, 4, true);
    byte_list_number(&body, 1, 4, true); // Frames in a packet
    byte_list_number(&body, (uint64_t)format->channels, 4, true);
    byte_list_number(&body, 8 * (uint64_t)head->storage.bytes, 4, true);
    container_put_chunk(to, &caf_container, "desc", &body);
    speakers_write_layout(&body, format->speakers, format->channels);
    container_put_chunk(to, &caf_container, "chan", &body);
    container_put_kept(to, &caf_container, head->metadata);
    put_tags(&body, head->metadata);
    container_put_chunk(to, &caf_container, "info", &body);
    container_put_header(to, &caf_container, "data",
                         head->audio_bytes < 0 ? UINT64_MAX
                                               : (uint64_t)head->audio_bytes + EDIT_COUNT_BYTES);
    byte_list_append(to, NULL, EDIT_COUNT_BYTES);
    free(body.at);
}

const container_type caf_container = {
    "CAF",
    "caff",
    NULL,
    "data",
    .name_bytes = 4,
    .size_bytes = 8,
    .alignment = 1,
    .is_big_endian = true,
    .take = take,
    .write_head = write_head,
    .holds = HOLDS_TAGS | HOLDS_SPEAKERS,
};
