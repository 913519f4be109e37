#include "tests/reference/libflac.h"

#include "tests/support/audio.h"
#include "tests/support/targets.h"

#include <FLAC/stream_decoder.h>
#include <FLAC/stream_encoder.h>

static FLAC__StreamEncoderWriteStatus put_bytes(const FLAC__StreamEncoder *encoder,
                                                const FLAC__byte bytes[], size_t count,
                                                uint32_t samples, uint32_t frame, void *context)
{
    (void)encoder, (void)samples, (void)frame;
    memory_file *file = context;
    if (file->position == file->bytes.count) {
        flac_bytes_append(&file->bytes, NULL, count);
    }
    memcpy(file->bytes.at + file->position, bytes, count);
    file->position += count;
    return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

static FLAC__StreamEncoderSeekStatus seek(const FLAC__StreamEncoder *encoder, uint64_t position,
                                          void *file)
{
    (void)encoder;
    ((memory_file *)file)->position = position;
    return FLAC__STREAM_ENCODER_SEEK_STATUS_OK;
}

static FLAC__StreamEncoderTellStatus tell(const FLAC__StreamEncoder *encoder, uint64_t *position,
                                          void *file)
{
    (void)encoder;
    *position = ((memory_file *)file)->position;
    return FLAC__STREAM_ENCODER_TELL_STATUS_OK;
}

flac_bytes encode_with_libflac(const recipe *how, const int32_t *samples)
{
    memory_file file = {0};
    FLAC__StreamEncoder *encoder = must(FLAC__stream_encoder_new());
    FLAC__stream_encoder_set_streamable_subset(encoder, false);
    FLAC__stream_encoder_set_sample_rate(encoder, (uint32_t)how->format.rate);
    FLAC__stream_encoder_set_channels(encoder, (uint32_t)how->format.channels);
    FLAC__stream_encoder_set_bits_per_sample(encoder, (uint32_t)how->format.bits);
    FLAC__stream_encoder_set_blocksize(encoder, how->block_length);
    FLAC__stream_encoder_set_max_lpc_order(encoder, MIN(how->order, how->block_length));
    FLAC__stream_encoder_set_max_residual_partition_order(encoder, how->partition_order);
    assert_int_equal(FLAC__stream_encoder_init_stream(encoder, put_bytes, seek, tell, NULL, &file),
                     0);
    assert_true(FLAC__stream_encoder_process_interleaved(encoder, samples, (uint32_t)how->length));
    assert_true(FLAC__stream_encoder_finish(encoder));
    FLAC__stream_encoder_delete(encoder);
    return file.bytes;
}

ptrdiff_t memory_file_read(void *context, void *bytes, size_t count)
{
    memory_file *file = context;
    count = MIN(count, file->bytes.count - file->position);
    count = file->most_read > 0 ? MIN(count, file->most_read) : count;
    memcpy(bytes, file->bytes.at + file->position, count);
    file->position += count;
    return (ptrdiff_t)count;
}

typedef struct {
    memory_file file;
    flac_bytes pcm;
} peer_decoding;

static FLAC__StreamDecoderReadStatus give_peer(const FLAC__StreamDecoder *decoder,
                                               FLAC__byte bytes[], size_t *count, void *peer)
{
    (void)decoder;
    *count = (size_t)memory_file_read(&((peer_decoding *)peer)->file, bytes, *count);
    return *count > 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE
                      : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static FLAC__StreamDecoderWriteStatus take_from_peer(const FLAC__StreamDecoder *decoder,
                                                     const FLAC__Frame *frame,
                                                     const FLAC__int32 *const channels[],
                                                     void *peer)
{
    (void)decoder;
    for (size_t i = 0; i < (size_t)frame->header.blocksize * frame->header.channels; i++) {
        flac_bytes_append(&((peer_decoding *)peer)->pcm,
                          &channels[i % frame->header.channels][i / frame->header.channels],
                          (frame->header.bits_per_sample + 7) / 8);
    }
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void ignore_error(const FLAC__StreamDecoder *decoder, FLAC__StreamDecoderErrorStatus status,
                         void *peer)
{
    (void)decoder, (void)status, (void)peer;
}

flac_bytes decode_with_libflac(flac_bytes stream)
{
    peer_decoding peer = {{stream}};
    FLAC__StreamDecoder *decoder = must(FLAC__stream_decoder_new());
    FLAC__stream_decoder_init_stream(decoder, give_peer, NULL, NULL, NULL, NULL, take_from_peer,
                                     NULL, ignore_error, &peer);
    FLAC__stream_decoder_process_until_end_of_stream(decoder);
    FLAC__stream_decoder_delete(decoder);
    return peer.pcm;
}
