#include "tools/io/byte_list.h"

#include "tools/report.h"

#include <string.h>

uint8_t *byte_list_reserve(byte_list *list, size_t count)
{
    if (list->count + count >= list->room) {
        list->room = (list->count + count) * 3 / 2 + 1;
        list->at = resize_or_exit(list->at, list->room, 1);
    }
    return list->at + list->count;
}

void byte_list_append(byte_list *list, const void *bytes, size_t count)
{
    uint8_t *to = byte_list_reserve(list, count);
    if (bytes) {
        memcpy(to, bytes, count);
    } else {
        memset(to, 0, count);
    }
    list->count += count;
}

void byte_list_text(byte_list *list, const char *text)
{
    byte_list_append(list, text, strlen(text) + 1);
    list->count--;
}

void byte_list_number(byte_list *list, uint64_t number, int count, bool big_endian)
{
    for (int i = 0; i < count; i++) {
        byte_list_append(list,
                         &(uint8_t){(uint8_t)(number >> 8 * (big_endian ? count - 1 - i : i))}, 1);
    }
}

uint64_t number_at(const uint8_t *bytes, int count, bool big_endian)
{
    uint64_t number = 0;
    for (int i = 0; i < count; i++) {
        number = number << 8 | bytes[big_endian ? i : count - 1 - i];
    }
    return number;
}
