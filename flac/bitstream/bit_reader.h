// Takes numbers and Rice codes from a stream of bits. For *_simd.c files.
#ifndef WARPFX_FLAC_BITSTREAM_BIT_READER_H
#define WARPFX_FLAC_BITSTREAM_BIT_READER_H

#include "common/simd/simd.h"
#include "common/util.h"

enum {
    PEEK_BITS = 56 // at the least, wherever in a byte a word starts
};

/// A read past the end gives anything, and leaves the position one bit after the end.
typedef struct {
    const uint8_t *bytes;
    uint64_t position, end; ///< In bits
} bit_reader;

static inline bool has_overrun(const bit_reader *reader)
{
    return reader->position > reader->end;
}

static inline uint64_t load_big_endian(const uint8_t *from)
{
    uint64_t word = 0;
    memcpy(&word, from, sizeof word);
    return __builtin_bswap64(word);
}

static inline uint64_t peek(const bit_reader *reader)
{
    return load_big_endian(reader->bytes + reader->position / 8) << reader->position % 8;
}

static inline void skip(bit_reader *reader, uint64_t bits)
{
    reader->position = MIN(reader->position + bits, reader->end + 1);
}

/// From 0 to 31 bits.
static inline int32_t take(bit_reader *reader, int32_t bits)
{
    const uint64_t word = peek(reader);
    skip(reader, (uint64_t)bits);
    return (int32_t)(word >> 1 >> (63 - bits));
}

/// From 1 to PEEK_BITS.
static inline int64_t take_signed(bit_reader *reader, int32_t bits)
{
    const int64_t word = (int64_t)peek(reader);
    skip(reader, (uint64_t)bits);
    return word >> (64 - bits);
}

static inline uint64_t leading_zeros_64(uint64_t word)
{
    return word == 0 ? 64 : (uint64_t)__builtin_clzll(word);
}

/// The zeros before the next one.
static inline uint64_t take_unary(bit_reader *reader)
{
    for (uint64_t total = 0;; total += PEEK_BITS) {
        const uint64_t zeros = leading_zeros_64(peek(reader));
        skip(reader, MIN(zeros + 1, PEEK_BITS));
        if (zeros < PEEK_BITS || has_overrun(reader)) {
            return total + zeros;
        }
    }
}

/// Takes Rice codes, a constant number from each word, until those don't fit one. Returns the place
/// after the last. The next word's address doesn't wait for this one's codes: its bits fill up what
/// they leave (Giesen, "Reading bits in far too many ways", variant 4).
SIMD_INLINE uint32_t *take_rice_words(bit_reader *reader, uint32_t *to, const uint32_t *end,
                                      uint64_t parameter, ptrdiff_t codes_a_word)
{
    const uint8_t *next = reader->bytes + reader->position / 8 + PEEK_BITS / 8;
    const uint8_t *limit = reader->bytes + reader->end / 8 + PEEK_BITS / 8;
    const uint32_t stop_bit = 1U << parameter;
    uint64_t word = peek(reader), valid = PEEK_BITS - reader->position % 8;
    while (end - to >= codes_a_word && next <= limit) {
        word |= load_big_endian(next) >> valid;
        next += (63 - valid) / 8;
        valid |= PEEK_BITS;
        uint64_t used = (uint64_t)codes_a_word * (parameter + 1);
        SIMD_UNROLL
        for (ptrdiff_t i = 0; i < codes_a_word; i++) {
            const uint64_t zeros = leading_zeros_64(word);
            const uint64_t code = word << (zeros & 63);
            to[i] = (uint32_t)(code >> (63 - parameter)) + ((uint32_t)zeros - 1) * stop_bit;
            word = code << (parameter + 1);
            used += zeros;
        }
        if (used > valid) {
            break;
        }
        valid -= used;
        to += codes_a_word;
    }
    reader->position = MIN((uint64_t)(next - reader->bytes) * 8 - valid, reader->end + 1);
    return to;
}

/// Leaves the residuals in their zigzag form.
__attribute__((noinline)) static void take_rice_partition(bit_reader *from, uint32_t *to,
                                                          const uint32_t *end, int32_t parameter)
{
    bit_reader reader = *from;
    while (to < end && !has_overrun(&reader)) {
        if (parameter <= 6) {
            to = take_rice_words(&reader, to, end, (uint64_t)parameter, 6);
        } else if (parameter <= 10) {
            to = take_rice_words(&reader, to, end, (uint64_t)parameter, 4);
        } else if (parameter <= 15) {
            to = take_rice_words(&reader, to, end, (uint64_t)parameter, 3);
        } else {
            to = take_rice_words(&reader, to, end, (uint64_t)parameter, 2);
        }
        if (to < end) {
            const uint32_t quotient = (uint32_t)take_unary(&reader);
            *to++ = quotient << parameter | (uint32_t)take(&reader, parameter);
        }
    }
    *from = reader;
}

#endif
