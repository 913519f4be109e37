// Compressed audio, and a video's sound, through FFmpeg. For reader.c.
#ifndef WARPFX_TOOLS_IO_FFMPEG_READER_H
#define WARPFX_TOOLS_IO_FFMPEG_READER_H

#include "tools/io/reader.h"

/// Opens what starts at this offset of the reader's file, and fills its format. If the caller has
/// read the file's chunks, they have settled its tags and whether it is whole.
bool ffmpeg_reader_open(audio_reader *reader, int64_t start, bool has_chunks);

/// As reader_read().
int64_t ffmpeg_reader_read(audio_reader *reader, uint8_t *pcm, int64_t frames);

/// Also takes NULL.
void ffmpeg_reader_free(struct ffmpeg_reader *self);

#endif
