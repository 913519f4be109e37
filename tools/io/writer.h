// The one way out for audio, into an output_file. A function that fails has reported why.
#ifndef WARPFX_TOOLS_IO_WRITER_H
#define WARPFX_TOOLS_IO_WRITER_H

#include "flac/encoder.h"
#include "tools/io/container.h"
#include "tools/io/output_file.h"

/// A type of file. It is FLAC if it has neither a container nor a codec.
typedef struct {
    const char *extension;
    const container_type *container;
    const struct lossy_codec *codec;
} file_type;

/// The type with this extension in any letter case, or NULL.
const file_type *file_type_named(const char *extension);

/// The type that a path's extension names, or NULL.
const file_type *file_type_of_path(const char *path);

#define FILE_TYPE_LIST "wav, flac, aif, aiff, aifc, caf, rf64, w64, au, raw, ogg, opus and mp3"

bool file_type_is_flac(const file_type *type);

typedef struct {
    const file_type *type;
    audio_format format;            ///< `frames` is what to expect, and `kbps` the least to spend
    const audio_metadata *metadata; ///< NULL for none. It must outlive the writer.
    bool replaces;                  ///< -f
    int kbps;                       ///< --bitrate, or 0
    int flac_level;
    bool is_extensible;         ///< WAV gets that header even where the plain one would do
    sample_storage raw_storage; ///< For the type "raw"
} writer_spec;

/// Makes the spec's samples what its type holds that loses least: whole bytes, and for floats at
/// least 24 bits.
void writer_fit_samples(writer_spec *spec);

typedef struct audio_writer audio_writer;

/// `path` is "-" for standard output, and must outlive the writer. NULL on failure.
audio_writer *writer_open(const char *path, const writer_spec *spec);

output_file *writer_file(const audio_writer *writer);

/// Takes PCM in the spec's format.
bool writer_write(audio_writer *writer, const void *pcm, int64_t frames);

/// Puts bytes before or after the samples of the type "raw".
void writer_add_bytes(audio_writer *writer, const void *bytes, size_t count);

/// Finishes the file and gives it its name, or removes it if that fails. Then names, in one line,
/// the metadata that it lacks. Frees the writer either way.
bool writer_commit(audio_writer *writer);

/// Removes the unfinished file and frees the writer, which may be NULL.
void writer_discard(audio_writer *writer);

/// For a caller that runs the FLAC encoder itself.
flac_sink writer_flac_sink(output_file *file);

#endif
