// A sample's bits belong at the top of its bytes. But ALSA keeps 24 bits at the bottom of four, and
// arecord writes them so under the same header. Then only the samples tell which end is padding.
#include "tools/io/pcm_reader.h"

#include "common/util.h"

enum {
    LONGEST_PIPE_SURVEY_BYTES = 1 << 24
};

typedef struct {
    bool has_sound;
    bool uses_bottom; ///< So the samples are not at the top
    bool uses_top;    ///< With more than a sign, so they are not at the bottom
} padding_survey;

static int padding_bits(const audio_container *container)
{
    return 8 * container->storage.bytes - container->format.bits;
}

/// Turns stored integers into signed words, and notes what their two ends hold.
static void unpack_stored(const audio_reader *reader, int32_t *words, uint8_t *stored, size_t count,
                          padding_survey *survey)
{
    const audio_container *container = reader->container;
    const int padding = padding_bits(container);
    if (container->storage.is_big_endian) {
        reader->loops->swap_bytes(stored, count, container->storage.bytes);
    }
    reader->loops->unpack(words, stored, count, 8 * container->storage.bytes);
    for (size_t i = 0; container->storage.is_unsigned && i < count; i++) {
        words[i] ^= INT32_MIN;
    }
    uint32_t top = 0;
    for (size_t i = 0; padding > 0 && i < count; i++) {
        top |= words[i] < 0 ? (uint32_t)~words[i] << 1 : (uint32_t)words[i];
    }
    const uint32_t used = words_used_bits(words, count);
    survey->has_sound |= used != 0;
    survey->uses_bottom |= padding > 0 && used << container->format.bits != 0;
    survey->uses_top |= padding > 0 && top >> (32 - padding) != 0;
}

static padding_survey survey_padding(audio_reader *reader)
{
    const audio_container *container = reader->container;
    const int64_t width = container->storage.bytes;
    const int64_t end =
        MIN(container->audio_end, reader->file.is_pipe ? LONGEST_PIPE_SURVEY_BYTES : INT64_MAX);
    padding_survey survey = {0};
    for (int64_t at = container->audio_offset; at < end; at += PIECE_SAMPLES * width) {
        uint8_t stored[PIECE_SAMPLES * sizeof(int32_t)];
        int32_t words[PIECE_SAMPLES];
        const size_t count = input_file_peek(&reader->file, at, stored,
                                             (size_t)MIN(end - at, PIECE_SAMPLES * width));
        unpack_stored(reader, words, stored, count / (size_t)width, &survey);
        if (count == 0 || survey.uses_bottom || survey.uses_top ||
            (survey.has_sound && !container->may_be_low_aligned)) {
            break;
        }
    }
    return survey;
}

static bool find_alignment(audio_reader *reader)
{
    audio_container *container = reader->container;
    const padding_survey survey = survey_padding(reader);
    const bool fills_all = survey.uses_bottom && (survey.uses_top || padding_bits(container) < 8);
    if (fills_all && container->may_be_narrow) {
        container->storage.bytes = audio_sample_bytes(&container->format);
        container->storage.is_unsigned = container->storage.bytes == 1;
    } else if (fills_all && !container->may_be_low_aligned) {
        container->format.bits = 8 * container->storage.bytes;
    } else if (container->may_be_low_aligned && survey.has_sound &&
               survey.uses_bottom == survey.uses_top) {
        return input_file_fail(&reader->file,
                               "it has %d bits in %d bytes, and neither its header nor its samples "
                               "tell at which end; arecord's format S24_3LE has no such padding",
                               container->format.bits, container->storage.bytes);
    } else {
        container->storage.is_low_aligned =
            survey.uses_bottom || (container->may_be_low_aligned && !survey.uses_top);
    }
    return true;
}

bool pcm_reader_prepare(audio_reader *reader)
{
    audio_container *container = reader->container;
    if (container->format.kind == SAMPLES_INTEGER && padding_bits(container) > 0 &&
        !container->storage.is_low_aligned && !find_alignment(reader)) {
        return false;
    }
    if (container->order.channels == container->format.channels) {
        container->format.speakers = container->order.speakers;
    }
    reader->file.position = container->audio_offset;
    reader->format = container->format;
    if (container->is_settled || !container->is_open_ended) {
        reader->format.frames =
            (container->audio_end - container->audio_offset) / container_frame_bytes(container);
        reader->format.frames_are_exact =
            container->is_settled || container->outer_end >= container->audio_end;
    }
    return true;
}

static int64_t read_stored(audio_reader *reader, uint8_t *stored, int64_t frames)
{
    const int64_t frame_bytes = container_frame_bytes(reader->container);
    const int64_t bytes =
        container_read_audio(reader->container, stored, (size_t)(frames * frame_bytes));
    return bytes < 0 ? -1 : bytes / frame_bytes;
}

/// For at most PIECE_SAMPLES.
static int64_t read_converted(audio_reader *reader, uint8_t *pcm, int64_t frames)
{
    const audio_container *container = reader->container;
    uint8_t stored[PIECE_SAMPLES * sizeof(int32_t)];
    int32_t words[PIECE_SAMPLES];
    const int64_t got = read_stored(reader, stored, frames);
    const size_t count = (size_t)(MAX(got, 0) * reader->format.channels);
    padding_survey survey = {0};
    if (audio_is_companded(&reader->format)) {
        for (size_t i = 0; i < count; i++) {
            words[i] = g711_expand(stored[i], reader->format.kind) * (1 << 16);
        }
    } else {
        unpack_stored(reader, words, stored, count, &survey);
    }
    const bool is_low = container->storage.is_low_aligned;
    for (size_t i = 0; is_low && i < count; i++) {
        words[i] = (int32_t)((uint32_t)words[i] << padding_bits(container));
    }
    if (is_low ? survey.uses_top : survey.uses_bottom) {
        input_file_fail(&reader->file, "a sample has more than the %d bits that are stated",
                        reader->format.bits);
        return -1;
    }
    reader->loops->pack(pcm, words, count, reader->format.bits);
    return got;
}

static void order_channels(const audio_reader *reader, uint8_t *pcm, int64_t frames)
{
    const channel_order *order = &reader->container->order;
    const size_t width = (size_t)audio_sample_bytes(&reader->format);
    const bool moves = order->moves && order->channels == reader->format.channels;
    for (int64_t i = 0; moves && i < frames; i++) {
        uint8_t before[SPEAKER_COUNT * sizeof(double)];
        uint8_t *frame = pcm + audio_pcm_bytes(&reader->format, i);
        memcpy(before, frame, audio_pcm_bytes(&reader->format, 1));
        for (size_t c = 0; c < (size_t)order->channels; c++) {
            memcpy(frame + order->places[c] * width, before + c * width, width);
        }
    }
}

int64_t pcm_reader_read(audio_reader *reader, uint8_t *pcm, int64_t frames)
{
    const sample_storage *storage = &reader->container->storage;
    const int channels = reader->format.channels;
    const bool is_pcm = padding_bits(reader->container) == 0 && !storage->is_unsigned;
    int64_t done = is_pcm ? read_stored(reader, pcm, frames) : 0;
    if (is_pcm && storage->is_big_endian && done > 0) {
        reader->loops->swap_bytes(pcm, (size_t)(done * channels), storage->bytes);
    }
    for (int64_t got = 1; !is_pcm && done < frames && got > 0; done += got) {
        got = read_converted(reader, pcm + audio_pcm_bytes(&reader->format, done),
                             MIN(frames - done, PIECE_SAMPLES / channels));
        if (got < 0) {
            return -1;
        }
    }
    order_channels(reader, pcm, done);
    return done;
}
