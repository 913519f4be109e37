#include "tools/io/ffmpeg_writer.h"

#include "common/util.h"
#include "tools/io/id3.h"
#include "tools/io/ogg.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    BUFFER_BYTES = 1 << 16,
    MOST_CHANNELS = 64,      // Of FFmpeg's converter
    RESAMPLER_TAPS = 128,    // Its usual 32 roll off within the audible band
    VORBIS_USUAL_QUALITY = 8 // 128 kbit/s for each channel; 9 has 160, and 10 has 250
};

const lossy_codec vorbis_codec = {"libvorbis", MOST_CHANNELS, 128, 250, true};
const lossy_codec opus_codec = {"libopus", MOST_CHANNELS, 96, 256, true};
const lossy_codec mp3_codec = {"libmp3lame", 2, 160, 320, false};

#if LIBAVFORMAT_VERSION_MAJOR < 61
typedef uint8_t written_byte;
#else
typedef const uint8_t written_byte;
#endif

struct ffmpeg_writer {
    output_file *file;
    int64_t start;        ///< Of FFmpeg's bytes in the file
    int64_t offset, size; ///< From there
    bool has_reported;
    AVIOContext *io;
    AVFormatContext *context; ///< For MP3
    ogg_stream_state ogg;
    AVCodecContext *encoder;
    SwrContext *converter;
    AVPacket *packet;
    AVFrame *frame;
    int filled; ///< Frames of audio in that
};

static bool check(ffmpeg_writer *self, int result)
{
    if (result < 0 && !self->has_reported) {
        self->has_reported = !report_error("cannot write %s: %s", output_file_path(self->file),
                                           ffmpeg_explain(result).text);
    }
    return !self->has_reported;
}

static int write_bytes(void *context, written_byte *bytes, int count)
{
    ffmpeg_writer *self = context;
    self->has_reported =
        self->has_reported ||
        !(self->offset < self->size
              ? output_file_rewrite(self->file, self->start + self->offset, bytes, (size_t)count)
              : output_file_write(self->file, bytes, (size_t)count));
    self->offset += count;
    self->size = MAX(self->size, self->offset);
    return self->has_reported ? AVERROR(EIO) : count;
}

static int64_t seek(void *context, int64_t offset, int whence)
{
    ffmpeg_writer *self = context;
    return whence == SEEK_SET ? (self->offset = offset) : AVERROR(ESPIPE);
}

/// The input's if the codec has it. Otherwise the next above it, or the highest of its family.
static int choose_rate(const lossy_codec *codec, int rate)
{
    static const int mp3_rates[] = {8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000};
    for (size_t i = 0; codec == &mp3_codec && i < COUNT_OF(mp3_rates); i++) {
        if (mp3_rates[i] >= rate) {
            return mp3_rates[i];
        }
    }
    if (codec == &vorbis_codec && rate <= 192000) {
        return rate;
    }
    return codec != &opus_codec && rate % 44100 == 0 ? 44100 : 48000;
}

/// Vorbis works best at a quality, which it also has at every sample rate.
static void choose_bit_rate(AVCodecContext *encoder, const writer_spec *spec)
{
    static const int mp3_kbps[] = {160, 192, 224, 256, 320};
    const lossy_codec *codec = spec->type->codec;
    const int channels = spec->format.channels;
    int kbps = CLAMP(spec->format.kbps, codec->kbps * channels, codec->most_kbps * channels);
    for (size_t i = 0; codec == &mp3_codec && i + 1 < COUNT_OF(mp3_kbps); i++) {
        kbps = kbps > mp3_kbps[i] ? MAX(kbps, mp3_kbps[i + 1]) : kbps;
    }
    encoder->bit_rate = 1000 * (int64_t)(spec->kbps > 0 ? spec->kbps : kbps);
    if (codec == &vorbis_codec && spec->kbps == 0) {
        const int quality =
            VORBIS_USUAL_QUALITY + (kbps > 128 * channels) + (kbps > 160 * channels);
        encoder->flags |= AV_CODEC_FLAG_QSCALE;
        encoder->global_quality = quality * FF_QP2LAMBDA;
    }
}

static bool open_encoder(ffmpeg_writer *self, const writer_spec *spec)
{
    const lossy_codec *codec = spec->type->codec;
    const audio_format *format = &spec->format;
    const char *path = output_file_path(self->file);
    const AVCodec *library = av->avcodec_find_encoder_by_name(codec->encoder);
    AVCodecContext *encoder = self->encoder = av->avcodec_alloc_context3(library);
    if (!library || !encoder) {
        return report_error("cannot write %s: FFmpeg lacks %s", path, codec->encoder);
    }
    encoder->sample_fmt = codec == &opus_codec ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_FLTP;
    encoder->sample_rate = choose_rate(codec, format->rate);
    encoder->time_base = (AVRational){1, encoder->sample_rate};
    encoder->flags = AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_GLOBAL_HEADER;
    encoder->ch_layout = (AVChannelLayout){AV_CHANNEL_ORDER_UNSPEC, format->channels};
    if (av->av_channel_layout_from_mask(&encoder->ch_layout, speakers_of_ogg(format->channels)) <
        0) {
        av->av_opt_set_int(encoder->priv_data, "mapping_family", 255, 0); // Opus's for no speakers
    }
    choose_bit_rate(encoder, spec);
    const int result = av->avcodec_open2(encoder, library, NULL);
    if (result < 0 && spec->kbps > 0) {
        return report_error("cannot write %s: %s has no --bitrate %d for %d channels at %d Hz",
                            path, codec->encoder, spec->kbps, format->channels,
                            encoder->sample_rate);
    }
    return check(self, result) &&
           check(self,
                 av->swr_alloc_set_opts2(&self->converter, &encoder->ch_layout, encoder->sample_fmt,
                                         encoder->sample_rate, &encoder->ch_layout,
                                         AV_SAMPLE_FMT_FLT, format->rate, 0, NULL)) &&
           check(self, av->av_opt_set_int(self->converter, "filter_size", RESAMPLER_TAPS, 0)) &&
           check(self, av->swr_init(self->converter));
}

/// FFmpeg adds the Xing header, which has the exact length.
static bool start_mp3(ffmpeg_writer *self, const writer_spec *spec)
{
    uint8_t *buffer = av->av_malloc(BUFFER_BYTES);
    self->io = av->avio_alloc_context(buffer, BUFFER_BYTES, 1, self, NULL, write_bytes,
                                      output_file_can_rewrite(self->file) ? seek : NULL);
    av->avformat_alloc_output_context2(&self->context, NULL, "mp3", NULL);
    AVStream *stream = self->context ? av->avformat_new_stream(self->context, NULL) : NULL;
    if (!buffer || !self->io || !stream) {
        return check(self, AVERROR(ENOMEM));
    }
    self->context->pb = self->io;
    self->context->flags |= AVFMT_FLAG_BITEXACT;
    self->context->flush_packets = output_file_is_stream(self->file);
    stream->time_base = self->encoder->time_base;
    byte_list id3 = {0};
    id3_write(&id3, spec->metadata);
    av->av_opt_set_int(self->context->priv_data, "id3v2_version", 0, 0);
    self->start = (int64_t)id3.count;
    const bool written = output_file_write(self->file, id3.at, id3.count);
    free(id3.at);
    return written &&
           check(self, av->avcodec_parameters_from_context(stream->codecpar, self->encoder)) &&
           check(self, av->avformat_write_header(self->context, NULL));
}

bool ffmpeg_writer_open(ffmpeg_writer **writer, output_file *file, const writer_spec *spec)
{
    const char *failure = ffmpeg_load();
    if (failure) {
        return report_error("cannot write %s: %s", output_file_path(file), failure);
    }
    ffmpeg_writer *self = *writer = allocate_or_exit(1, sizeof *self);
    *self = (ffmpeg_writer){file, .packet = av->av_packet_alloc(), .frame = av->av_frame_alloc()};
    if (!self->packet || !self->frame) {
        return check(self, AVERROR(ENOMEM));
    }
    if (!open_encoder(self, spec)) {
        return false;
    }
    self->frame->format = self->encoder->sample_fmt;
    self->frame->ch_layout = self->encoder->ch_layout;
    self->frame->nb_samples = self->encoder->frame_size;
    self->frame->pts = 0;
    return check(self, av->av_frame_get_buffer(self->frame, 0)) &&
           (spec->type->codec->is_ogg
                ? ogg_write_headers(&self->ogg, file, self->encoder, spec->metadata)
                : start_mp3(self, spec));
}

static int write_packet(ffmpeg_writer *self, AVPacket *packet)
{
    if (self->context) {
        av->av_packet_rescale_ts(packet, self->encoder->time_base,
                                 self->context->streams[0]->time_base);
        return av->av_write_frame(self->context, packet);
    }
    const int skipped =
        self->encoder->codec_id == AV_CODEC_ID_OPUS ? self->encoder->initial_padding : 0;
    self->has_reported =
        !ogg_write_packet(&self->ogg, self->file, packet, packet->pts + packet->duration + skipped);
    return self->has_reported ? AVERROR(EIO) : 0;
}

/// Encodes a frame, or with NULL the end.
static bool encode(ffmpeg_writer *self, const AVFrame *frame)
{
    int result = av->avcodec_send_frame(self->encoder, frame);
    while (result >= 0 && (result = av->avcodec_receive_packet(self->encoder, self->packet)) >= 0) {
        result = write_packet(self, self->packet);
        av->av_packet_unref(self->packet);
    }
    return check(self, result == AVERROR(EAGAIN) || result == AVERROR_EOF ? 0 : result);
}

/// Encodes each frame that the samples fill. NULL drains the converter.
bool ffmpeg_writer_write(ffmpeg_writer *self, const float *samples, int64_t frames)
{
    AVFrame *frame = self->frame;
    const int channels = frame->ch_layout.nb_channels;
    const bool is_planar = frame->format == AV_SAMPLE_FMT_FLTP;
    const uint8_t *input = (const uint8_t *)samples;
    for (int count = (int)frames; check(self, av->av_frame_make_writable(frame)); count = 0) {
        uint8_t *planes[MOST_CHANNELS];
        for (int c = 0; c < (is_planar ? channels : 1); c++) {
            planes[c] = frame->extended_data[c] +
                        (size_t)self->filled * (is_planar ? 1 : (size_t)channels) * sizeof(float);
        }
        const int made = av->swr_convert(self->converter, planes, frame->nb_samples - self->filled,
                                         samples ? &input : NULL, count);
        self->filled += MAX(made, 0);
        if (self->filled < frame->nb_samples || !encode(self, frame)) {
            return check(self, made);
        }
        frame->pts += self->filled;
        self->filled = 0;
    }
    return false;
}

bool ffmpeg_writer_finish(ffmpeg_writer *self)
{
    if (!ffmpeg_writer_write(self, NULL, 0)) {
        return false;
    }
    self->frame->nb_samples = self->filled;
    return (self->filled == 0 || encode(self, self->frame)) && encode(self, NULL) &&
           (self->context ? check(self, av->av_write_trailer(self->context))
                          : ogg_write_end(&self->ogg, self->file));
}

void ffmpeg_writer_free(ffmpeg_writer *self)
{
    if (self) {
        av->avformat_free_context(self->context);
        ffmpeg_free_io(self->io);
        ogg_stream_clear(&self->ogg);
        av->avcodec_free_context(&self->encoder);
        av->swr_free(&self->converter);
        av->av_packet_free(&self->packet);
        av->av_frame_free(&self->frame);
        free(self);
    }
}

unsigned ffmpeg_writer_holds(const writer_spec *spec)
{
    const audio_format *format = &spec->format;
    const bool keeps_speakers = format->speakers == speakers_of_ogg(format->channels) ||
                                format->speakers == speakers_of_flac(format->channels);
    return (spec->type->codec->is_ogg ? HOLDS_TAGS | HOLDS_PICTURES : ID3_HOLDS) |
           (keeps_speakers ? HOLDS_SPEAKERS : 0);
}
