// The user's filters, one to a line: the decimation factor, then the taps.
#ifndef WARPFX_TOOLS_BANK_FILTER_FILE_H
#define WARPFX_TOOLS_BANK_FILTER_FILE_H

#include "tools/bank/band_list.h"

enum {
    FILTER_MAX_FACTOR = 65536,
    FILTER_MAX_TAPS = 65536,
    FILTER_FILE_MAX_TAPS = 1 << 21,
    FILTER_FILE_MAX_MB = 64
};

/// Adds them to the list. On failure it has reported the line and the cause.
bool filter_file_read(band_list *list, const char *path);

#endif
