// The CRC is the message modulo P = x^16 + x^15 + x^2 + 1. Over GF(2), P^64 has the same four terms
// in x^64, so adding a multiple of it clears a 64-bit word at the cost of adding that word to those
// 1, 14 and 16 places on. That folds all but the last words, with no table and no multiplication.
#include "plugins/flacsize/crc.h"

#include <string.h>

enum {
    FOLD_WORDS = 16,
    FOLD_BYTES = FOLD_WORDS * sizeof(uint64_t)
};

static uint32_t add_byte(uint32_t crc, uint8_t byte)
{
    const uint32_t top = (crc >> 8 ^ byte) & 0xFF;
    return crc << 8 ^ top << 1 ^ top << 2 ^ (__builtin_parity(top) ? 0x8003 : 0);
}

uint16_t flac_crc16(const uint8_t *bytes, size_t count)
{
    uint64_t carried[FOLD_WORDS] = {0};
    for (; count >= 2 * FOLD_BYTES; count -= FOLD_BYTES) {
#pragma GCC unroll 16
        for (size_t i = 0; i < FOLD_WORDS; i++) {
            uint64_t word = 0;
            memcpy(&word, bytes, sizeof word);
            bytes += sizeof word;
            carried[i] ^= word;
            carried[(i + 1) % FOLD_WORDS] ^= carried[i];
            carried[(i + 14) % FOLD_WORDS] ^= carried[i];
        }
    }
    uint8_t added[2 * FOLD_BYTES] = {0};
    memcpy(added, carried, sizeof carried);
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++) {
        crc = add_byte(crc, bytes[i] ^ added[i]);
    }
    return (uint16_t)crc;
}
