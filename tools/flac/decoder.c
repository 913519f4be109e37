// The metadata blocks are read here, so that they can be copied as they are. libFLAC gets only
// STREAMINFO and the frames.
#include "tools/flac/decoder.h"

#include "common/util.h"
#include "flac/pcm.h"
#include "tools/pipe.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MARKER_BYTES = 4,
    ID3_HEADER_BYTES = 10,
    MOST_METADATA_BYTES = 1 << 30
};

static const char CUT_OFF[] = "it is cut off";

/// The size of the ID3v2 tag that starts with `header`, or 0.
static size_t id3_bytes(const uint8_t header[ID3_HEADER_BYTES])
{
    if (memcmp(header, "ID3", 3) != 0) {
        return 0;
    }
    size_t bytes = 0;
    for (int i = 6; i < ID3_HEADER_BYTES; i++) {
        bytes = bytes << 7 | (header[i] & 0x7FU);
    }
    const bool has_footer = (header[5] & 0x10) != 0;
    return bytes + (has_footer ? 2 * ID3_HEADER_BYTES : ID3_HEADER_BYTES);
}

bool decoder_recognises(int descriptor)
{
    uint8_t start[ID3_HEADER_BYTES] = {0};
    const off_t position = lseek(descriptor, 0, SEEK_CUR);
    ssize_t got = position < 0 ? pipe_peek(descriptor, start, MARKER_BYTES)
                               : pread(descriptor, start, sizeof start, position);
    if (position >= 0 && id3_bytes(start) > 0) {
        got = pread(descriptor, start, MARKER_BYTES, position + (off_t)id3_bytes(start));
    }
    return got > 0 && memcmp(start, FLAC__STREAM_SYNC_STRING, (size_t)MIN(got, MARKER_BYTES)) == 0;
}

/// Keeps the first problem, and returns false.
static bool fail(flac_decoder *decoder, const char *problem)
{
    decoder->problem = decoder->problem ? decoder->problem : problem;
    return false;
}

static FLAC__StreamDecoderReadStatus give_bytes(const FLAC__StreamDecoder *library,
                                                FLAC__byte bytes[], size_t *count, void *self)
{
    (void)library;
    flac_decoder *decoder = self;
    if (decoder->bytes_given < sizeof decoder->head) {
        *count = MIN(*count, sizeof decoder->head - decoder->bytes_given);
        memcpy(bytes, decoder->head + decoder->bytes_given, *count);
    } else {
        *count = fread(bytes, 1, *count, decoder->file);
    }
    decoder->bytes_given += *count;
    if (ferror(decoder->file)) {
        fail(decoder, strerror(errno));
        return FLAC__STREAM_DECODER_READ_STATUS_ABORT;
    }
    return *count > 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE
                      : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static FLAC__StreamDecoderTellStatus tell_position(const FLAC__StreamDecoder *library,
                                                   FLAC__uint64 *position, void *self)
{
    (void)library;
    *position = ((const flac_decoder *)self)->bytes_given;
    return FLAC__STREAM_DECODER_TELL_STATUS_OK;
}

static size_t step_bytes(const flac_decoder *decoder)
{
    return decoder->info.channels *
           (size_t)flac_sample_bytes((int32_t)decoder->info.bits_per_sample);
}

static bool fits_depth(const FLAC__FrameHeader *header, const FLAC__int32 *const channels[])
{
    int32_t magnitudes = 0;
    for (size_t channel = 0; channel < header->channels; channel++) {
        for (size_t i = 0; i < header->blocksize; i++) {
            magnitudes |= channels[channel][i] ^ channels[channel][i] >> 31;
        }
    }
    return magnitudes >> (header->bits_per_sample - 1) == 0;
}

/// With a constant `count`, the inner loop goes.
static inline void pack_channels(uint8_t *restrict to, const FLAC__FrameHeader *header,
                                 const FLAC__int32 *const channels[], size_t count)
{
    const size_t bytes = (size_t)flac_sample_bytes((int32_t)header->bits_per_sample);
    const size_t length = header->blocksize;
#pragma GCC unroll 4
    for (size_t i = 0; i < length; i++) {
        for (size_t channel = 0; channel < count; channel++, to += bytes) {
            flac_pcm_put(to, channels[channel][i]);
        }
    }
}

static FLAC__StreamDecoderWriteStatus take_frame(const FLAC__StreamDecoder *library,
                                                 const FLAC__Frame *frame,
                                                 const FLAC__int32 *const channels[], void *self)
{
    (void)library;
    flac_decoder *decoder = self;
    const FLAC__FrameHeader *header = &frame->header;
    if (header->channels != decoder->info.channels ||
        header->bits_per_sample != decoder->info.bits_per_sample ||
        header->sample_rate != decoder->info.sample_rate) {
        fail(decoder, "a frame's format is not the stream's");
    }
    if (decoder->problem) {
        return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    }
    const size_t bytes = header->blocksize * step_bytes(decoder);
    uint8_t *to = byte_list_reserve(&decoder->decoded, bytes + FLAC_PCM_SLACK);
    if (header->channels == 2) {
        pack_channels(to, header, channels, 2);
    } else {
        pack_channels(to, header, channels, header->channels);
    }
    decoder->decoded.count += bytes;
    decoder->length += header->blocksize;
    if (!fits_depth(header, channels)) {
        fail(decoder, "a sample is beyond its bit depth");
    }
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void take_info(const FLAC__StreamDecoder *library, const FLAC__StreamMetadata *block,
                      void *self)
{
    (void)library;
    ((flac_decoder *)self)->info = block->data.stream_info;
}

static void take_error(const FLAC__StreamDecoder *library, FLAC__StreamDecoderErrorStatus status,
                       void *self)
{
    (void)library;
    (void)status;
    flac_decoder *decoder = self;
    const bool is_complete = decoder->length > 0 && decoder->length == decoder->info.total_samples;
    if (!is_complete) { // taggers leave ID3v1 and APE tags after the last frame
        fail(decoder, "a frame is damaged or cut off");
    }
}

static bool start_library(flac_decoder *decoder, bool checks_md5)
{
    decoder->head[MARKER_BYTES] |= LAST_BLOCK;
    decoder->library = FLAC__stream_decoder_new();
    if (!decoder->library || !FLAC__stream_decoder_set_md5_checking(decoder->library, checks_md5) ||
        FLAC__stream_decoder_init_stream(decoder->library, give_bytes, NULL, tell_position, NULL,
                                         NULL, take_frame, take_info, take_error,
                                         decoder) != FLAC__STREAM_DECODER_INIT_STATUS_OK) {
        return fail(decoder, strerror(ENOMEM));
    }
    return (FLAC__stream_decoder_process_until_end_of_metadata(decoder->library) &&
            decoder->info.channels > 0) ||
           fail(decoder, "its STREAMINFO is damaged");
}

static bool read_exactly(flac_decoder *decoder, uint8_t *bytes, size_t count)
{
    return fread(bytes, 1, count, decoder->file) == count ||
           fail(decoder, ferror(decoder->file) ? strerror(errno) : CUT_OFF);
}

static bool read_stream_info(flac_decoder *decoder)
{
    if (!read_exactly(decoder, decoder->head, ID3_HEADER_BYTES)) {
        return false;
    }
    const size_t tag_bytes = id3_bytes(decoder->head);
    if (tag_bytes > 0) {
        fseeko(decoder->file, (off_t)tag_bytes - ID3_HEADER_BYTES, SEEK_CUR);
    }
    const size_t got = tag_bytes > 0 ? 0 : ID3_HEADER_BYTES;
    return read_exactly(decoder, decoder->head + got, sizeof decoder->head - got);
}

static bool read_other_blocks(flac_decoder *decoder, flac_metadata *metadata)
{
    byte_list block = {0};
    for (int flags = decoder->head[MARKER_BYTES]; flags < LAST_BLOCK; flags = block.at[0]) {
        block.count = 0;
        if (!read_exactly(decoder, byte_list_extend(&block, BLOCK_HEADER_BYTES),
                          BLOCK_HEADER_BYTES)) {
            break;
        }
        const size_t bytes = metadata_block_bytes(block.at) - BLOCK_HEADER_BYTES;
        if (!read_exactly(decoder, byte_list_extend(&block, bytes), bytes) ||
            !metadata_adopt_block(metadata, block.at, block.count)) {
            fail(decoder, "its metadata is damaged");
            break;
        }
        if (metadata->other_blocks.count > MOST_METADATA_BYTES) {
            fail(decoder, "it has over 1 GiB of metadata");
            break;
        }
    }
    free(block.at);
    return !decoder->problem;
}

bool decoder_open(flac_decoder *decoder, FILE *file, flac_metadata *metadata, bool checks_md5)
{
    *decoder = (flac_decoder){.file = file};
    return (file || fail(decoder, strerror(errno))) && read_stream_info(decoder) &&
           read_other_blocks(decoder, metadata) && start_library(decoder, checks_md5);
}

bool decoder_open_frames(flac_decoder *decoder, FILE *file,
                         const uint8_t head[FLAC_LEAST_FILE_BYTES])
{
    *decoder = (flac_decoder){.file = file};
    memcpy(decoder->head, head, sizeof decoder->head);
    return (file || fail(decoder, strerror(errno))) && start_library(decoder, false);
}

static void decode_frame(flac_decoder *decoder)
{
    decoder->decoded.count = decoder->decoded_read = 0;
    FLAC__stream_decoder_get_decode_position(decoder->library, &decoder->bytes_decoded);
    if (!FLAC__stream_decoder_process_single(decoder->library)) {
        fail(decoder, CUT_OFF);
    }
    if (FLAC__stream_decoder_get_state(decoder->library) != FLAC__STREAM_DECODER_END_OF_STREAM) {
        return;
    }
    decoder->ended = true;
    if (decoder->info.total_samples != 0 && decoder->length != decoder->info.total_samples) {
        fail(decoder, decoder->length < decoder->info.total_samples
                          ? CUT_OFF
                          : "it is longer than its STREAMINFO says");
    }
    if (decoder->info.total_samples == 0 && decoder->bytes_decoded != decoder->bytes_given) {
        fail(decoder, CUT_OFF); // libFLAC may drop an unfinished frame without a word
    }
    if (!FLAC__stream_decoder_finish(decoder->library)) {
        fail(decoder, DECODER_WRONG_MD5);
    }
}

int64_t decoder_read(flac_decoder *decoder, uint8_t *pcm, int64_t length)
{
    const size_t wanted = (size_t)length * step_bytes(decoder);
    size_t done = 0;
    while (done < wanted && !decoder->problem) {
        const size_t piece = MIN(wanted - done, decoder->decoded.count - decoder->decoded_read);
        if (piece > 0) {
            memcpy(pcm + done, decoder->decoded.at + decoder->decoded_read, piece);
            decoder->decoded_read += piece;
            done += piece;
        } else if (decoder->ended) {
            break;
        } else {
            decode_frame(decoder);
        }
    }
    return decoder->problem ? -1 : (int64_t)(done / step_bytes(decoder));
}

int64_t decoder_read_int(flac_decoder *decoder, int32_t *samples, int64_t length)
{
    const int32_t bits = (int32_t)decoder->info.bits_per_sample;
    uint8_t *packed = (uint8_t *)samples; // widened in place, from the end
    const int64_t count = decoder_read(decoder, packed, length);
    for (int64_t i = count * decoder->info.channels - 1; i >= 0; i--) {
        uint32_t word = 0;
        memcpy(&word, packed + i * flac_sample_bytes(bits), sizeof word);
        samples[i] = (int32_t)(word << (32 - bits));
    }
    return count;
}

void decoder_close(flac_decoder *decoder)
{
    if (decoder->library) {
        FLAC__stream_decoder_delete(decoder->library);
    }
    if (decoder->file) {
        fclose(decoder->file);
    }
    free(decoder->decoded.at);
    *decoder = (flac_decoder){0};
}
