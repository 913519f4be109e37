// The picture block (RFC 9639, section 8.8), and the measures in an image's own header.
#include "flac/metadata.h"

#include "flac/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
    NUMBER_BYTES = 4,
    PALETTE_DEPTH_BITS = 24
};

static uint32_t number_at(flac_slice data, size_t offset, size_t bytes)
{
    return offset + bytes <= data.bytes ? (uint32_t)flac_big_endian(data.at + offset, bytes) : 0;
}

static bool holds_at(flac_slice data, size_t offset, const char *text)
{
    return offset + strlen(text) <= data.bytes && memcmp(data.at + offset, text, strlen(text)) == 0;
}

static void measure_png(flac_picture *picture)
{
    static const uint32_t channels_by_type[8] = {1, 0, 3, 0, 2, 0, 4};
    const flac_slice data = picture->data;
    const uint32_t type = number_at(data, 25, 1) % 8;
    picture->width = number_at(data, 16, 4);
    picture->height = number_at(data, 20, 4);
    picture->depth_bits =
        type == 3 ? PALETTE_DEPTH_BITS : number_at(data, 24, 1) * channels_by_type[type];
    for (size_t at = 8; at < data.bytes && type == 3; at += (size_t)number_at(data, at, 4) + 12) {
        if (holds_at(data, at + 4, "PLTE")) {
            picture->colours = number_at(data, at, 4) / 3;
        }
    }
}

/// Walks the segments up to the start of a frame: a marker from C0 to CF, but for three tables.
static void measure_jpeg(flac_picture *picture)
{
    const flac_slice data = picture->data;
    for (size_t at = 2; number_at(data, at, 1) == 0xFF;) {
        const uint32_t marker = number_at(data, at + 1, 1);
        if (marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
            picture->height = number_at(data, at + 5, 2);
            picture->width = number_at(data, at + 7, 2);
            picture->depth_bits = number_at(data, at + 4, 1) * number_at(data, at + 9, 1);
            return;
        }
        at += marker == 0xFF ? 1 : 2 + number_at(data, at + 2, 2);
    }
}

static void measure_gif(flac_picture *picture)
{
    picture->width = __builtin_bswap16((uint16_t)number_at(picture->data, 6, 2));
    picture->height = __builtin_bswap16((uint16_t)number_at(picture->data, 8, 2));
    picture->depth_bits = PALETTE_DEPTH_BITS;
    picture->colours = 2U << number_at(picture->data, 10, 1) % 8;
}

bool flac_picture_measure(flac_picture *picture)
{
    static const struct {
        const char *signature, *media_type;
        void (*measure)(flac_picture *picture);
    } formats[] = {{"\x89PNG\r\n\x1A\n", "image/png", measure_png},
                   {"\xFF\xD8", "image/jpeg", measure_jpeg},
                   {"GIF8", "image/gif", measure_gif}};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (!holds_at(picture->data, 0, formats[i].signature)) {
            continue;
        }
        if (picture->media_type.bytes == 0) {
            picture->media_type =
                (flac_slice){formats[i].media_type, strlen(formats[i].media_type)};
        }
        if (picture->width == 0) {
            formats[i].measure(picture);
        }
        return true;
    }
    return false;
}

static void append_slice(flac_bytes *body, flac_slice slice)
{
    flac_bytes_append_number(body, slice.bytes, NUMBER_BYTES);
    flac_bytes_append(body, slice.at, slice.bytes);
}

flac_status flac_metadata_add_picture(flac_metadata *metadata, const flac_picture *picture)
{
    for (size_t i = 0; i < picture->media_type.bytes; i++) {
        if ((uint8_t)(picture->media_type.at[i] - ' ') > '~' - ' ') {
            return FLAC_BAD_PICTURE;
        }
    }
    flac_bytes body = {0};
    flac_bytes_append_number(&body, picture->kind, NUMBER_BYTES);
    append_slice(&body, picture->media_type);
    append_slice(&body, picture->description);
    flac_bytes_append_number(&body, picture->width, NUMBER_BYTES);
    flac_bytes_append_number(&body, picture->height, NUMBER_BYTES);
    flac_bytes_append_number(&body, picture->depth_bits, NUMBER_BYTES);
    flac_bytes_append_number(&body, picture->colours, NUMBER_BYTES);
    append_slice(&body, picture->data);
    const flac_status status =
        body.failed ? FLAC_NO_MEMORY
                    : flac_metadata_add_block(metadata, FLAC_BLOCK_PICTURE, body.at, body.count);
    free(body.at);
    return status;
}

/// `at` may run past the end, which the caller checks once.
static uint32_t take_number(flac_slice body, size_t *at)
{
    *at += NUMBER_BYTES;
    return number_at(body, *at - NUMBER_BYTES, NUMBER_BYTES);
}

static flac_slice take_slice(flac_slice body, size_t *at)
{
    const size_t bytes = take_number(body, at);
    *at += bytes;
    return *at <= body.bytes ? (flac_slice){body.at + *at - bytes, bytes} : (flac_slice){0};
}

bool flac_picture_from_block(flac_picture *picture, const flac_item *block)
{
    const flac_slice body = {block->data, block->bytes};
    size_t at = 0;
    picture->kind = take_number(body, &at);
    picture->media_type = take_slice(body, &at);
    picture->description = take_slice(body, &at);
    picture->width = take_number(body, &at);
    picture->height = take_number(body, &at);
    picture->depth_bits = take_number(body, &at);
    picture->colours = take_number(body, &at);
    picture->data = take_slice(body, &at);
    return block->type == FLAC_BLOCK_PICTURE && at <= body.bytes;
}
