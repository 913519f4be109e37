#include "common/util.h"

#include <stdlib.h>
#include <string.h>

static const int64_t SECOND_NS = 1000000000;

void *alloc_zeroed(size_t count, size_t item_bytes)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > PTRDIFF_MAX) {
        return NULL;
    }
    bytes = round_up(MAX(bytes, 1), CACHE_LINE_BYTES);
    void *memory = aligned_alloc(CACHE_LINE_BYTES, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static int64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

int64_t clock_now_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

int64_t clock_thread_ns(void)
{
    return read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

struct timespec clock_timespec(int64_t time_ns)
{
    return (struct timespec){time_ns / SECOND_NS, time_ns % SECOND_NS};
}

void clock_sleep_ns(int64_t duration_ns)
{
    const struct timespec duration = clock_timespec(duration_ns);
    nanosleep(&duration, NULL);
}
