// A subframe's true residual is computed and counted, which settles its size, and then written.
// Where a device has done that, its bits are only moved into place.
#include "flac/bitstream/writer.h"

#include "flac/bitstream/bit_writer.h"
#include "flac/bitstream/crc.h"
#include "flac/bitstream/residual.h"
#include "flac/bitstream/rice_search.h"
#include "flac/unpack.h"

enum {
    HOPELESS_QUOTIENT = 1 << 18 // worse than verbatim; a block of smaller ones fits 32 bits
};

typedef struct {
    const uint32_t *zigzag;
    size_t count;
} partition;

static partition partition_at(const flac_writer *space, const flac_subframe *subframe, size_t index)
{
    const size_t length = (size_t)subframe->length >> subframe->partition_order;
    const size_t warm_up = index == 0 ? subframe->order : 0;
    return (partition){space->zigzag + index * length + warm_up, length - warm_up};
}

/// The unary part of a partition's codes; far too much if a residual has no code.
static uint32_t sum_quotients(partition part, uint32_t parameter)
{
    uint32_t sum = 0, largest = 0;
    for (size_t i = 0; i < part.count; i++) {
        sum += part.zigzag[i] >> parameter;
        largest = MAX(largest, part.zigzag[i]);
    }
    return largest == FLAC_NO_CODE || largest >> parameter >= HOPELESS_QUOTIENT ? UINT32_MAX : sum;
}

/// The search's floats hide a residual that lies far below loud 32-bit audio, so its parameter may
/// not fit. Returns the sum of the quotients.
static uint32_t fit_parameter(partition part, uint8_t *parameter, int32_t largest)
{
    uint32_t quotients = sum_quotients(part, *parameter);
    if (flac_parameter_misfits(*parameter, quotients, (uint32_t)part.count)) {
        uint64_t sum = 0;
        for (size_t i = 0; i < part.count; i++) {
            sum += part.zigzag[i];
        }
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no partition is empty
        const int32_t fitting = 31 - leading_zeros((uint32_t)(sum / part.count) | 1);
        *parameter = (uint8_t)MIN(fitting, largest);
        quotients = sum_quotients(part, *parameter);
    }
    return quotients;
}

/// Replaces the estimate of a subframe with a predictor by its true size.
static void settle_size(const flac_writer *space, flac_subframe *subframe, uint8_t *rice,
                        int32_t largest_rice)
{
    const size_t partitions = (size_t)1 << subframe->partition_order;
    size_t bits = (size_t)flac_subframe_head_bits(subframe);
    subframe->parameter_bits = 4;
    for (size_t i = 0; i < partitions; i++) {
        const partition part = partition_at(space, subframe, i);
        const uint32_t quotients = fit_parameter(part, &rice[i], largest_rice);
        bits += quotients + part.count * (rice[i] + 1U);
        subframe->parameter_bits = rice[i] > FLAC_MAX_SHORT_RICE ? 5 : subframe->parameter_bits;
    }
    bits += partitions * subframe->parameter_bits;
    if (bits >= (size_t)flac_verbatim_bits(subframe)) {
        flac_make_verbatim(subframe);
    } else {
        subframe->size_bits = (int32_t)bits;
    }
}

/// Leaves the subframe's residual in the writer, and its true size and parameters.
static void count_residual(flac_writer *space, const flac_stream *stream, flac_sources from,
                           flac_subframe *subframe, uint8_t *rice)
{
    flac_find_residual(space, from, subframe);
    if (stream->level.most_exact_order > 0) {
        flac_search_partitions(space, stream, subframe, rice);
    }
    settle_size(space, subframe, rice, flac_largest_rice(stream->format.bits));
}

/// The search's estimate misjudges residuals of a step or two, as in very quiet audio and on
/// clipped peaks. A fixed predictor, which rounds nothing, may then be better than it seemed.
static void retry_fixed(flac_writer *space, const flac_stream *stream, flac_sources from,
                        flac_subframe *best, uint8_t *rice)
{
    const size_t partitions = (size_t)1 << best->partition_order;
    if (best->type < FLAC_FIXED || best->length < FLAC_MIN_BLOCK ||
        (!memchr(rice, 0, partitions) && !memchr(rice, 1, partitions))) {
        return;
    }
    bool holds_best = true;
    for (uint8_t order = 1; order <= 2; order++) {
        flac_subframe other = *best;
        flac_rice_parameters other_rice;
        if (best->type == FLAC_FIXED && best->order == order) {
            continue;
        }
        other.type = FLAC_FIXED;
        other.order = order;
        other.shift = 0;
        other.coefficients[0] = order;
        other.coefficients[1] = -1;
        count_residual(space, stream, from, &other, other_rice);
        holds_best = other.size_bits < best->size_bits;
        if (holds_best) {
            *best = other;
            memcpy(rice, other_rice, sizeof other_rice);
        }
    }
    if (!holds_best) {
        flac_find_residual(space, from, best);
    }
}

static void put_partitions(bit_writer *writer, const flac_writer *space,
                           const flac_subframe *subframe, const uint8_t *rice)
{
    for (size_t i = 0; i < (size_t)1 << subframe->partition_order; i++) {
        const partition part = partition_at(space, subframe, i);
        put(writer, rice[i], subframe->parameter_bits);
        put_partition(writer, part.zigzag, part.count, rice[i]);
    }
}

/// All that precedes the Rice partitions.
static void put_head(bit_writer *writer, flac_sources from, const flac_subframe *subframe)
{
    const uint64_t type_codes[] = {[FLAC_CONSTANT] = 0,
                                   [FLAC_VERBATIM] = 1,
                                   [FLAC_FIXED] = 8U + subframe->order,
                                   [FLAC_LPC] = 31U + subframe->order};
    put(writer, type_codes[subframe->type] << 1 | (subframe->wasted_bits > 0),
        FLAC_SUBFRAME_HEADER_BITS);
    if (subframe->wasted_bits > 0) {
        put(writer, 1, subframe->wasted_bits);
    }
    const int32_t plain_samples = subframe->type == FLAC_CONSTANT   ? 1
                                  : subframe->type == FLAC_VERBATIM ? subframe->length
                                                                    : subframe->order;
    for (int32_t i = 0; i < plain_samples; i++) {
        put_signed(writer, flac_derive(from.signal, from.a[i], from.b[i]) >> subframe->wasted_bits,
                   subframe->sample_bits);
    }
    if (subframe->type == FLAC_LPC) {
        put(writer, subframe->precision - 1U, 4);
        put(writer, subframe->shift, 5);
        for (int32_t k = 0; k < subframe->order; k++) {
            put_signed(writer, subframe->coefficients[k], subframe->precision);
        }
    }
    if (subframe->type >= FLAC_FIXED) {
        put(writer, subframe->parameter_bits - 4U, 2);
        put(writer, subframe->partition_order, 4);
    }
}

static bool is_packed(const flac_frame *frame, int32_t channel)
{
    return frame->packed && frame->subframes[channel].parameter_bits > 0;
}

/// Packed subframes need only their warm-up.
static void unpack_needed(flac_writer *space, const flac_format *format, const flac_frame *frame)
{
    int32_t length = 0;
    for (int32_t channel = 0; channel < format->channels; channel++) {
        const flac_subframe *subframe = &frame->subframes[channel];
        length = MAX(length, is_packed(frame, channel) ? subframe->order : subframe->length);
    }
    flac_unpack(&space->channels, frame->pcm, length, format->channels, format->bits);
}

static size_t write_frame(flac_writer *space, const flac_stream *stream, const flac_frame *frame,
                          uint8_t *to)
{
    unpack_needed(space, &stream->format, frame);
    uint8_t header[FLAC_MAX_HEADER_BYTES];
    const size_t header_bytes = flac_write_frame_header(stream, frame, to ? to : header);
    bit_writer writer = {to ? to + header_bytes : NULL};
    size_t bits = 0;
    for (int32_t channel = 0; channel < stream->format.channels; channel++) {
        flac_subframe *subframe = &space->subframes[channel];
        uint8_t *rice = space->rice[channel];
        *subframe = frame->subframes[channel];
        const flac_sources from = flac_sources_of(&space->channels, subframe->signal, 0);
        memcpy(rice, subframe->rice, sizeof subframe->rice);
        if (subframe->type >= FLAC_FIXED && !is_packed(frame, channel)) {
            count_residual(space, stream, from, subframe, rice);
            if (stream->level.most_exact_order > 0 && stream->level.roundings > 0) {
                retry_fixed(space, stream, from, subframe, rice);
            }
        }
        bits += (size_t)subframe->size_bits;
        if (to) {
            put_head(&writer, from, subframe);
        }
        if (to && is_packed(frame, channel)) {
            put_packed(&writer, frame->packed + channel * frame->packed_words,
                       (size_t)(subframe->size_bits - flac_subframe_head_bits(subframe)));
        } else if (to && subframe->type >= FLAC_FIXED) {
            put_partitions(&writer, space, subframe, rice);
        }
    }
    const size_t bytes = header_bytes + (bits + 7) / 8;
    if (to) { // put() has left zeros after the last bit
        const uint16_t crc = __builtin_bswap16(flac_crc16(to, bytes));
        memcpy(to + bytes, &crc, sizeof crc);
    }
    return bytes + FLAC_FOOTER_BYTES;
}

const flac_writer_loops SIMD_NAME(flac_writer) = {write_frame};
