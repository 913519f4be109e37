// MD5 is one chain of dependent steps, which leaves most of a core idle. Taken in turns with other
// work, it costs little more than the longer of the two (function stitching; Gopal and others,
// 2010). For *_simd.c files.
#ifndef WARPFX_FLAC_MD5_BACKLOG_H
#define WARPFX_FLAC_MD5_BACKLOG_H

#include "flac/md5.h"
#include "flac/md5_rounds.h"

SIMD_INLINE void md5_take_round(flac_md5_backlog *backlog, int round)
{
    const uint32_t *from = round == 0 ? backlog->md5->state : backlog->words;
    md5_word words[4] = {from[0], from[1], from[2], from[3]};
    md5_take_steps(words, (const md5_word *)backlog->at, 16 * round, 16);
    uint32_t *to = round == 3 ? backlog->md5->state : backlog->words;
    SIMD_UNROLL
    for (int i = 0; i < 4; i++) {
        words[i] += round == 3 ? to[i] : 0;
        MD5_SETTLE(words[i]); // a detour through a vector would lengthen the chain
        *(volatile uint32_t *)&to[i] = words[i];
    }
    backlog->round = (round + 1) % 4;
    if (round == 3) {
        backlog->md5->count += FLAC_MD5_BLOCK_BYTES;
        backlog->at += FLAC_MD5_BLOCK_BYTES;
        backlog->count -= FLAC_MD5_BLOCK_BYTES;
    }
}

/// Takes a quarter of a block, if one is left. That lasts some 70 cycles, and is as much as a
/// processor holds in waiting. Defined here, it leaves the caller's vectors in their registers.
__attribute__((noinline, unused)) static void md5_take_next_round(flac_md5_backlog *backlog)
{
    backlog->round == 0   ? md5_take_round(backlog, 0)
    : backlog->round == 1 ? md5_take_round(backlog, 1)
    : backlog->round == 2 ? md5_take_round(backlog, 2)
                          : md5_take_round(backlog, 3);
}

SIMD_INLINE void md5_take_turn(flac_md5_backlog *backlog)
{
    if (backlog->count >= FLAC_MD5_BLOCK_BYTES) {
        md5_take_next_round(backlog);
    }
}

#endif
