// libFLAC's decoder, for FLAC input and for -V. Unlike libsndfile it reads every depth and pipes,
// and checks the MD5.
#ifndef WARPFX_TOOLS_FLAC_DECODER_H
#define WARPFX_TOOLS_FLAC_DECODER_H

#include "tools/flac/metadata.h"

#include <FLAC/stream_decoder.h>
#include <stdio.h>

#define DECODER_WRONG_MD5 "its audio doesn't match its MD5"

typedef struct {
    FLAC__StreamMetadata_StreamInfo info;
    const char *problem; ///< After a failure: what is wrong with the stream

    FLAC__StreamDecoder *library;
    FILE *file;
    uint8_t head[FLAC_LEAST_FILE_BYTES];
    uint64_t bytes_given, bytes_decoded; ///< Both count from the start of `head`
    byte_list decoded;                   ///< The latest frame's audio
    size_t decoded_read;
    uint64_t length;
    bool ended;
} flac_decoder;

/// Whether a file or pipe holds FLAC, perhaps behind an ID3 tag. Consumes nothing.
bool decoder_recognises(int descriptor);

/// Reads the file's metadata into `metadata`. The decoder owns `file`, must stay where it is, and
/// is to be closed even after a failure.
bool decoder_open(flac_decoder *decoder, FILE *file, flac_metadata *metadata, bool checks_md5);

/// The same for a file of bare frames, with a head from metadata_least_head().
bool decoder_open_frames(flac_decoder *decoder, FILE *file,
                         const uint8_t head[FLAC_LEAST_FILE_BYTES]);

/// Reads up to `length` samples of each channel, packed as in a job. Returns the count, which is
/// short only at the end, or -1.
int64_t decoder_read(flac_decoder *decoder, uint8_t *pcm, int64_t length);

/// The same, with each sample aligned to the top bit.
int64_t decoder_read_int(flac_decoder *decoder, int32_t *samples, int64_t length);

/// Does nothing to a zeroed decoder.
void decoder_close(flac_decoder *decoder);

#endif
