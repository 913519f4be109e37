#include "flac/stream.h"

#include "common/util.h"

enum {
    SUBSET_RATE = 48000 // above this, the streamable subset allows any order
};

// clang-format off
/// Levels 0 to 8 are libFLAC's.
static const flac_level levels[FLAC_MAX_LEVEL + 1] = {
    // span, stereo, order, partitions, window parts, fits precision, reweightings, roundings, splits
    {1152, FLAC_STEREO_NEVER,   0, 3, 0},
    {1152, FLAC_STEREO_GUESS,   0, 3, 0},
    {1152, FLAC_STEREO_SEARCH,  0, 3, 0},
    {4096, FLAC_STEREO_NEVER,   6, 4, 1},
    {4096, FLAC_STEREO_GUESS,   8, 4, 1},
    {4096, FLAC_STEREO_SEARCH,  8, 5, 1},
    {4096, FLAC_STEREO_SEARCH,  8, 6, 2},
    {4096, FLAC_STEREO_SEARCH, 12, 6, 2},
    {4096, FLAC_STEREO_SEARCH, 12, 6, 3, 1},
    {4608, FLAC_STEREO_SEARCH, 12, 6, 1, 1, 3, 16, 3},
};
// clang-format on

flac_stream flac_stream_at_level(int32_t rate, int32_t channels, int32_t bits, int32_t level)
{
    flac_stream stream = {rate, channels, bits, levels[level]};
    if (channels != 2) {
        stream.level.stereo_effort = FLAC_STEREO_NEVER;
    }
    if (level == FLAC_MAX_LEVEL && rate > SUBSET_RATE) {
        stream.level.max_order = FLAC_MAX_ORDER;
        stream.level.splits--; // the shortest blocks then last as long as at the usual rates
    }
    return stream;
}

size_t flac_pcm_bytes(const flac_stream *stream, int64_t length)
{
    return (size_t)(length * stream->channels * flac_sample_bytes(stream->bits));
}

double flac_kbps(const flac_stream *stream, int64_t bytes, int64_t length)
{
    return length > 0 ? (double)bytes * 8 / 1000 * stream->rate / (double)length : 0;
}

double flac_pcm_kbps(const flac_stream *stream)
{
    return (double)stream->rate * stream->channels * stream->bits / 1000;
}

bool flac_next_frame(const flac_stream *stream, const flac_plan *plan, flac_frame *frame)
{
    const int32_t done =
        frame->subframes ? (int32_t)(frame->position - plan->position) + frame->subframes->length
                         : 0;
    if (done < plan->length) {
        const int32_t place = done / flac_place_length(&stream->level);
        *frame = (flac_frame){plan->subframes + place * stream->channels,
                              plan->pcm + flac_pcm_bytes(stream, done), plan->position + done};
    }
    return done < plan->length;
}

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
    static const int32_t usual[] = {0, 192, 576, 1152, 2304, 4608, 0,
                                    0, 256, 512, 1024, 2048, 4096};
    const int32_t code = find_code(usual, COUNT_OF(usual), length);
    if (code != 0) {
        return (header_field){code};
    }
    return length <= 256 ? (header_field){6, length - 1, 1} : (header_field){7, length - 1, 2};
}

static header_field rate_field(int32_t rate)
{
    static const int32_t usual[] = {0,     88200, 176400, 192000, 8000,  16000,
                                    22050, 24000, 32000,  44100,  48000, 96000};
    const int32_t code = find_code(usual, COUNT_OF(usual), rate);
    if (code != 0) {
        return (header_field){code};
    }
    if (rate % 1000 == 0 && rate / 1000 <= UINT8_MAX) {
        return (header_field){12, rate / 1000, 1};
    }
    if (rate % 10 == 0 && rate / 10 <= UINT16_MAX) {
        return (header_field){14, rate / 10, 2};
    }
    return rate <= UINT16_MAX ? (header_field){13, rate, 2} : (header_field){0}; // see STREAMINFO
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

size_t flac_frame_header(const flac_stream *stream, const flac_frame *frame,
                         uint8_t header[FLAC_MAX_HEADER_BYTES])
{
    static const int32_t usual_bits[] = {0, 8, 12, 0, 16, 20, 24, 32};
    const bool variable = stream->level.splits > 0;
    const header_field length = length_field(frame->subframes->length);
    const header_field rate = rate_field(stream->rate);
    const int32_t stereo_mode = frame->subframes->stereo_mode;
    const int32_t channels = stereo_mode == FLAC_INDEPENDENT ? stream->channels - 1
                                                             : FLAC_MAX_CHANNELS - 1 + stereo_mode;

    uint8_t *at = header;
    *at++ = 0xFF;
    *at++ = 0xF8 | variable;
    *at++ = (uint8_t)(length.code << 4 | rate.code);
    *at++ =
        (uint8_t)(channels << 4 | find_code(usual_bits, COUNT_OF(usual_bits), stream->bits) << 1);
    at = put_coded_number(at, frame->position / (variable ? 1 : stream->level.span_length));
    at = put_number(put_number(at, length), rate);
    const size_t count = (size_t)(at - header);
    *at = crc8(header, count);
    return count + 1;
}
