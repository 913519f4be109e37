// The exact search for Rice partitions, on the true residual: every parameter of every partition is
// counted once at the finest order, and the counts are added up for the coarser ones. For *_simd.c
// files.
#ifndef WARPFX_FLAC_BITSTREAM_RICE_SEARCH_H
#define WARPFX_FLAC_BITSTREAM_RICE_SEARCH_H

#include "flac/bitstream/writer.h"

enum {
    COUNTED_QUOTIENT = 1 << 12 // a larger one counts as this, which no fitting parameter leaves
};

/// `parameters` is a constant, so the inner loop becomes vectors.
SIMD_INLINE void count_quotients(uint32_t *restrict to, const uint32_t *restrict codes,
                                 int32_t count, uint32_t parameters)
{
    uint32_t sums[32] = {0};
    for (int32_t i = 0; i < count; i++) {
#pragma GCC unroll 1
        for (uint32_t k = 0; k < parameters; k++) {
            sums[k] += MIN(codes[i] >> k, (uint32_t)COUNTED_QUOTIENT);
        }
    }
    memcpy(to, sums, parameters * sizeof *sums);
}

/// A partition's least bits, above its parameter in the low five. Without conditions, the loop
/// becomes vectors.
SIMD_INLINE uint32_t cheapest_parameter(const uint32_t *quotients, uint32_t count,
                                        uint32_t parameters)
{
    uint32_t least = UINT32_MAX;
#pragma GCC unroll 1
    for (uint32_t k = 0; k < parameters; k++) {
        const uint32_t bits = quotients[k] + count * (k + 1) + (k + 17) / 32; // from 15 on, a fifth
        const uint32_t if_escape = 0 - (k + 1) / parameters;
        least = MIN(least, bits << 5 | k | if_escape);
    }
    return least;
}

SIMD_INLINE void search_partitions_with(flac_writer *space, const flac_level *level,
                                        flac_subframe *subframe, uint8_t *rice, uint32_t parameters)
{
    const int32_t length = subframe->length, warm_up = subframe->order;
    int32_t finest = MIN(level->most_exact_order, __builtin_ctz((uint32_t)length));
    while (finest > 0 && length >> finest <= warm_up) {
        finest--;
    }
    for (int32_t i = 0; i < 1 << finest; i++) {
        const int32_t start = i == 0 ? warm_up : i * (length >> finest);
        count_quotients(space->quotients[i], space->zigzag + start,
                        (i + 1) * (length >> finest) - start, parameters);
    }
    uint32_t least_bits = UINT32_MAX;
    for (int32_t order = finest; order >= MIN(level->least_exact_order, finest); order--) {
        flac_rice_parameters chosen;
        uint32_t bits = 0;
        for (int32_t i = 0; i < 1 << order; i++) {
            for (uint32_t k = 0; k < parameters && order < finest; k++) {
                space->quotients[i][k] =
                    space->quotients[2 * i][k] + space->quotients[2 * i + 1][k];
            }
            const uint32_t cheapest = cheapest_parameter(
                space->quotients[i], (uint32_t)((length >> order) - (i == 0 ? warm_up : 0)),
                parameters);
            chosen[i] = cheapest % 32;
            bits += 4 + cheapest / 32;
        }
        if (bits <= least_bits) {
            least_bits = bits;
            subframe->partition_order = (uint8_t)order;
            memcpy(rice, chosen, (size_t)1 << order);
        }
    }
}

/// Sets the subframe's partition order, and its parameters in `rice`.
static inline void flac_search_partitions(flac_writer *space, const flac_stream *stream,
                                          flac_subframe *subframe, uint8_t *rice)
{
    if (flac_largest_rice(stream->format.bits) == FLAC_MAX_SHORT_RICE) {
        search_partitions_with(space, &stream->level, subframe, rice, FLAC_MAX_SHORT_RICE + 2);
    } else {
        search_partitions_with(space, &stream->level, subframe, rice, FLAC_MAX_LONG_RICE + 2);
    }
}

#endif
