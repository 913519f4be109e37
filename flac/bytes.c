#include "flac/bytes.h"

#include "common/util.h"

#include <stdlib.h>

uint8_t *flac_bytes_reserve(flac_bytes *list, size_t count)
{
    if (list->count + count >= list->room) {
        const size_t room = MAX(list->count + count + 1, 2 * list->room);
        uint8_t *grown = realloc(list->at, room);
        if (!grown) {
            list->failed = true;
            return NULL;
        }
        list->at = grown;
        list->room = room;
    }
    return list->at + list->count;
}

void flac_bytes_append(flac_bytes *list, const void *bytes, size_t count)
{
    uint8_t *to = flac_bytes_reserve(list, count);
    if (to) {
        bytes ? memcpy(to, bytes, count) : memset(to, 0, count);
        list->count += count;
    }
}

void flac_bytes_append_number(flac_bytes *list, uint64_t number, size_t bytes)
{
    const uint64_t swapped = __builtin_bswap64(number);
    flac_bytes_append(list, (const uint8_t *)&swapped + sizeof swapped - bytes, bytes);
}

void flac_bytes_drop(flac_bytes *list, size_t count)
{
    if (count > 0) {
        list->count -= count;
        memmove(list->at, list->at + count, list->count);
    }
}
