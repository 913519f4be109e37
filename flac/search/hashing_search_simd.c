// The search once more, with MD5 in turns. Every pass takes its samples through flac_row(), so the
// hash gets its turn there. The mere test for a backlog would slow the plain search by a tenth.
#include "flac/md5_backlog.h"
#include "flac/search/work.h"

enum {
    ROWS_A_TURN = 8 // which last about as long as the turn
};

SIMD_INLINE lane_values load_row(const flac_signal *signal, flac_group group, int32_t lane,
                                 int32_t row)
{
    return flac_row(signal, group, lane, row);
}

SIMD_INLINE void hash_at_row(const flac_signal *signal, int32_t row);

#undef flac_row
#define flac_row(signal, group, lane, row)                                                         \
    (hash_at_row(signal, row), load_row(signal, group, lane, row))

#include "flac/search/schedule.h"

SIMD_INLINE void hash_at_row(const flac_signal *signal, int32_t row)
{
    const workspace *space =
        (const void *)((const char *)signal - offsetof(workspace, work.signal));
    if (row % ROWS_A_TURN == 0) {
        md5_take_turn(space->backlog);
    }
}

static void run_while_hashing(void *memory, const flac_job *job, const uint8_t *pcm,
                              flac_subframe *output, flac_md5_backlog *backlog)
{
    ((workspace *)memory)->backlog = backlog;
    run(memory, job, pcm, output);
}

const flac_hashing_search_loops SIMD_NAME(flac_hashing_search) = {run_while_hashing};
