// A triple buffer: one thread hands values to another, and neither ever waits. The reader gets
// the latest, and misses any before it. The caller has the three slots; this deals out their
// indices.
#ifndef WARPFX_COMMON_TRIPLE_BUFFER_H
#define WARPFX_COMMON_TRIPLE_BUFFER_H

#include <stdatomic.h>
#include <stdbool.h>

enum {
    TRIPLE_BUFFER_SLOTS = 3,
    TRIPLE_BUFFER_FRESH = 4 ///< Marks a middle slot that the reader has not seen
};

typedef struct {
    unsigned back; ///< The slot that the writer fills
    atomic_uint middle;
    unsigned front; ///< The slot that the reader reads
} triple_buffer;

static inline void triple_buffer_init(triple_buffer *self)
{
    self->back = 0;
    atomic_init(&self->middle, 1);
    self->front = 2;
}

/// The writer has filled `back`, and gets another.
static inline void triple_buffer_publish(triple_buffer *self)
{
    const unsigned old = atomic_exchange(&self->middle, self->back | TRIPLE_BUFFER_FRESH);
    self->back = old % TRIPLE_BUFFER_FRESH;
}

/// Moves the reader's `front` to the latest value. False if there is no new one.
static inline bool triple_buffer_fetch(triple_buffer *self)
{
    if (atomic_load(&self->middle) < TRIPLE_BUFFER_FRESH) {
        return false;
    }
    self->front = atomic_exchange(&self->middle, self->front) % TRIPLE_BUFFER_FRESH;
    return true;
}

#endif
