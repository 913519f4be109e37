// The latest samples of a stream, by their position in it. Positions wrap at 2^32, or at any
// smaller power of two that the ring's length divides. All of it is real-time safe.
#ifndef WARPFX_COMMON_DSP_RING_H
#define WARPFX_COMMON_DSP_RING_H

#include "common/util.h"

#include <string.h>

typedef struct {
    float *samples;
    uint32_t length; ///< A power of two
} ring;

/// The shortest length that holds `count` samples.
static inline uint32_t ring_length_for(uint32_t count)
{
    uint32_t length = 1;
    while (length < count) {
        length *= 2;
    }
    return length;
}

/// Where a position lies in memory.
static inline float *ring_at(const ring *self, uint32_t position)
{
    return self->samples + (position & (self->length - 1));
}

/// How many of `count` samples from a position on lie side by side in memory.
static inline uint32_t ring_run(const ring *self, uint32_t position, uint32_t count)
{
    return MIN(count, self->length - (position & (self->length - 1)));
}

static inline void ring_write(const ring *self, uint32_t position, const float *from,
                              uint32_t count)
{
    const uint32_t first = ring_run(self, position, count);
    memcpy(ring_at(self, position), from, first * sizeof(float));
    if (first < count) {
        memcpy(self->samples, from + first, (count - first) * sizeof(float));
    }
}

static inline void ring_read(const ring *self, uint32_t position, float *to, uint32_t count)
{
    const uint32_t first = ring_run(self, position, count);
    memcpy(to, ring_at(self, position), first * sizeof(float));
    if (first < count) {
        memcpy(to + first, self->samples, (count - first) * sizeof(float));
    }
}

#endif
