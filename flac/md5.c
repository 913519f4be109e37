#include "flac/md5.h"

#include "common/util.h"
#include "flac/md5_rounds.h"

static void add_blocks(flac_md5 *md5, const uint8_t *bytes, size_t blocks)
{
    md5_word state[4] = {md5->state[0], md5->state[1], md5->state[2], md5->state[3]};
    for (size_t i = 0; i < blocks; i++) {
        md5_add_block(state, (const md5_word *)(bytes + i * FLAC_MD5_BLOCK_BYTES));
    }
    for (size_t i = 0; i < COUNT_OF(state); i++) {
        md5->state[i] = state[i];
    }
}

void flac_md5_add(flac_md5 *md5, const uint8_t *bytes, size_t count)
{
    while (count > 0) {
        const size_t held = md5->count % FLAC_MD5_BLOCK_BYTES;
        size_t piece = MIN(count, FLAC_MD5_BLOCK_BYTES - held);
        if (piece == FLAC_MD5_BLOCK_BYTES) {
            piece = count - count % FLAC_MD5_BLOCK_BYTES;
            add_blocks(md5, bytes, piece / FLAC_MD5_BLOCK_BYTES);
        } else {
            memcpy(md5->partial + held, bytes, piece);
            add_blocks(md5, md5->partial, (held + piece) / FLAC_MD5_BLOCK_BYTES);
        }
        md5->count += piece;
        bytes += piece;
        count -= piece;
    }
}

flac_md5_backlog flac_md5_backlog_open(flac_md5 *md5, const uint8_t *bytes, size_t count)
{
    const size_t to_block = MIN(count, -md5->count % FLAC_MD5_BLOCK_BYTES);
    flac_md5_add(md5, bytes, to_block);
    return (flac_md5_backlog){md5, to_block > 0 ? bytes + to_block : bytes, count - to_block};
}

void flac_md5_finish(flac_md5 *md5, uint8_t digest[FLAC_MD5_BYTES])
{
    static const uint8_t padding[FLAC_MD5_BLOCK_BYTES] = {0x80};
    const uint64_t bits = 8 * md5->count;
    flac_md5_add(md5, padding,
                 FLAC_MD5_BLOCK_BYTES - (md5->count + sizeof bits) % FLAC_MD5_BLOCK_BYTES);
    flac_md5_add(md5, (const uint8_t *)&bits, sizeof bits);
    memcpy(digest, md5->state, FLAC_MD5_BYTES);
}
