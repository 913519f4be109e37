// Band files that an earlier run left in a folder.
#ifndef WARPFX_TOOLS_BANK_STALE_OUTPUTS_H
#define WARPFX_TOOLS_BANK_STALE_OUTPUTS_H

#include <stdbool.h>
#include <stdint.h>

/// Moves every band_NNN.wav and filter_NNN.wav, but for the first `count` of this `kind`, into a
/// new folder within `folder`, and says so. They would pass for bands of the new run, yet the user
/// may have worked on them. On failure it has reported why.
bool stale_outputs_move_aside(const char *folder, const char *kind, uint32_t count);

#endif
