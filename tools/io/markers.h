// The times that a file's metadata holds: loops, markers, chapters, cue sheets and the tempo.
#ifndef WARPFX_TOOLS_IO_MARKERS_H
#define WARPFX_TOOLS_IO_MARKERS_H

#include "tools/io/container.h"

/// Moves them to where they fall in audio that is `tempo` times as fast. What holds times in a form
/// that we don't know is listed as left out. `type` is that of the chunks, or NULL without any.
void markers_change_tempo(audio_metadata *metadata, const container_type *type, double tempo);

#endif
