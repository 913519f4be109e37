// A packet that can't be decoded is damage, except at either end, where a recording or a cut may
// split one. In Ogg the checksums tell, and such packets are the headers of a chain's next link.
#include "tools/io/ffmpeg_reader.h"

#include "common/util.h"
#include "tools/io/ffmpeg_tags.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

typedef struct ffmpeg_reader {
    media_demuxer demuxer;
    AVCodecContext *decoder;
    AVFrame *frame;
    bool has_chunks, is_lossless;
    int64_t bad_packets; ///< Since the latest good one
    int64_t decoded_frames, most_frames;

    SwrContext *converter;
    AVChannelLayout layout, converter_layout; ///< Of the first frame; and of the latest
    enum AVSampleFormat sample_format;        ///< That we convert to
    int converter_format, converter_rate;
    byte_list pcm; ///< Of the latest frame
    size_t pcm_read;
} ffmpeg_reader;

typedef enum {
    DECODED,
    ENDED,
    FAILED
} decode_result;

static decode_result refuse(audio_reader *reader, const char *problem)
{
    const ffmpeg_reader *self = reader->ffmpeg;
    input_file_fail(&reader->file, "it is %s after %.2f s; " INPUT_CURE, problem,
                    (double)self->decoded_frames / MAX(reader->format.rate, 1));
    return FAILED;
}

static bool has_damaged_end(const ffmpeg_reader *self)
{
    return !self->demuxer.is_bare && self->bad_packets > (self->is_lossless ? 0 : 1);
}

/// Voice messages and browsers' recordings in Opus commonly lack the mark of the last page.
static bool is_unmarked_opus(const ffmpeg_reader *self)
{
    const ogg_follower *ogg = &self->demuxer.ogg;
    return self->decoder->codec_id == AV_CODEC_ID_OPUS && ogg->audio_pages > 0 &&
           ogg->sync.fill == ogg->sync.returned;
}

static decode_result check_end(audio_reader *reader, int cause)
{
    const ffmpeg_reader *self = reader->ffmpeg;
    const media_demuxer *demuxer = &self->demuxer;
    if (reader->options.ignores_sizes && !reader->file.error) {
        return ENDED;
    }
    const double seconds = (double)self->decoded_frames / MAX(reader->format.rate, 1);
    const bool has_all = // Then an error is only about what follows, such as a tag
        self->is_lossless && fabs(seconds * AV_TIME_BASE - (double)demuxer->context->duration) < 2;
    if (demuxer->is_damaged) {
        return refuse(reader, "damaged");
    }
    if ((cause != AVERROR_EOF && !has_all) || reader->file.error || has_damaged_end(self)) {
        return refuse(reader, "damaged or cut off");
    }
    if (self->has_chunks || !demuxer_is_cut_off(demuxer, seconds, self->is_lossless)) {
        return ENDED;
    }
    if (!is_unmarked_opus(self)) {
        return refuse(reader, "cut off");
    }
    report_error("%s does not mark its end, so it may be cut off after its %.2f s", reader->path,
                 seconds);
    return ENDED;
}

static decode_result decode_frame(audio_reader *reader)
{
    ffmpeg_reader *self = reader->ffmpeg;
    const AVPacket *packet = self->demuxer.packet;
    int end_cause = AVERROR_EOF;
    for (int result = 0; (result = av->avcodec_receive_frame(self->decoder, self->frame)) < 0;) {
        if (result == AVERROR_EOF || (result != AVERROR(EAGAIN) && !packet->data)) {
            ffmpeg_tags_list_left_out(&self->demuxer, &reader->metadata);
            return check_end(reader, end_cause);
        }
        if (result == AVERROR(EAGAIN)) {
            const int read = demuxer_next(&self->demuxer);
            end_cause = read < 0 ? read : end_cause;
            result = av->avcodec_send_packet(self->decoder, read < 0 ? NULL : packet);
        }
        self->bad_packets += result < 0 && !self->demuxer.is_ogg && !self->demuxer.follows_tag;
    }
    const bool is_damaged =
        self->decoded_frames > 0 ? self->bad_packets > 0 : has_damaged_end(self);
    self->bad_packets = 0;
    if ((is_damaged || self->demuxer.is_damaged) && !reader->options.ignores_sizes) {
        return refuse(reader, "damaged");
    }
    self->frame->nb_samples =
        (int)MIN(self->frame->nb_samples, self->most_frames - self->decoded_frames);
    self->decoded_frames += self->frame->nb_samples;
    return DECODED;
}

/// One that needs no memory of its own, and that the converter takes.
static AVChannelLayout plain_layout(const AVChannelLayout *layout)
{
    AVChannelLayout plain = *layout;
    if (layout->order != AV_CHANNEL_ORDER_NATIVE) {
        av->av_channel_layout_default(&plain, layout->nb_channels);
    }
    return plain;
}

/// A broadcast may change its format, and is then converted to the first.
static bool prepare_converter(audio_reader *reader)
{
    ffmpeg_reader *self = reader->ffmpeg;
    const AVFrame *frame = self->frame;
    AVChannelLayout layout = plain_layout(&frame->ch_layout);
    if (self->converter && frame->format == self->converter_format &&
        frame->sample_rate == self->converter_rate &&
        av->av_channel_layout_compare(&layout, &self->converter_layout) == 0) {
        return true;
    }
    if (frame->sample_rate != reader->format.rate ||
        layout.nb_channels != reader->format.channels) {
        if (self->is_lossless && !reader->options.ignores_sizes) {
            return input_file_fail(&reader->file, "its rate or its channels change; " INPUT_CURE);
        }
        metadata_leave_out(&reader->metadata,
                           "the changes of rate or channels, which are converted");
    }
    self->converter_layout = layout;
    self->converter_format = frame->format;
    self->converter_rate = frame->sample_rate;
    int result = av->swr_alloc_set_opts2(&self->converter, &self->layout, self->sample_format,
                                         reader->format.rate, &layout, frame->format,
                                         frame->sample_rate, 0, NULL);
    result = result < 0 ? result : av->swr_init(self->converter);
    return result >= 0 || input_file_fail(&reader->file, "its %d channels can't be converted (%s)",
                                          layout.nb_channels, ffmpeg_explain(result).text);
}

/// Makes PCM of the frame.
static bool convert_frame(audio_reader *reader)
{
    ffmpeg_reader *self = reader->ffmpeg;
    const audio_format *format = &reader->format;
    if (!prepare_converter(reader)) {
        return false;
    }
    const int room = av->swr_get_out_samples(self->converter, self->frame->nb_samples);
    self->pcm.count = self->pcm_read = 0;
    const size_t room_bytes = (size_t)MAX(room, 0) * (size_t)format->channels * sizeof(double);
    uint8_t *pcm = byte_list_reserve(&self->pcm, room_bytes);
    const bool packs = format->kind == SAMPLES_INTEGER;
    uint8_t *converted = pcm + (packs ? room_bytes / 2 : 0);
    const int frames = av->swr_convert(self->converter, &converted, room,
                                       (void *)self->frame->extended_data, self->frame->nb_samples);
    if (frames < 0) {
        return input_file_fail(&reader->file, "%s", ffmpeg_explain(frames).text);
    }
    self->pcm.count = audio_pcm_bytes(format, frames);
    const size_t count = packs ? (size_t)frames * (size_t)format->channels : 0;
    reader->loops->pack(pcm, (void *)converted, count, MIN(format->bits, 32));
    return format->bits >= 32 || reader->options.ignores_sizes ||
           words_used_bits((void *)converted, count) << format->bits == 0 ||
           input_file_fail(&reader->file, "its depth changes; " INPUT_CURE);
}

/// FFmpeg misplaces the end of a Vorbis stream whose audio is all in one page, as a drum hit's is.
static void choose_trimming(ffmpeg_reader *self)
{
    const media_demuxer *demuxer = &self->demuxer;
    const bool is_one_page =
        self->decoder->codec_id == AV_CODEC_ID_VORBIS && demuxer->ogg.has_ended &&
        demuxer->ogg.audio_pages == 1 &&
        !input_file_reaches(demuxer->file, demuxer->start + demuxer->ogg.offset + 1);
    self->decoder->flags2 |= is_one_page ? AV_CODEC_FLAG2_SKIP_MANUAL : 0;
    self->most_frames = is_one_page ? MAX(demuxer->ogg.granule, 0) : INT64_MAX;
}

static bool open_decoder(audio_reader *reader)
{
    ffmpeg_reader *self = reader->ffmpeg;
    const AVStream *stream = self->demuxer.stream;
    const AVCodecDescriptor *codec = av->avcodec_descriptor_get(stream->codecpar->codec_id);
    self->is_lossless = codec && codec->props & AV_CODEC_PROP_LOSSLESS &&
                        stream->codecpar->codec_id != AV_CODEC_ID_DTS;
    self->frame = av->av_frame_alloc();
    self->decoder = av->avcodec_alloc_context3(self->demuxer.codec);
    int result = self->frame && self->decoder
                     ? av->avcodec_parameters_to_context(self->decoder, stream->codecpar)
                     : AVERROR(ENOMEM);
    if (result >= 0) {
        choose_trimming(self);
        self->decoder->pkt_timebase = stream->time_base;
        self->decoder->err_recognition = self->is_lossless ? AV_EF_CRCCHECK | AV_EF_EXPLODE : 0;
        result = av->avcodec_open2(self->decoder, self->demuxer.codec, NULL);
    }
    return result >= 0 || input_file_fail(&reader->file, "its %s can't be decoded (%s)",
                                          self->demuxer.codec->name, ffmpeg_explain(result).text);
}

/// The decoder knows the format for sure only after a frame.
static bool take_format(audio_reader *reader)
{
    ffmpeg_reader *self = reader->ffmpeg;
    const AVCodecContext *decoder = self->decoder;
    const AVFormatContext *context = self->demuxer.context;
    const enum AVSampleFormat own = av->av_get_packed_sample_fmt(decoder->sample_fmt);
    const int own_bits = 8 * av->av_get_bytes_per_sample(own);
    const bool is_integer = self->is_lossless && own != AV_SAMPLE_FMT_FLT && own_bits <= 32;
    const int stated_bits = decoder->bits_per_raw_sample;
    const int integer_bits = stated_bits > 0 && stated_bits < own_bits ? stated_bits : own_bits;
    const double seconds = context->duration > 0 ? (double)context->duration / AV_TIME_BASE : 0;
    const int64_t bit_rate = self->demuxer.stream->codecpar->bit_rate;
    const bool is_alone = self->demuxer.is_ogg && context->nb_streams == 1;
    const bool has_mask = decoder->ch_layout.order == AV_CHANNEL_ORDER_NATIVE &&
                          decoder->ch_layout.u.mask >> SPEAKER_COUNT == 0;
    self->layout = plain_layout(&decoder->ch_layout);
    self->sample_format = is_integer      ? AV_SAMPLE_FMT_S32
                          : own_bits > 32 ? AV_SAMPLE_FMT_DBL
                                          : AV_SAMPLE_FMT_FLT;
    reader->format = (audio_format){
        .rate = decoder->sample_rate,
        .channels = decoder->ch_layout.nb_channels,
        .bits = is_integer ? integer_bits : MAX(own_bits, 32),
        .kind = is_integer ? SAMPLES_INTEGER : SAMPLES_FLOAT,
        .speakers = has_mask ? (uint32_t)decoder->ch_layout.u.mask : 0,
        .frames = (int64_t)fmin(seconds * decoder->sample_rate, (double)INT32_MAX * 16),
        .kbps =
            self->is_lossless
                ? 0
                : (int)MIN((bit_rate > 0 ? bit_rate : is_alone * context->bit_rate) / 1000, 100000),
    };
    return (reader->format.rate > 0 && reader->format.channels > 0) ||
           input_file_fail(&reader->file, "it has no sound that FFmpeg can decode");
}

bool ffmpeg_reader_open(audio_reader *reader, int64_t start, bool has_chunks)
{
    ffmpeg_reader *self = reader->ffmpeg = allocate_or_exit(1, sizeof *self);
    self->demuxer = (media_demuxer){&reader->file, start};
    self->has_chunks = has_chunks;
    if (!demuxer_open(&self->demuxer, &reader->metadata) || !open_decoder(reader)) {
        return false;
    }
    if (!has_chunks) {
        ffmpeg_tags_read(&self->demuxer, &reader->metadata);
    }
    const decode_result first = decode_frame(reader);
    if (first == ENDED && self->bad_packets > 0) {
        return input_file_fail(&reader->file, "it has no sound that FFmpeg can decode");
    }
    reader->has_ended = first == ENDED;
    return first != FAILED && take_format(reader) && (first == ENDED || convert_frame(reader));
}

int64_t ffmpeg_reader_read(audio_reader *reader, uint8_t *pcm, int64_t frames)
{
    ffmpeg_reader *self = reader->ffmpeg;
    const size_t wanted = audio_pcm_bytes(&reader->format, frames);
    size_t done = 0;
    for (decode_result result = DECODED; result == DECODED;) {
        const size_t part = MIN(wanted - done, self->pcm.count - self->pcm_read);
        memcpy(pcm + done, self->pcm.at + self->pcm_read, part);
        self->pcm_read += part;
        done += part;
        result = done < wanted ? decode_frame(reader) : ENDED;
        if (result == FAILED || (result == DECODED && !convert_frame(reader))) {
            return -1;
        }
    }
    return (int64_t)(done / audio_pcm_bytes(&reader->format, 1));
}

void ffmpeg_reader_free(ffmpeg_reader *self)
{
    if (self && self->demuxer.stream) {
        av->swr_free(&self->converter);
        av->av_frame_free(&self->frame);
        av->avcodec_free_context(&self->decoder);
    }
    if (self) {
        demuxer_close(&self->demuxer);
        free(self->pcm.at);
        free(self);
    }
}
