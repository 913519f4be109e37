// The tags that FFmpeg drops without a word. It keeps one value for each name, and of MP4's items
// only those that it knows.
#ifndef WARPFX_TOOLS_IO_NATIVE_TAGS_H
#define WARPFX_TOOLS_IO_NATIVE_TAGS_H

#include "tools/io/input_file.h"
#include "tools/io/metadata.h"

/// Adds those of the MP4, Matroska, ASF or DSF file at `start`, and perhaps some that FFmpeg gives
/// too. Not for a pipe.
void native_tags_read(input_file *file, int64_t start, audio_metadata *metadata);

#endif
