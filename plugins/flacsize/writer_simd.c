// A subframe is written in three steps: vectors compute the residual, vectors join the Rice codes
// of neighbouring samples into one word, and a scalar loop appends the words.
#include "plugins/flacsize/writer.h"

#include "common/simd/vector.h"
#include "common/util.h"
#include "plugins/flacsize/crc.h"
#include "plugins/flacsize/fold.h"

enum {
    MAX_PUT_BITS = 56,      // with up to 7 pending, these fill a word
    MOST_RICE_IN_FOURS = 10 // four codes with a larger parameter would often be too long
};

typedef struct {
    uint8_t *at;
    uint64_t pending; ///< Its low `count` bits
    uint64_t count;
} bit_writer;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint64_t codes[FLAC_MAX_BLOCK / 2 + SIMD_LANES_F64];
    uint64_t bits[FLAC_MAX_BLOCK / 2 + SIMD_LANES_F64];
} code_words;

/// `value` has no more than `bits` bits, which are from 1 to MAX_PUT_BITS.
static inline void put(bit_writer *writer, uint64_t value, uint64_t bits)
{
    writer->pending = writer->pending << bits | value;
    writer->count += bits;
    const uint64_t word = __builtin_bswap64(writer->pending << (-writer->count & 63));
    memcpy(writer->at, &word, sizeof word);
    writer->at += writer->count / 8;
    writer->count %= 8;
}

static inline void put_signed(bit_writer *writer, int64_t value, uint64_t bits)
{
    put(writer, (uint64_t)value & ((1ULL << bits) - 1), bits);
}

/// Leading zeros, then a one, then the low `parameter` bits.
static inline void put_rice(bit_writer *writer, uint64_t folded, uint64_t parameter)
{
    uint64_t bits = (folded >> parameter) + parameter + 1;
    while (bits > MAX_PUT_BITS) {
        const uint64_t zeros = MIN(bits - parameter - 1, MAX_PUT_BITS);
        put(writer, 0, zeros);
        bits -= zeros;
    }
    put(writer, (folded & ((1ULL << parameter) - 1)) | 1ULL << parameter, bits);
}

/// Joins the Rice codes of each two numbers. Works in whole vectors.
static void join_pairs(code_words *to, const uint32_t *folded, size_t pairs, uint32_t parameter)
{
    typedef uint64_t words __attribute__((vector_size(SIMD_BYTES)));
    const uint32_t stop = 1U << parameter;
    for (size_t pair = 0; pair < pairs; pair += SIMD_LANES_F64) {
        simd_u32 x;
        memcpy(&x, folded + 2 * pair, sizeof x);
        const words code = (words)((x & (stop - 1)) | stop);
        const words quotient = (words)(x >> parameter);
        const words second_bits = (quotient >> 32) + (parameter + 1);
        const words joined = (code & UINT32_MAX) << (second_bits & 63) | code >> 32;
        const words bits = (quotient & UINT32_MAX) + (parameter + 1) + second_bits;
        memcpy(to->codes + pair, &joined, sizeof joined);
        memcpy(to->bits + pair, &bits, sizeof bits);
    }
}

// NOLINTBEGIN(clang-analyzer-core.*): it can't see that the loops over a subframe have one length

static void join_words(code_words *restrict to, const code_words *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to->codes[i] = from->codes[2 * i] << (from->bits[2 * i + 1] & 63) | from->codes[2 * i + 1];
        to->bits[i] = from->bits[2 * i] + from->bits[2 * i + 1];
    }
}

/// Stops at the first word that is too long, and returns its place. On its own, the loop keeps all
/// it needs in registers.
__attribute__((noinline)) static size_t put_words(bit_writer *to, const code_words *from,
                                                  size_t word, size_t end)
{
    bit_writer writer = *to;
#pragma GCC unroll 4
    for (; word < end; word++) {
        if (from->bits[word] > MAX_PUT_BITS) {
            break;
        }
        put(&writer, from->codes[word], from->bits[word]);
    }
    *to = writer;
    return word;
}

static void put_partition(bit_writer *writer, const uint32_t *folded, size_t count,
                          uint32_t parameter)
{
    code_words pairs, fours;
    const size_t per_word = parameter <= MOST_RICE_IN_FOURS ? 4 : 2;
    const size_t words = count / per_word;
    join_pairs(&pairs, folded, count / 2, parameter);
    join_words(&fours, &pairs, per_word == 4 ? words : 0);
    for (size_t word = 0; word <= words; word++) { // what doesn't fit a word goes code by code
        word = put_words(writer, per_word == 4 ? &fours : &pairs, word, words);
        for (size_t i = word * per_word; i < MIN((word + 1) * per_word, count); i++) {
            put_rice(writer, folded[i], parameter);
        }
    }
}

// NOLINTEND(clang-analyzer-core.*)

static void put_residual(bit_writer *writer, flac_coded signal)
{
    const flac_subframe *subframe = signal.subframe;
    _Alignas(CACHE_LINE_BYTES) uint32_t folded[FLAC_MAX_BLOCK + SIMD_LANES];
    flac_fold_residual(folded, signal);
    put(writer, subframe->parameter_bits - 4U, 2);
    put(writer, subframe->partition_order, 4);
    const size_t length = (size_t)subframe->length >> subframe->partition_order;
    for (size_t i = 0; i < (size_t)1 << subframe->partition_order; i++) {
        const size_t warm_up = i == 0 ? subframe->order : 0;
        put(writer, subframe->rice[i], subframe->parameter_bits);
        put_partition(writer, folded + i * length + warm_up, length - warm_up, subframe->rice[i]);
    }
}

static void put_subframe(bit_writer *writer, flac_coded signal)
{
    const flac_subframe *subframe = signal.subframe;
    const uint64_t type_codes[] = {[FLAC_CONSTANT] = 0,
                                   [FLAC_VERBATIM] = 1,
                                   [FLAC_FIXED] = 8U + subframe->order,
                                   [FLAC_LPC] = 31U + subframe->order};
    put(writer, type_codes[subframe->type] << 1 | (subframe->wasted_bits > 0), 8);
    if (subframe->wasted_bits > 0) {
        put(writer, 1, subframe->wasted_bits);
    }
    const int32_t plain_samples = subframe->type == FLAC_CONSTANT   ? 1
                                  : subframe->type == FLAC_VERBATIM ? subframe->length
                                                                    : subframe->order;
    for (int32_t i = 0; i < plain_samples; i++) {
        put_signed(writer, flac_coded_sample(signal, i), subframe->sample_bits);
    }
    if (subframe->type == FLAC_LPC) {
        put(writer, subframe->precision - 1U, 4);
        put(writer, subframe->shift, 5);
        for (int32_t k = 0; k < subframe->order; k++) {
            put_signed(writer, subframe->coefficients[k], subframe->precision);
        }
    }
    if (subframe->type >= FLAC_FIXED) {
        put_residual(writer, signal);
    }
}

static void unpack_channel(int32_t *restrict to, const flac_stream *stream, const uint8_t *pcm,
                           int32_t channel, int32_t length)
{
    const int32_t bytes = flac_sample_bytes(stream->bits);
    const ptrdiff_t stride = bytes * stream->channels;
    if (stride == sizeof *to) { // as in CD audio
        memcpy(to, pcm + channel * bytes, (size_t)length * sizeof *to);
    } else {
#pragma GCC unroll 8
        for (int32_t i = 0; i < length; i++) {
            to[i] = (int32_t)flac_pcm_word(pcm + channel * bytes + i * stride);
        }
    }
    for (int32_t i = 0; i < length; i++) {
        to[i] = flac_sample_in_word((uint32_t)to[i], bytes);
    }
}

static size_t write_frame(const flac_stream *stream, const flac_frame *frame, const uint8_t *pcm,
                          uint8_t *to)
{
    _Alignas(CACHE_LINE_BYTES) int32_t channels[FLAC_MAX_CHANNELS][FLAC_MAX_BLOCK];
    const int32_t length = frame->subframes->length;
    for (int32_t channel = 0; channel < stream->channels; channel++) {
        unpack_channel(channels[channel], stream, pcm, channel, length);
    }

    bit_writer writer = {to + flac_frame_header(stream, frame, to)};
    for (int32_t channel = 0; channel < stream->channels; channel++) {
        const flac_subframe *subframe = &frame->subframes[channel];
        put_subframe(&writer,
                     (flac_coded){subframe, channels[flac_source_channel(subframe->signal, 0)],
                                  channels[flac_source_channel(subframe->signal, 1)]});
    }
    if (writer.count > 0) {
        put(&writer, 0, 8 - writer.count);
    }
    put(&writer, flac_crc16(to, (size_t)(writer.at - to)), 16);
    return (size_t)(writer.at - to);
}

const flac_writer_loops SIMD_NAME(flac_writer) = {write_frame};
