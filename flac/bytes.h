// Growing bytes, and the numbers in them.
#ifndef WARPFX_FLAC_BYTES_H
#define WARPFX_FLAC_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Start from zeros, and free() the bytes.
typedef struct {
    uint8_t *at;
    size_t count, room;
    bool failed; ///< Memory was short once, so that a run of appends needs one check
} flac_bytes;

/// Makes room for `count` more bytes, which aren't counted yet. Returns their place, or NULL.
uint8_t *flac_bytes_reserve(flac_bytes *list, size_t count);

/// Appends zeros if `bytes` is NULL.
void flac_bytes_append(flac_bytes *list, const void *bytes, size_t count);

/// Appends a big-endian number of up to 8 bytes.
void flac_bytes_append_number(flac_bytes *list, uint64_t number, size_t bytes);

/// Removes the first `count`.
void flac_bytes_drop(flac_bytes *list, size_t count);

static inline uint64_t flac_big_endian(const void *from, size_t bytes)
{
    uint64_t number = 0;
    for (size_t i = 0; i < bytes; i++) {
        number = number << 8 | ((const uint8_t *)from)[i];
    }
    return number;
}

#endif
