#ifndef WARPFX_TOOLS_FLAC_HELP_H
#define WARPFX_TOOLS_FLAC_HELP_H

#include <stdbool.h>

/// That of `warpfx size` if it `only_measures`, and otherwise that of `warpfx flac`.
void flac_print_help(bool only_measures);

#endif
