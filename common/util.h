// Small helpers that every layer uses. All but the allocators and the sleep are real-time safe.
#ifndef WARPFX_COMMON_UTIL_H
#define WARPFX_COMMON_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, low, high) MIN(MAX(x, low), high)

enum {
    CACHE_LINE_BYTES = 64
};

static inline size_t round_up(size_t n, size_t multiple)
{
    return (n + multiple - 1) / multiple * multiple;
}

/// Whether one or more bytes are all 0, as those of digital silence are.
static inline bool all_zero(const void *memory, size_t bytes)
{
    const uint8_t *first = memory;
    return *first == 0 && memcmp(first, first + 1, bytes - 1) == 0;
}

/// Bit for bit.
static inline bool same_floats(const float *a, const float *b, size_t count)
{
    return memcmp(a, b, count * sizeof *a) == 0;
}

/// Zeroed memory on a cache line's boundary, already paged in, for free(). NULL if there is none.
void *alloc_zeroed(size_t count, size_t item_bytes);

/// Zeroed memory of which little is used: it takes pages only as they are touched, so it is not for
/// an audio thread. NULL if there is none.
void *alloc_sparse(size_t bytes);
void free_sparse(void *memory, size_t bytes);

/// The monotonic clock.
int64_t clock_now_ns(void);

/// The CPU time of this thread.
int64_t clock_thread_ns(void);

struct timespec clock_timespec(int64_t time_ns);

void clock_sleep_ns(int64_t duration_ns);

/// Puts '?' for control characters and for bytes that are no UTF-8, as a file's name may hold.
void text_make_printable(char *text);

#endif
