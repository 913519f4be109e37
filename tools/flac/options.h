// flac's options and ours, in one table.
#ifndef WARPFX_TOOLS_FLAC_OPTIONS_H
#define WARPFX_TOOLS_FLAC_OPTIONS_H

#include "tools/flac/request.h"

/// Puts each option into the request, and leaves `optind` at the first input. False after a report.
bool flac_options_take(flac_request *request, bool only_measures, int argc, char **argv);

#endif
