// The CRC is the message modulo P = x^16 + x^15 + x^2 + 1. Over GF(2), P^n has the same four terms
// in x^n for any power of two n, so adding a multiple of it clears a word of n bits at the cost of
// adding that word to those 1, 14 and 16 places on. That folds all but the last words, with no
// table and no multiplication.
#include "flac/bitstream/crc.h"

#include <string.h>

enum {
    FOLD_WORDS = 16,
    MOST_REST_BYTES = 2 * FOLD_WORDS * sizeof(uint64_t)
};

/// Leaves fewer than 2 * FOLD_WORDS words with the same CRC in `rest`, and returns their bytes.
static inline size_t fold(const uint8_t *bytes, size_t count, size_t word_bytes, uint8_t *rest)
{
    uint64_t carried[FOLD_WORDS] = {0};
    for (; count >= 2 * FOLD_WORDS * word_bytes; count -= FOLD_WORDS * word_bytes) {
#pragma GCC unroll 16
        for (size_t i = 0; i < FOLD_WORDS; i++, bytes += word_bytes) {
            uint64_t word = 0;
            memcpy(&word, bytes, word_bytes);
            carried[i] ^= word;
            carried[(i + 1) % FOLD_WORDS] ^= carried[i];
            carried[(i + 14) % FOLD_WORDS] ^= carried[i];
        }
    }
    memset(rest, 0, MOST_REST_BYTES);
    for (size_t i = 0; i < FOLD_WORDS; i++) {
        memcpy(rest + i * word_bytes, &carried[i], word_bytes);
    }
    for (size_t i = 0; i < count; i++) {
        rest[i] ^= bytes[i];
    }
    return count;
}

uint16_t flac_crc16(const uint8_t *bytes, size_t count)
{
    uint8_t shorter[MOST_REST_BYTES], shortest[MOST_REST_BYTES];
    count = fold(shorter, fold(bytes, count, sizeof(uint64_t), shorter), 1, shortest);
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t top = (crc >> 8 ^ shortest[i]) & 0xFF;
        crc = crc << 8 ^ top << 1 ^ top << 2 ^ (__builtin_parity(top) ? 0x8003 : 0);
    }
    return (uint16_t)crc;
}
