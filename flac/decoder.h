// The decoder: all of RFC 9639 but streams whose format changes, with every CRC, the length and the
// MD5 checked. It reads forwards only, so a pipe is as good as a file.
#ifndef WARPFX_FLAC_DECODER_H
#define WARPFX_FLAC_DECODER_H

#include "flac/format.h"
#include "flac/metadata.h"

typedef struct flac_decoder flac_decoder;

typedef struct {
    /// As read(): returns from 1 to `count` bytes, 0 at the end, or -1.
    ptrdiff_t (*read)(void *context, void *bytes, size_t count);
    void *context;
    bool skips_md5; ///< For a caller that hashes the audio anyway
} flac_decoder_spec;

typedef struct {
    flac_format format;
    int64_t length; ///< 0 if the stream doesn't say
    bool has_md5;
    uint8_t md5[FLAC_MD5_BYTES];
    int64_t padding_bytes;  ///< Of the padding blocks' bodies; -1 without any
    int64_t leading_bytes;  ///< Before the marker: ID3v2 tags
    int64_t trailing_bytes; ///< After the last frame: ID3v1 or APE tags. Known at the end.
} flac_stream_info;

/// Reads up to the first frame, and adds the tags and blocks to `metadata` unless that is NULL.
/// `*decoder` is NULL after a failure.
flac_status flac_decoder_new(flac_decoder **decoder, const flac_decoder_spec *spec,
                             flac_metadata *metadata);

/// Also takes NULL.
void flac_decoder_free(flac_decoder *decoder);

const flac_stream_info *flac_decoder_info(const flac_decoder *decoder);

/// Reads up to `*length` samples of each channel as PCM, and leaves their count there. It is short
/// only at the end, which is when the length and the MD5 are checked. A failure is final.
flac_status flac_decoder_read(flac_decoder *decoder, uint8_t *pcm, int64_t *length);

// In place of flac_decoder_read(), any number of threads may decode one stream together.

/// A thread's memory, which serves any decoder.
typedef struct flac_decoder_worker flac_decoder_worker;

/// NULL if memory is short.
flac_decoder_worker *flac_decoder_worker_new(void);
void flac_decoder_worker_free(flac_decoder_worker *worker);

/// Gets the audio in order, from one thread at a time, and may change it. False ends the decoding.
typedef bool flac_pcm_taker(void *context, uint8_t *pcm, int64_t position, int64_t length);

/// Decodes the next segment of the stream for `take`. False once none is left, or after a failure.
bool flac_decoder_work(flac_decoder *decoder, flac_decoder_worker *worker, flac_pcm_taker *take,
                       void *context);

/// The outcome, once every thread's last flac_decoder_work() has returned.
flac_status flac_decoder_status(const flac_decoder *decoder);

#endif
