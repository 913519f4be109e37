// MD5 is serial within a message, so each lane of a vector takes a message of its own.
#include "flac/md5_pool.h"

#include "common/simd/vector.h"

typedef simd_u32 md5_word;
#ifdef __aarch64__
#define MD5_REGISTER "+w"
#else
#define MD5_REGISTER "+v"
#endif
#define MD5_HAS_TERNARY_LOGIC (SIMD_LANES == 16)
#include "flac/md5_rounds.h"

enum {
    AHEAD_BYTES = 4 * FLAC_MD5_BLOCK_BYTES // other cores have written the messages
};

static void load_block(md5_word block[16], const uint8_t *const bytes[], size_t offset)
{
    SIMD_UNROLL
    for (size_t word = 0; word < 16; word += 4) {
        simd_f32 x[4];
        for (int i = 0; i < 4; i++) {
            const void *quads[SIMD_LANES / 4];
            for (int quad = 0; quad < SIMD_LANES / 4; quad++) {
                quads[quad] = bytes[4 * quad + i] + offset + word * sizeof(uint32_t);
            }
            x[i] = simd_load_quads(quads);
        }
        simd_transpose_quads(x);
        memcpy(block + word, x, sizeof x);
    }
}

/// Idle lanes repeat the first lane's work.
static void add(flac_md5 *const hashes[], const uint8_t *const bytes[], int messages, size_t count)
{
    const uint8_t *lanes[SIMD_LANES];
    md5_word state[4], block[16];
    for (int lane = 0; lane < SIMD_LANES; lane++) {
        lanes[lane] = bytes[lane < messages ? lane : 0];
        for (int i = 0; i < 4; i++) {
            state[i][lane] = hashes[lane < messages ? lane : 0]->state[i];
        }
    }
    for (size_t offset = 0; offset < count; offset += FLAC_MD5_BLOCK_BYTES) {
        for (int lane = 0; lane < messages && offset + AHEAD_BYTES < count; lane++) {
            __builtin_prefetch(lanes[lane] + offset + AHEAD_BYTES);
        }
        load_block(block, lanes, offset);
        md5_add_block(state, block);
    }
    for (int lane = 0; lane < messages; lane++) {
        for (int i = 0; i < 4; i++) {
            hashes[lane]->state[i] = state[i][lane];
        }
        hashes[lane]->count += count;
    }
}

const flac_md5_loops SIMD_NAME(flac_md5) = {SIMD_LANES, add};
