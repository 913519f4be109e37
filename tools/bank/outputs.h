// What `warpfx bank` writes into its folder. Each function runs the analysis to its end, and gives
// its files their names only then. On failure it has reported why.
#ifndef WARPFX_TOOLS_BANK_OUTPUTS_H
#define WARPFX_TOOLS_BANK_OUTPUTS_H

#include "tools/bank/analysis.h"

/// A float WAV file for each band at its own rate, and bands.csv, which lists them.
bool write_signals(analysis *source, const char *folder, bool replace);

/// levels.csv, with a row for each interval and a column for each band. The folder "-" stands for
/// standard output.
bool write_levels(analysis *source, const char *folder, bool replace, uint32_t interval_ms);

#endif
