// Plain loops, which the compiler vectorises where it knows the number of channels.
#include "tools/render/block.h"

#include "common/simd/vector.h"

#include <math.h>

static inline void interleave_rows(float *restrict to, const signal_block *from, size_t channels)
{
    for (size_t i = 0; i < from->frames; i++) {
        for (size_t c = 0; c < channels; c++) {
            to[i * channels + c] = block_row(from, c)[i];
        }
    }
}

static void interleave(float *to, const signal_block *from)
{
    if (from->channels == 1) {
        interleave_rows(to, from, 1);
    } else if (from->channels == 2) {
        interleave_rows(to, from, 2);
    } else {
        interleave_rows(to, from, from->channels);
    }
}

static inline void deinterleave_rows(signal_block to, const float *restrict from, size_t channels)
{
    for (size_t i = 0; i < to.frames; i++) {
        for (size_t c = 0; c < channels; c++) {
            block_row(&to, c)[i] = from[i * channels + c];
        }
    }
}

static void deinterleave(const signal_block *to, const float *from)
{
    if (to->channels == 1) {
        deinterleave_rows(*to, from, 1);
    } else if (to->channels == 2) {
        deinterleave_rows(*to, from, 2);
    } else {
        deinterleave_rows(*to, from, to->channels);
    }
}

static uint32_t count_over(const float *samples, size_t count, float level)
{
    uint32_t overs = 0;
    for (size_t i = 0; i < count; i++) {
        overs += fabsf(samples[i]) > level;
    }
    return overs;
}

const block_loops SIMD_NAME(block) = {interleave, deinterleave, count_over};
