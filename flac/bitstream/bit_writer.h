// Appends numbers and Rice codes to a stream of bits. Vectors join the codes of neighbouring
// samples into one word, and a scalar loop appends the words. For *_simd.c files.
#ifndef WARPFX_FLAC_BITSTREAM_BIT_WRITER_H
#define WARPFX_FLAC_BITSTREAM_BIT_WRITER_H

#include "common/simd/vector.h"
#include "common/util.h"
#include "flac/search/subframe.h"

enum {
    MAX_PUT_BITS = 56,      // with up to 7 pending, these fill a word
    PIECE_CODES = 2048,     // joined at a time
    MOST_RICE_IN_FOURS = 10 // four codes with a larger parameter would often be too long
};

typedef struct {
    uint8_t *at;
    uint64_t pending; ///< Its low `count` bits
    uint64_t count;
} bit_writer;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint64_t codes[PIECE_CODES / 2 + SIMD_LANES_F64];
    uint64_t bits[PIECE_CODES / 2 + SIMD_LANES_F64];
} code_words;

/// `value` has no more than `bits` bits, which are up to MAX_PUT_BITS.
static inline void put(bit_writer *writer, uint64_t value, uint64_t bits)
{
    writer->pending = writer->pending << bits | value;
    writer->count += bits;
    const uint64_t word = __builtin_bswap64(writer->pending << (-writer->count & 63));
    memcpy(writer->at, &word, sizeof word);
    writer->at += writer->count / 8;
    writer->count %= 8;
}

/// Appends the first `bits` of some words, whose top bits come first.
static inline void put_packed(bit_writer *writer, const uint32_t *restrict words, size_t bits)
{
    const size_t whole = bits / 32;
    if (whole > 0) {
        put(writer, words[0], 32);
        uint8_t *restrict to = writer->at;
        const uint32_t shift = (uint32_t)writer->count;
        for (size_t i = 1; i < whole; i++) {
            const uint32_t word =
                __builtin_bswap32(words[i - 1] << 1 << (31 - shift) | words[i] >> shift);
            memcpy(to + (i - 1) * sizeof word, &word, sizeof word);
        }
        writer->at += (whole - 1) * sizeof *words;
        writer->pending = words[whole - 1];
    }
    put(writer, bits % 32 > 0 ? words[whole] >> (32 - bits % 32) : 0, bits % 32);
}

static inline void put_signed(bit_writer *writer, int64_t value, uint64_t bits)
{
    put(writer, (uint64_t)value & ((1ULL << bits) - 1), bits);
}

/// Leading zeros, then a one, then the low `parameter` bits.
static inline void put_rice(bit_writer *writer, uint64_t zigzag, uint64_t parameter)
{
    uint64_t bits = (zigzag >> parameter) + parameter + 1;
    while (bits > MAX_PUT_BITS) {
        const uint64_t zeros = MIN(bits - parameter - 1, MAX_PUT_BITS);
        put(writer, 0, zeros);
        bits -= zeros;
    }
    put(writer, (zigzag & ((1ULL << parameter) - 1)) | 1ULL << parameter, bits);
}

/// A vector of Rice codes, each without its leading zeros.
typedef struct {
    simd_u32 values, bits;
} rice_codes;

static inline rice_codes rice_code(simd_u32 zigzag, uint32_t parameter)
{
    const uint32_t stop = 1U << parameter;
    return (rice_codes){(zigzag & (stop - 1)) | stop, (zigzag >> parameter) + (parameter + 1)};
}

/// Joins each two neighbouring codes into a word.
static inline void store_words(code_words *to, size_t word, rice_codes from)
{
    typedef uint64_t words __attribute__((vector_size(SIMD_BYTES)));
    const words values = (words)from.values, second_bits = (words)from.bits >> 32;
    const words joined = (values & UINT32_MAX) << (second_bits & 63) | values >> 32;
    const words bits = ((words)from.bits & UINT32_MAX) + second_bits;
    memcpy(to->codes + word, &joined, sizeof joined);
    memcpy(to->bits + word, &bits, sizeof bits);
}

static inline void join_twos(code_words *to, const uint32_t *zigzag, size_t words,
                             uint32_t parameter)
{
    for (size_t word = 0; word < words; word += SIMD_LANES_F64) {
        simd_u32 x;
        memcpy(&x, zigzag + 2 * word, sizeof x);
        store_words(to, word, rice_code(x, parameter));
    }
}

/// Short codes are first joined in pairs, within 32 bits.
static inline void join_fours(code_words *to, const uint32_t *zigzag, size_t words,
                              uint32_t parameter)
{
    for (size_t word = 0; word < words; word += SIMD_LANES_F64) {
        const void *quads[2][SIMD_LANES / 4];
        for (size_t i = 0; i < SIMD_LANES_F64; i++) {
            quads[i % 2][i / 2] = zigzag + 4 * (word + i);
        }
        const simd_f32 a = simd_load_quads(quads[0]), b = simd_load_quads(quads[1]);
        const rice_codes first = rice_code((simd_u32)simd_unzip_quads(a, b, 0), parameter);
        const rice_codes second = rice_code((simd_u32)simd_unzip_quads(a, b, 1), parameter);
        const simd_u32 bits = first.bits + second.bits; // 32 or more become too long for a word
        store_words(to, word,
                    (rice_codes){first.values << (second.bits & 31) | second.values,
                                 bits + (bits >> 5 << 6)});
    }
}

// NOLINTBEGIN(clang-analyzer-core.*): it can't see that the loops over a subframe have one length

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

static inline void put_piece(bit_writer *writer, const uint32_t *zigzag, size_t count,
                             uint32_t parameter)
{
    code_words joined;
    const size_t per_word = parameter <= MOST_RICE_IN_FOURS ? 4 : 2;
    const size_t words = per_word == 4 ? count / 4 : count / 2;
    (per_word == 4 ? join_fours : join_twos)(&joined, zigzag, words, parameter);
    for (size_t word = 0; word <= words; word++) { // what doesn't fit a word goes code by code
        word = put_words(writer, &joined, word, words);
        for (size_t i = word * per_word; i < MIN((word + 1) * per_word, count); i++) {
            put_rice(writer, zigzag[i], parameter);
        }
    }
}

static inline void put_partition(bit_writer *writer, const uint32_t *zigzag, size_t count,
                                 uint32_t parameter)
{
    for (size_t done = 0; done < count; done += PIECE_CODES) {
        put_piece(writer, zigzag + done, MIN(count - done, PIECE_CODES), parameter);
    }
}

// NOLINTEND(clang-analyzer-core.*)

#endif
