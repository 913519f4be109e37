#include "flac/bitstream/frame_header.h"

#include "common/util.h"
#include "flac/bytes.h"

enum {
    FIXED_PART_BYTES = 4,
    LENGTH_IN_1_BYTE = 6,
    LENGTH_IN_2_BYTES = 7,
    RATE_IN_KHZ = 12,
    RATE_IN_HZ = 13,
    RATE_IN_TENS = 14,
    FORBIDDEN_RATE = 15,
    RESERVED_DEPTH = 3
};

// What each code stands for; 0 if it is not a number.
static const int32_t LENGTHS[16] = {0,   192, 576,  1152, 2304, 4608, 0,     0,
                                    256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
static const int32_t RATES[16] = {0,     88200, 176400, 192000, 8000,  16000,
                                  22050, 24000, 32000,  44100,  48000, 96000};
static const int32_t DEPTHS[8] = {0, 8, 12, 0, 16, 20, 24, 32};

/// A header's 4-bit code, and the number that follows the header's fixed part if the code says so.
typedef struct {
    int32_t code;
    int32_t number;
    int32_t number_bytes;
} header_field;

static int32_t find_code(const int32_t *values, size_t count, int32_t value)
{
    for (size_t code = 1; code < count; code++) {
        if (values[code] == value) {
            return (int32_t)code;
        }
    }
    return 0;
}

static header_field length_field(int32_t length)
{
    const int32_t code = find_code(LENGTHS, COUNT_OF(LENGTHS), length);
    if (code != 0) {
        return (header_field){code};
    }
    return length <= 256 ? (header_field){LENGTH_IN_1_BYTE, length - 1, 1}
                         : (header_field){LENGTH_IN_2_BYTES, length - 1, 2};
}

static header_field rate_field(int32_t rate)
{
    const int32_t code = find_code(RATES, COUNT_OF(RATES), rate);
    if (code != 0) {
        return (header_field){code};
    }
    if (rate % 1000 == 0 && rate / 1000 <= UINT8_MAX) {
        return (header_field){RATE_IN_KHZ, rate / 1000, 1};
    }
    if (rate % 10 == 0 && rate / 10 <= UINT16_MAX) {
        return (header_field){RATE_IN_TENS, rate / 10, 2};
    }
    return rate <= UINT16_MAX ? (header_field){RATE_IN_HZ, rate, 2}
                              : (header_field){0}; // see STREAMINFO
}

static uint8_t *put_number(uint8_t *at, header_field field)
{
    for (int32_t byte = field.number_bytes - 1; byte >= 0; byte--) {
        *at++ = (uint8_t)(field.number >> 8 * byte);
    }
    return at;
}

/// Up to 36 bits, in the manner of UTF-8.
static uint8_t *put_coded_number(uint8_t *at, int64_t number)
{
    if (number < 0x80) {
        *at++ = (uint8_t)number;
        return at;
    }
    int32_t more = 1;
    while (more < 6 && number >> (6 + 5 * more) != 0) {
        more++;
    }
    *at++ = (uint8_t)(0xFF80 >> more | number >> 6 * more);
    while (more-- > 0) {
        *at++ = (uint8_t)(0x80 | (number >> 6 * more & 0x3F));
    }
    return at;
}

static uint8_t crc8(const uint8_t *bytes, size_t count)
{
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc << 1 ^ (crc >> 7) * 0x107; // x^8 + x^2 + x + 1
        }
    }
    return (uint8_t)crc;
}

size_t flac_write_frame_header(const flac_stream *stream, const flac_frame *frame,
                               uint8_t to[FLAC_MAX_HEADER_BYTES])
{
    const bool variable = flac_place_length(&stream->level) < stream->level.span_length;
    const header_field length = length_field(frame->subframes->length);
    const header_field rate = rate_field(stream->format.rate);
    const int32_t stereo_mode = frame->subframes->stereo_mode;
    const int32_t channels = stereo_mode == FLAC_INDEPENDENT ? stream->format.channels - 1
                                                             : FLAC_MAX_CHANNELS - 1 + stereo_mode;

    uint8_t *at = to;
    *at++ = 0xFF;
    *at++ = 0xF8 | variable;
    *at++ = (uint8_t)(length.code << 4 | rate.code);
    *at++ =
        (uint8_t)(channels << 4 | find_code(DEPTHS, COUNT_OF(DEPTHS), stream->format.bits) << 1);
    at = put_coded_number(at, frame->position / (variable ? 1 : stream->level.span_length));
    at = put_number(put_number(at, length), rate);
    const size_t count = (size_t)(at - to);
    *at = crc8(to, count);
    return count + 1;
}

/// Moves `at` past it. Returns -1 if it is malformed.
static int64_t take_coded_number(const uint8_t **at)
{
    const uint32_t first = *(*at)++;
    const int32_t ones = leading_zeros(~(first << 24));
    int64_t number = first & 0x7FU >> ones;
    bool is_valid = ones != 1 && ones != 8;
    for (int32_t more = MIN(ones, 7) - 1; more > 0; more--) {
        is_valid &= **at >> 6 == 2;
        number = number << 6 | (*(*at)++ & 0x3F);
    }
    return is_valid ? number : -1;
}

static int32_t take_number(const uint8_t **at, size_t bytes)
{
    *at += bytes;
    return (int32_t)flac_big_endian(*at - bytes, bytes);
}

static int32_t take_length(const uint8_t **at, int32_t code)
{
    if (code == LENGTH_IN_1_BYTE || code == LENGTH_IN_2_BYTES) {
        return take_number(at, code == LENGTH_IN_1_BYTE ? 1 : 2) + 1;
    }
    return LENGTHS[code];
}

static int32_t take_rate(const uint8_t **at, int32_t code)
{
    switch (code) {
    case RATE_IN_KHZ:
        return take_number(at, 1) * 1000;
    case RATE_IN_HZ:
        return take_number(at, 2);
    case RATE_IN_TENS:
        return take_number(at, 2) * 10;
    default:
        return RATES[code];
    }
}

flac_status flac_read_frame_header(flac_frame_header *header, const uint8_t *from, size_t count)
{
    uint8_t bytes[FLAC_MAX_HEADER_BYTES] = {0xFF, 0xF8};
    memcpy(bytes, from, MIN(count, sizeof bytes));
    if (bytes[0] != 0xFF || bytes[1] >> 1 != 0xF8 >> 1) {
        return FLAC_BAD_FRAME;
    }
    const int32_t rate_code = bytes[2] & 0xF, depth_code = bytes[3] >> 1 & 7;
    const int32_t channels_code = bytes[3] >> 4;
    const uint8_t *at = bytes + FIXED_PART_BYTES;
    header->number = take_coded_number(&at);
    header->length = take_length(&at, bytes[2] >> 4);
    header->stereo_mode = MAX(channels_code - (FLAC_MAX_CHANNELS - 1), FLAC_INDEPENDENT);
    header->format.rate = take_rate(&at, rate_code);
    header->format.channels = header->stereo_mode == FLAC_INDEPENDENT ? channels_code + 1 : 2;
    header->format.bits = DEPTHS[depth_code];
    header->bytes = (size_t)(at - bytes) + 1;
    if (header->bytes > count) {
        return FLAC_CUT_OFF;
    }
    const bool is_valid = header->number >= 0 && header->length > 0 &&
                          header->length <= UINT16_MAX && header->stereo_mode < FLAC_STEREO_MODES &&
                          rate_code != FORBIDDEN_RATE && depth_code != RESERVED_DEPTH &&
                          (bytes[3] & 1) == 0 && crc8(bytes, header->bytes) == 0;
    return is_valid ? FLAC_OK : FLAC_BAD_FRAME;
}

bool flac_frame_has_format(const flac_frame_header *header, const flac_format *format)
{
    const flac_format *own = &header->format;
    return own->channels == format->channels && (own->rate == 0 || own->rate == format->rate) &&
           (own->bits == 0 || own->bits == format->bits);
}

size_t flac_find_frame_header(const uint8_t *from, size_t count, const flac_format *format)
{
    const uint8_t *end = from + count;
    for (const uint8_t *at = from; (at = memchr(at, 0xFF, (size_t)(end - at))) != NULL; at++) {
        flac_frame_header header;
        if (flac_read_frame_header(&header, at, (size_t)(end - at)) == FLAC_OK &&
            (!format || flac_frame_has_format(&header, format))) {
            return (size_t)(at - from);
        }
    }
    return count;
}
