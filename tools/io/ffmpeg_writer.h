// Ogg Vorbis, Opus and MP3 through FFmpeg, for writer.c. A function that fails has reported why.
#ifndef WARPFX_TOOLS_IO_FFMPEG_WRITER_H
#define WARPFX_TOOLS_IO_FFMPEG_WRITER_H

#include "tools/io/writer.h"

typedef struct lossy_codec {
    const char *encoder;
    int most_channels;
    int kbps, most_kbps; ///< For each channel: what is transparent, and the codec's limit
    bool is_ogg;         ///< Otherwise it starts with an ID3 tag
} lossy_codec;

extern const lossy_codec vorbis_codec, opus_codec, mp3_codec;

typedef struct ffmpeg_writer ffmpeg_writer;

/// Writes the head. `*writer` is for ffmpeg_writer_free() even after a failure.
bool ffmpeg_writer_open(ffmpeg_writer **writer, output_file *file, const writer_spec *spec);

bool ffmpeg_writer_write(ffmpeg_writer *self, const float *samples, int64_t frames);
bool ffmpeg_writer_finish(ffmpeg_writer *self);

/// Also takes NULL.
void ffmpeg_writer_free(ffmpeg_writer *self);

/// What of the metadata the file holds, as HOLDS_ flags.
unsigned ffmpeg_writer_holds(const writer_spec *spec);

#endif
