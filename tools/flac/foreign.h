// Foreign metadata: all bytes of a WAV, RF64, W64 or AIFF file but its samples, in application
// blocks as flac stores them. Each block holds the file's head or one chunk, and that of the audio
// only its header. A function that fails has reported why.
#ifndef WARPFX_TOOLS_FLAC_FOREIGN_H
#define WARPFX_TOOLS_FLAC_FOREIGN_H

#include "tools/io/reader.h"

/// Why a file's bytes can't be given back from its samples and such blocks, or NULL.
const char *foreign_obstacle(const audio_reader *reader);

/// Adds the blocks to the reader's metadata.
bool foreign_store(audio_reader *reader);

bool foreign_is_block(const flac_item *block);

/// The file that some blocks describe. Start from zeros, and free both lists.
typedef struct {
    const char *extension; ///< NULL if there are no such blocks
    sample_storage storage;
    byte_list head, tail; ///< What precedes and follows the samples
} foreign_file;

/// For a reader of FLAC.
bool foreign_restore(foreign_file *file, audio_reader *reader);

#endif
