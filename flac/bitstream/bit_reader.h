// Takes numbers and Rice codes from a stream of bits. For *_simd.c files.
#ifndef WARPFX_FLAC_BITSTREAM_BIT_READER_H
#define WARPFX_FLAC_BITSTREAM_BIT_READER_H

#include "common/simd/vector.h"
#include "common/util.h"
#include "flac/md5_backlog.h"

enum {
    PEEK_BITS = 56,       // at the least, wherever in a byte a word starts
    RICE_RUN = 264,       // codes that are found before they are decoded
    MOST_QUICK_ZEROS = 23 // the bits of a float's mantissa
};

/// A read past the end gives anything, and leaves the position one bit after the end.
typedef struct {
    const uint8_t *bytes;
    uint64_t position, end;    ///< In bits
    flac_md5_backlog *backlog; ///< Hashed on the side. The hash has taken whole blocks.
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

/// The zeros before the next one.
static inline uint64_t take_unary(bit_reader *reader)
{
    for (uint64_t total = 0;; total += PEEK_BITS) {
        const uint64_t zeros = simd_leading_zeros_64(peek(reader));
        skip(reader, MIN(zeros + 1, PEEK_BITS));
        if (zeros < PEEK_BITS || has_overrun(reader)) {
            return total + zeros;
        }
    }
}

/// Finds where Rice codes start, and leaves the bits from there on in a word for each. This is the
/// only serial part.
typedef struct {
    const uint8_t *next;
    uint64_t word, valid;
    uint64_t *found;
    const uint64_t *last; ///< No refill starts after it
} rice_finder;

/// A constant number of codes comes from each refill, whose address doesn't wait for them (Giesen,
/// "Reading bits in far too many ways", variant 4). False at the end, or at a long code.
SIMD_INLINE bool find_in_refill(rice_finder *self, int64_t parameter, ptrdiff_t codes)
{
    const int64_t fixed_bits = codes * (parameter + 1);
    const int64_t most_zeros = MIN(PEEK_BITS - fixed_bits, MIN(MOST_QUICK_ZEROS, 31 - parameter));
    self->word |= load_big_endian(self->next) >> self->valid;
    self->next += (self->valid ^ 63) / 8;
    self->valid |= PEEK_BITS;
    int64_t all_zeros = 0;
    SIMD_UNROLL
    for (ptrdiff_t i = 0; i < codes; i++) {
        const uint64_t zeros = simd_leading_zeros_64(self->word);
        self->found[i] = self->word;
        self->word = self->word << (parameter + 1) << (zeros & 63);
        all_zeros += (int64_t)zeros;
    }
    if (all_zeros > most_zeros) {
        return false;
    }
    self->valid -= (uint64_t)(fixed_bits + all_zeros);
    self->found += codes;
    return self->found <= self->last;
}

/// The finder is a chain of dependent steps too, and does best in shorter turns than
/// md5_take_turn(). The backlog must be at its first round.
SIMD_INLINE bool find_beside_md5(rice_finder *self, int64_t parameter, ptrdiff_t codes,
                                 flac_md5_backlog *backlog)
{
    enum {
        STEPS_A_REFILL = 4
    };
    uint32_t *state = backlog->md5->state;
    md5_word words[4] = {state[0], state[1], state[2], state[3]};
    bool goes_on = true;
    SIMD_UNROLL
    for (int step = 0; step < 64; step += STEPS_A_REFILL) {
        md5_take_steps(words, (const md5_word *)backlog->at, step, STEPS_A_REFILL);
        goes_on = goes_on && find_in_refill(self, parameter, codes);
    }
    SIMD_UNROLL
    for (int i = 0; i < 4; i++) {
        MD5_SETTLE(words[i]); // a detour through a vector would lengthen the chain
        state[i] += words[i];
        MD5_SETTLE(state[i]);
    }
    backlog->md5->count += FLAC_MD5_BLOCK_BYTES;
    backlog->at += FLAC_MD5_BLOCK_BYTES;
    backlog->count -= FLAC_MD5_BLOCK_BYTES;
    return goes_on;
}

/// Returns the count, which falls short at a long code.
SIMD_INLINE ptrdiff_t find_rice_codes(bit_reader *reader, uint64_t *words, ptrdiff_t wanted,
                                      int64_t parameter, ptrdiff_t codes_a_refill)
{
    const ptrdiff_t safe_refills = (ptrdiff_t)((reader->end + 1 - reader->position) / PEEK_BITS);
    const ptrdiff_t last = MIN(wanted - codes_a_refill, (safe_refills - 1) * codes_a_refill);
    rice_finder finder = {reader->bytes + reader->position / 8 + PEEK_BITS / 8, peek(reader),
                          PEEK_BITS - reader->position % 8, words, words + MAX(last, 0)};
    bool goes_on = last >= 0;
    while (goes_on && reader->backlog->count >= FLAC_MD5_BLOCK_BYTES) {
        goes_on = find_beside_md5(&finder, parameter, codes_a_refill, reader->backlog);
    }
    while (goes_on) {
        goes_on = find_in_refill(&finder, parameter, codes_a_refill);
    }
    reader->position = (uint64_t)(finder.next - reader->bytes) * 8 - finder.valid;
    return finder.found - words;
}

/// Each code lies in its word's upper half, and a float's exponent counts its zeros. Writes whole
/// vectors.
static inline void decode_rice_codes(uint32_t *to, const uint64_t *words, ptrdiff_t count,
                                     uint32_t parameter)
{
    for (ptrdiff_t i = 0; i < count; i += SIMD_LANES) {
        const void *quads[2][SIMD_LANES / 4];
        for (ptrdiff_t k = 0; k < SIMD_LANES_F64; k++) {
            quads[k % 2][k / 2] = words + i + 2 * k;
        }
        const simd_u32 codes =
            (simd_u32)simd_unzip_quads(simd_load_quads(quads[0]), simd_load_quads(quads[1]), 1);
        const simd_f32 leading = __builtin_convertvector((simd_i32)(codes >> 8), simd_f32);
        const simd_u32 zeros = 127 + MOST_QUICK_ZEROS - ((simd_u32)leading >> 23);
        const simd_u32 values =
            ((zeros - 1) << parameter) + (codes >> ((31 - parameter - zeros) & 31));
        memcpy(to + i, &values, sizeof values);
    }
}

/// Leaves the residuals in their zigzag form, and anything in a vector's room after them.
__attribute__((noinline)) static void take_rice_partition(bit_reader *from, uint32_t *to,
                                                          const uint32_t *end, int32_t parameter)
{
    bit_reader reader = *from;
    uint64_t words[RICE_RUN + SIMD_LANES];
    while (to < end && !has_overrun(&reader)) {
        const ptrdiff_t wanted = MIN(end - to, RICE_RUN);
        const ptrdiff_t found =
            parameter <= 6    ? find_rice_codes(&reader, words, wanted, parameter, 6)
            : parameter <= 10 ? find_rice_codes(&reader, words, wanted, parameter, 4)
            : parameter <= 15 ? find_rice_codes(&reader, words, wanted, parameter, 3)
                              : find_rice_codes(&reader, words, wanted, parameter, 2);
        decode_rice_codes(to, words, found, (uint32_t)parameter);
        to += found;
        for (ptrdiff_t slow = MIN(wanted - found, end - to < 6 ? 6 : 1); slow > 0; slow--) {
            const uint32_t quotient = (uint32_t)take_unary(&reader);
            *to++ = quotient << parameter | (uint32_t)take(&reader, parameter);
        }
    }
    *from = reader;
}

#endif
