// The rounds of MD5 (RFC 1321), for a word or for a vector of words from several messages. For
// vectors, the file that includes this one first defines `md5_word` and the two macros below.
#ifndef WARPFX_FLAC_MD5_ROUNDS_H
#define WARPFX_FLAC_MD5_ROUNDS_H

#include "common/simd/simd.h"

#include <stdint.h>

#ifndef MD5_REGISTER
typedef uint32_t md5_word __attribute__((aligned(1), may_alias));
#define MD5_REGISTER "+r"
#define MD5_HAS_TERNARY_LOGIC 0 ///< Any function of three words is one instruction
#endif

/// Stops the compiler from reordering a sum, whose last term is the one that comes late.
#define MD5_SETTLE(x) __asm__("" : MD5_REGISTER(x))

/// Takes `count` of a block's 64 steps, from `first` on; both are constants. Each step waits only
/// for `b`, so all else is added first.
SIMD_INLINE void md5_take_steps(md5_word words[4], const md5_word block[16], int first, int count)
{
    static const uint32_t sines[64] = {
        0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613,
        0xFD469501, 0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193,
        0xA679438E, 0x49B40821, 0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D,
        0x02441453, 0xD8A1E681, 0xE7D3FBC8, 0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED,
        0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A, 0xFFFA3942, 0x8771F681, 0x6D9D6122,
        0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70, 0x289B7EC6, 0xEAA127FA,
        0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665, 0xF4292244,
        0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
        0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB,
        0xEB86D391};
    static const int rotations[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const int first_words[4] = {0, 1, 5, 0}, strides[4] = {1, 5, 3, 7};
    md5_word a = words[0], b = words[1], c = words[2], d = words[3];
#pragma GCC unroll 64
    for (int step = first; step < first + count; step++) {
        const int round = step / 16, rotation = rotations[round][step % 4];
        md5_word sum = a + sines[step] + block[(first_words[round] + strides[round] * step) % 16];
        md5_word early = round == 3 ? ~d : c ^ d;
        if (!MD5_HAS_TERNARY_LOGIC && round == 1) {
            sum += c & ~d;
        } else if (!MD5_HAS_TERNARY_LOGIC) {
            MD5_SETTLE(early);
        }
        MD5_SETTLE(sum);
        sum += round == 0   ? d ^ (b & early)
               : round == 1 ? (MD5_HAS_TERNARY_LOGIC ? c ^ (d & (b ^ c)) : b & d)
               : round == 2 ? b ^ early
                            : c ^ (b | early);
        a = d;
        d = c;
        c = b;
        b += sum << rotation | sum >> (32 - rotation);
    }
    words[0] = a;
    words[1] = b;
    words[2] = c;
    words[3] = d;
}

SIMD_INLINE void md5_add_block(md5_word state[4], const md5_word block[16])
{
    md5_word words[4] = {state[0], state[1], state[2], state[3]};
    md5_take_steps(words, block, 0, 64);
    for (int i = 0; i < 4; i++) {
        state[i] += words[i];
    }
}

#endif
