#include "common/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *alloc_sparse(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) {
        return NULL;
    }
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    return pages;
}

void free_sparse(void *memory, size_t bytes)
{
    if (memory) {
        munmap(memory, bytes);
    }
}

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

/// The length of the UTF-8 character at `text`, or 0 if it is malformed or a control character.
static size_t character_bytes(const unsigned char *text)
{
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (text[0] < 0xc0 || text[0] > 0xf4) {
        return text[0] >= ' ' && text[0] < 0x7f;
    }
    const size_t bytes = 2U + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & 0x7fU >> bytes;
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool is_reserved = (code >= 0xd800 && code < 0xe000) ||
                             (code >= 0xfdd0 && code < 0xfdf0) || (~code & 0xfffe) == 0;
    return code >= lowest[bytes] && code <= 0x10ffff && !is_reserved ? bytes : 0;
}

void text_make_printable(char *text)
{
    while (*text) {
        const size_t bytes = character_bytes((const unsigned char *)text);
        if (bytes == 0) {
            *text = '?';
        }
        text += MAX(bytes, 1);
    }
}
