// The tags that taggers append to a file of any type: APE, ID3v1 and Lyrics3.
#ifndef WARPFX_TOOLS_IO_TRAILER_H
#define WARPFX_TOOLS_IO_TRAILER_H

#include "tools/io/input_file.h"
#include "tools/io/metadata.h"

#define TRAILER_UNREAD "the tags after the audio" ///< As in a pipe, where they come too late

enum {
    APE_FOOTER_BYTES = 32 ///< As many as its header has
};

/// Fills the metadata's gaps from those after `start`, and returns where they begin. A pipe has
/// none.
int64_t trailer_read(input_file *file, int64_t start, audio_metadata *metadata);

/// Whether one of them starts here.
bool trailer_starts(input_file *file, int64_t offset);

/// The size of the APE tag that these bytes start or end, or 0 if they do neither.
int64_t trailer_ape_bytes(const uint8_t footer[APE_FOOTER_BYTES]);

#endif
