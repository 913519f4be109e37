// A subframe is written in three steps: vectors compute the residual, vectors join the Rice codes
// of neighbouring samples into one word, and a scalar loop appends the words.
#include "plugins/flacsize/writer.h"

#include "common/simd/vector.h"
#include "common/util.h"
#include "plugins/flacsize/crc.h"
#include "plugins/flacsize/pcm.h"
#include "plugins/flacsize/residual_math.h"

enum {
    MAX_PUT_BITS = 56,    // with up to 7 pending, these fill a word
    RESIDUAL_VECTORS = 8, // at a time, to hide the latency of a multiply-add
    RESIDUAL_STEP = RESIDUAL_VECTORS * SIMD_LANES_F64
};

typedef struct {
    uint8_t *at;
    uint64_t pending; ///< Its low `count` bits
    uint64_t count;
} bit_writer;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint64_t codes[FLAC_MAX_BLOCK / 2 + SIMD_LANES_F64];
    uint64_t bits[FLAC_MAX_BLOCK / 2 + SIMD_LANES_F64];
} code_pairs;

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
static void join_pairs(code_pairs *to, const uint32_t *folded, size_t pairs, uint32_t parameter)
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

/// Stops at the first pair that is too long for a word, and returns its place. On its own, the loop
/// keeps all it needs in registers.
__attribute__((noinline)) static size_t put_pairs(bit_writer *to, const code_pairs *from,
                                                  size_t pair, size_t end)
{
    bit_writer writer = *to;
#pragma GCC unroll 4
    for (; pair < end; pair++) {
        if (from->bits[pair] > MAX_PUT_BITS) {
            break;
        }
        put(&writer, from->codes[pair], from->bits[pair]);
    }
    *to = writer;
    return pair;
}

static void put_partition(bit_writer *writer, const uint32_t *folded, size_t count,
                          uint32_t parameter)
{
    code_pairs pairs;
    join_pairs(&pairs, folded, count / 2, parameter);
    for (size_t pair = 0; (pair = put_pairs(writer, &pairs, pair, count / 2)) < count / 2; pair++) {
        put_rice(writer, folded[2 * pair], parameter);
        put_rice(writer, folded[2 * pair + 1], parameter);
    }
    if (count % 2 != 0) {
        put_rice(writer, folded[count - 1], parameter);
    }
}

/// Reads `order` samples before `x`, and works in whole steps.
static void fold_residual(uint32_t *folded, const double *x, const flac_subframe *subframe)
{
    typedef int32_t narrow __attribute__((vector_size(SIMD_BYTES / 2)));
    typedef uint32_t narrow_unsigned __attribute__((vector_size(SIMD_BYTES / 2)));
    double taps[FLAC_MAX_ORDER];
    for (int32_t k = 0; k < subframe->order; k++) {
        taps[k] = flac_tap(subframe, k);
    }
    const double bias = flac_floor_bias(subframe->shift);
    for (int32_t start = 0; start < subframe->length; start += RESIDUAL_STEP) {
        simd_f64 sums[RESIDUAL_VECTORS];
        for (int32_t v = 0; v < RESIDUAL_VECTORS; v++) {
            sums[v] = simd_load_f64(x + start + v * SIMD_LANES_F64) + bias;
        }
        for (int32_t k = 0; k < subframe->order; k++) {
            for (int32_t v = 0; v < RESIDUAL_VECTORS; v++) {
                const simd_f64 past = simd_load_f64(x + start + v * SIMD_LANES_F64 - 1 - k);
                sums[v] = simd_mul_add_f64(simd_splat_f64(taps[k]), past, sums[v]);
            }
        }
        for (int32_t v = 0; v < RESIDUAL_VECTORS; v++) { // rounding leaves the integer's low bits
            const narrow residual = __builtin_convertvector((simd_i64)(sums[v] + 0x1.8p52), narrow);
            const narrow_unsigned code =
                (narrow_unsigned)residual << 1 ^ (narrow_unsigned)(residual >> 31);
            memcpy(folded + start + v * SIMD_LANES_F64, &code, sizeof code);
        }
    }
}

static void put_residual(bit_writer *writer, const double *x, const flac_subframe *subframe)
{
    _Alignas(CACHE_LINE_BYTES) uint32_t folded[FLAC_MAX_BLOCK + SIMD_LANES];
    fold_residual(folded, x, subframe);
    put(writer, subframe->parameter_bits - 4U, 2);
    put(writer, subframe->partition_order, 4);
    const size_t length = (size_t)subframe->length >> subframe->partition_order;
    for (size_t i = 0; i < (size_t)1 << subframe->partition_order; i++) {
        const size_t warm_up = i == 0 ? subframe->order : 0;
        put(writer, subframe->rice[i], subframe->parameter_bits);
        put_partition(writer, folded + i * length + warm_up, length - warm_up, subframe->rice[i]);
    }
}

static void put_subframe(bit_writer *writer, const double *x, const flac_subframe *subframe)
{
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
        put_signed(writer, (int64_t)x[i], subframe->sample_bits);
    }
    if (subframe->type == FLAC_LPC) {
        put(writer, subframe->precision - 1U, 4);
        put(writer, subframe->shift, 5);
        for (int32_t k = 0; k < subframe->order; k++) {
            put_signed(writer, subframe->coefficients[k], subframe->precision);
        }
    }
    if (subframe->type >= FLAC_FIXED) {
        put_residual(writer, x, subframe);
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
    _Alignas(CACHE_LINE_BYTES) double padded[FLAC_MAX_ORDER + FLAC_MAX_BLOCK];
    const int32_t length = frame->subframes->length;
    double *x = padded + FLAC_MAX_ORDER;
    memset(padded, 0, FLAC_MAX_ORDER * sizeof *padded);
    memset(x + length, 0, (round_up((size_t)length, RESIDUAL_STEP) - (size_t)length) * sizeof *x);
    for (int32_t channel = 0; channel < stream->channels; channel++) {
        unpack_channel(channels[channel], stream, pcm, channel, length);
    }

    bit_writer writer = {to + flac_frame_header(stream, frame, to)};
    for (int32_t channel = 0; channel < stream->channels; channel++) {
        const flac_subframe *subframe = &frame->subframes[channel];
        flac_derive_signal(x, channels[flac_source_channel(subframe->signal, 0)],
                           channels[flac_source_channel(subframe->signal, 1)], length,
                           subframe->signal, subframe->wasted_bits);
        put_subframe(&writer, x, subframe);
    }
    if (writer.count > 0) {
        put(&writer, 0, 8 - writer.count);
    }
    put(&writer, flac_crc16(to, (size_t)(writer.at - to)), 16);
    return (size_t)(writer.at - to);
}

const flac_writer_loops SIMD_NAME(flac_writer) = {write_frame};
