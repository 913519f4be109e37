// A FLAC file as it is written: its head, then the chunks in order, then the head again.
// A function that fails has reported why. Hashing and writing may each have a thread.
#ifndef WARPFX_TOOLS_FLAC_TARGET_H
#define WARPFX_TOOLS_FLAC_TARGET_H

#include "tools/flac/metadata.h"
#include "tools/flac/packer.h"
#include "tools/io/output_file.h"

#include <openssl/md5.h>

/// Start from zeros, and fill in the stream, the output, and the metadata's tags, pictures and
/// length.
typedef struct {
    flac_metadata metadata;
    flac_stream stream;
    output_file *output; ///< NULL if only the size is wanted. It stays the caller's.
    off_t head_offset;   ///< Where to complete the metadata; -1 in a pipe
    MD5_CTX md5;
} flac_target;

/// Writes the head.
bool target_start(flac_target *target);

void target_hash(flac_target *target, const flac_plan *chunk);

/// Puts the MD5 of all the chunks into the metadata.
void target_end_hash(flac_target *target);

bool target_write(flac_target *target, const flac_plan *chunk, const flac_packer *packer);

/// Writes the head again where it can, now that the length, the MD5 and the seek points are known.
bool target_complete(flac_target *target, int64_t length);

#endif
