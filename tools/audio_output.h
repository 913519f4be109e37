// Writing audio into an output_file, with every write error seen.
// A function that fails has reported why.
#ifndef WARPFX_TOOLS_AUDIO_OUTPUT_H
#define WARPFX_TOOLS_AUDIO_OUTPUT_H

#include "tools/flac_output.h"
#include "tools/io/output_file.h"

#include <sndfile.h>
#include <stdint.h>

typedef struct {
    const char *path;
    output_file *destination;
    SNDFILE *file;        ///< For metadata; write only through the functions below
    flac_output *flac;    ///< Stands in for `file`, which is then NULL, and takes only integers
    bool has_no_speakers; ///< May be set for an extensible WAV file, whose mask is then 0
    bool failed, seekable;
    char *buffer; ///< Bytes that belong at `buffer_at` in the file
    sf_count_t buffer_at, buffered_bytes, written_bytes;
} audio_output;

/// The format's frames are 0 if they are not known. `path` must outlive the output, which must not
/// move. After a failure there is nothing to discard.
bool audio_output_open(audio_output *output, const char *path, SF_INFO format, bool replace);

/// Sets one of libsndfile's kinds of tag, before the first write.
void audio_output_tag(audio_output *output, int kind, const char *text);

/// Write interleaved frames. Floats have a full scale of 1, and integers are aligned to the top
/// bit.
bool audio_output_write_float(audio_output *output, const float *samples, int64_t frames);
bool audio_output_write_int(audio_output *output, const int32_t *samples, int64_t frames);

/// Finishes the file and gives it its name, or removes it if that fails.
bool audio_output_commit(audio_output *output);

/// Removes an unfinished file. Does nothing to a zeroed or committed output.
void audio_output_discard(audio_output *output);

#endif
