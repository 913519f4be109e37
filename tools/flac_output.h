// FLAC from our own encoder, for audio_output. A function that fails has reported why.
#ifndef WARPFX_TOOLS_FLAC_OUTPUT_H
#define WARPFX_TOOLS_FLAC_OUTPUT_H

#include "flac/encoder.h"
#include "tools/io/output_file.h"

#include <sndfile.h>

typedef struct flac_output flac_output;

/// The format's frames are 0 if they are not known. `destination` stays the caller's.
flac_output *flac_output_new(output_file *destination, const SF_INFO *format);

/// Takes tags and pictures until the first write.
flac_metadata *flac_output_metadata(flac_output *output);

/// As audio_output_write_int().
bool flac_output_write(flac_output *output, const int32_t *samples, int64_t frames);

/// Writes the rest, and completes the head.
bool flac_output_finish(flac_output *output);

/// `output` may be NULL.
void flac_output_free(flac_output *output);

typedef struct {
    output_file *file;
    off_t head_offset;
} flac_destination;

flac_sink flac_sink_for(flac_destination *destination);

#endif
