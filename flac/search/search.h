// The search on the CPU, for each instruction set.
#ifndef WARPFX_FLAC_SEARCH_SEARCH_H
#define WARPFX_FLAC_SEARCH_SEARCH_H

#include "common/simd/simd.h"
#include "flac/md5.h"
#include "flac/search/layout.h"

#include <stddef.h>

typedef struct {
    size_t workspace_bytes;

    /// Does a whole job. The workspace starts on a cache line, and as zeros. Real-time safe.
    void (*run)(void *workspace, const flac_job *job, const uint8_t *pcm, flac_subframe *output);
} flac_search_loops;

SIMD_DECLARE(flac_search_loops, flac_search);

typedef struct {
    /// The same, and takes as much of the backlog as it can on the side.
    void (*run)(void *workspace, const flac_job *job, const uint8_t *pcm, flac_subframe *output,
                flac_md5_backlog *backlog);
} flac_hashing_search_loops;

SIMD_DECLARE(flac_hashing_search_loops, flac_hashing_search);

#endif
