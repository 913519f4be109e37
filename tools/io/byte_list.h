// Bytes that grow, and the numbers in a file's bytes.
#ifndef WARPFX_TOOLS_IO_BYTE_LIST_H
#define WARPFX_TOOLS_IO_BYTE_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Start from zeros, and free() `at`.
typedef struct {
    uint8_t *at;
    size_t count, room;
} byte_list;

/// Makes room for `count` more bytes, and returns their place. They aren't counted yet.
uint8_t *byte_list_reserve(byte_list *list, size_t count);

/// Appends zeros if `bytes` is NULL.
void byte_list_append(byte_list *list, const void *bytes, size_t count);

/// Appends a text without its terminator. One follows it all the same.
void byte_list_text(byte_list *list, const char *text);

/// Appends the low `count` bytes of a number.
void byte_list_number(byte_list *list, uint64_t number, int count, bool big_endian);

/// The number in up to 8 bytes.
uint64_t number_at(const uint8_t *bytes, int count, bool big_endian);

#endif
