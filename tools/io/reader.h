// The one way in for audio. The content decides who decodes it, not the name:
//
//   WAV, RF64, W64, AIFF, CAF, AU   container.h finds the samples, and pcm_reader.c converts them
//   FLAC                            our own decoder
//   all else                        ffmpeg_reader.c
//
// A cut-off or damaged file is an error, never a short read. A function that fails has reported
// why. A reader belongs to one thread at a time.
#ifndef WARPFX_TOOLS_IO_READER_H
#define WARPFX_TOOLS_IO_READER_H

#include "flac/decoder.h"
#include "tools/io/container.h"
#include "tools/io/samples.h"

/// Zeros are the defaults.
typedef struct {
    bool ignores_sizes;    ///< --ignore-chunk-sizes: takes a cut-off or unfinished file as it is
    bool wants_flac;       ///< Anything but FLAC or Ogg is refused
    bool skips_md5;        ///< The caller checks that of a FLAC file itself
    bool skips_outer_tags; ///< Those before and after a FLAC stream, which the caller copies
    const audio_format *raw_format; ///< If given, the file is bare samples, in `raw_storage`
    sample_storage raw_storage;
} reader_options;

typedef struct {
    const char *path;
    audio_format format;
    audio_metadata metadata;
    input_file file;

    // One of these is there, or the last two for a FLAC file that is taken as it is.
    audio_container *container;
    flac_decoder *flac;
    struct ffmpeg_reader *ffmpeg;

    reader_options options;
    const sample_loops *loops;
    bool has_ended;
    byte_list scratch;
} audio_reader;

/// `path` is "-" for standard input, and must outlive the reader. No output will replace the file.
/// NULL on failure.
audio_reader *reader_open(const char *path, reader_options options);

/// Reads up to `frames` of PCM. Returns the count, which is short only at the end, or -1.
int64_t reader_read(audio_reader *reader, void *pcm, int64_t frames);

/// The same, as 32-bit floats.
int64_t reader_read_floats(audio_reader *reader, float *samples, int64_t frames);

/// For a caller that runs the FLAC decoder itself: reports its failure, and returns false.
bool reader_report_flac(const audio_reader *reader, flac_status status);

/// Also takes NULL.
void reader_close(audio_reader *reader);

#endif
