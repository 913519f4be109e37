#include "tools/flac/utf8.h"

#include "tools/report.h"

#include <FLAC/format.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

char *text_as_utf8(const char *text)
{
    char *original = format_or_exit("%s", text);
    size_t left = strlen(text);
    if (FLAC__format_vorbiscomment_entry_value_is_legal((const uint8_t *)text, (uint32_t)left)) {
        return original;
    }
    size_t room = 3 * left;
    char *converted = allocate_or_exit(room + 1, 1);
    iconv_t converter = iconv_open("UTF-8//IGNORE", "WINDOWS-1252");
    iconv(converter, &(char *){original}, &left, &(char *){converted}, &room);
    iconv_close(converter);
    free(original);
    return converted;
}
