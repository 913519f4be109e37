// A container's samples as PCM, for reader.c.
#ifndef WARPFX_TOOLS_IO_PCM_READER_H
#define WARPFX_TOOLS_IO_PCM_READER_H

#include "tools/io/reader.h"

/// Fills the reader's format, once its container's chunks are read.
bool pcm_reader_prepare(audio_reader *reader);

/// As reader_read().
int64_t pcm_reader_read(audio_reader *reader, uint8_t *pcm, int64_t frames);

#endif
