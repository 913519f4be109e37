#include "tools/flac/byte_list.h"

#include "tools/report.h"

#include <string.h>

uint8_t *byte_list_extend(byte_list *list, size_t count)
{
    if (list->count + count >= list->room) {
        list->room = 2 * (list->count + count) + 1;
        list->at = resize_or_exit(list->at, list->room, 1);
    }
    list->count += count;
    return memset(list->at + list->count - count, 0, count);
}

void byte_list_append(byte_list *list, const void *bytes, size_t count)
{
    if (count > 0) {
        memcpy(byte_list_extend(list, count), bytes, count);
    }
}
