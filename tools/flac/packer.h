// A chunk that has been searched, as the bytes of its frames.
#ifndef WARPFX_TOOLS_FLAC_PACKER_H
#define WARPFX_TOOLS_FLAC_PACKER_H

#include "flac/bitstream/writer.h"
#include "tools/flac/byte_list.h"

/// Start from zeros. It holds the latest chunk.
typedef struct {
    flac_writer *writer;
    byte_list frames;
    byte_list frame_sizes; ///< Each a size_t
} flac_packer;

/// Leaves the size of each frame in `frame_sizes`, and if it `writes`, their bytes in `frames`.
void packer_pack(flac_packer *packer, const flac_stream *stream, const flac_plan *chunk,
                 bool writes);

/// Whether libFLAC decodes `frames` to the chunk's audio. If not, that is reported for `name`.
bool packer_verify(const flac_packer *packer, const flac_stream *stream, const flac_plan *chunk,
                   const char *name);

void packer_free(flac_packer *packer);

#endif
