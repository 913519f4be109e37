#include "tools/io/demuxer.h"

#include "common/util.h"
#include "tools/io/id3.h"
#include "tools/io/trailer.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

enum {
    BUFFER_BYTES = 1 << 16,
    MOST_BYTES_BETWEEN_PACKETS = 256 // Matroska's headers of a cluster and a block
};

static const double LONGEST_JITTER_SECONDS = 0.1;

static const char BARE_FORMATS[] = "mp3,aac,loas,ac3,eac3,dts,flac,mpeg,mpegts";

/// These are read from a pipe as they come. Any other may keep its index or its tags at its end.
static const char STREAMED_FORMATS[] = "mp3,aac,loas,ac3,eac3,ogg,mpegts,flv";

/// These may end with an APE or ID3v1 tag, where FFmpeg would drop values or look for audio.
static const char TRAILED_FORMATS[] = "mp3,aac,loas,ac3,eac3,dts,wv,ape,tta,tak,mpc,mpc8,shn";

static int read_bytes(void *context, uint8_t *bytes, int count)
{
    media_demuxer *self = context;
    input_file *file = self->file;
    const int64_t offset = self->start + self->offset;
    const size_t wanted = (size_t)CLAMP(self->end - offset, 0, count);
    const size_t got = input_file_peek(file, offset, bytes, input_file_ready(file, offset, wanted));
    if (self->is_ogg) {
        ogg_follower_feed(&self->ogg, self->offset, bytes, got);
    }
    self->offset += (int64_t)got;
    if (self->context) { // Until then a pipe may have to be copied from its start
        file->position = MAX(file->position, offset - ID3V1_BYTES - APE_FOOTER_BYTES);
    }
    return got > 0 ? (int)got : AVERROR_EOF;
}

static int64_t seek(void *context, int64_t offset, int whence)
{
    media_demuxer *self = context;
    if (whence == AVSEEK_SIZE) { // FFmpeg's own files give 0 for a pipe
        return self->file->is_pipe ? 0 : self->end - self->start;
    }
    const bool can_seek =
        !self->file->is_pipe && whence == SEEK_SET && offset >= 0 && offset < INT64_MAX / 2;
    return can_seek ? (self->offset = offset) : AVERROR(ESPIPE);
}

static bool open_io(media_demuxer *self, int64_t end)
{
    ffmpeg_free_io(self->io);
    uint8_t *buffer = av->av_malloc(BUFFER_BYTES);
    self->io = av->avio_alloc_context(buffer, BUFFER_BYTES, 0, self, read_bytes, NULL, seek);
    self->offset = 0;
    self->end = end;
    return buffer && self->io;
}

static int open_context(media_demuxer *self, const AVInputFormat *format)
{
    self->io->seekable = self->file->is_pipe ? 0 : AVIO_SEEKABLE_NORMAL;
    self->packet = av->av_packet_alloc();
    self->context = av->avformat_alloc_context();
    if (!self->packet || !self->context) {
        return AVERROR(ENOMEM);
    }
    self->context->pb = self->io;
    // A playlist would open its entries through some protocol, and this is the name of none.
    int result = av->av_opt_set(self->context, "protocol_whitelist", "none", 0);
    result = result < 0 ? result : av->avformat_open_input(&self->context, "", format, NULL);
    result = result < 0 ? result : av->avformat_find_stream_info(self->context, NULL);
    return result < 0 ? result
                      : av->av_find_best_stream(self->context, AVMEDIA_TYPE_AUDIO, -1, -1,
                                                &self->codec, 0);
}

bool demuxer_open(media_demuxer *demuxer, audio_metadata *metadata)
{
    input_file *file = demuxer->file;
    const char *failure = ffmpeg_load();
    if (failure) {
        return input_file_fail(file, "%s", failure);
    }
    demuxer->is_ogg = input_file_matches(file, demuxer->start, "OggS");
    demuxer->is_open_ended = input_file_matches(file, demuxer->start, "RIFF\xFF\xFF\xFF\xFF");
    const AVInputFormat *format = NULL;
    if (!open_io(demuxer, file->size) ||
        av->av_probe_input_buffer2(demuxer->io, &format, file->path, NULL, 0, 0) < 0) {
        return input_file_fail(file, "it is no type of audio that FFmpeg knows");
    }
    if (file->is_pipe && !av->av_match_name(format->name, STREAMED_FORMATS) &&
        !input_file_spool(file)) {
        return false;
    }
    const bool is_trailed = !file->is_pipe && av->av_match_name(format->name, TRAILED_FORMATS);
    demuxer->end = file->size;
    const int index = !is_trailed || open_io(demuxer, trailer_read(file, demuxer->start, metadata))
                          ? open_context(demuxer, format)
                          : AVERROR(ENOMEM);
    if (index == AVERROR_STREAM_NOT_FOUND || index == AVERROR_DECODER_NOT_FOUND) {
        return input_file_fail(file, "it has no sound that FFmpeg can decode");
    }
    if (index < 0) {
        return input_file_fail(file, "it is damaged, cut off or only names other files (%s: %s)",
                               format->name, ffmpeg_explain(index).text);
    }
    demuxer->stream = demuxer->context->streams[index];
    demuxer->is_bare = av->av_match_name(format->name, BARE_FORMATS);
    return true;
}

/// Where MP3 or AAC files are joined, FFmpeg makes packets of the tags and covers between them.
static bool is_in_tag(media_demuxer *self)
{
    const AVPacket *packet = self->packet;
    const int at =
        packet->size > ID3V1_BYTES && memcmp(packet->data, "TAG", 3) == 0 ? ID3V1_BYTES : 0;
    const int64_t tag_bytes =
        (packet->size >= at + ID3_HEADER_BYTES ? id3_tag_bytes(packet->data + at) : 0) +
        (packet->size >= at + APE_FOOTER_BYTES ? trailer_ape_bytes(packet->data + at) : 0);
    if (self->is_bare && tag_bytes > 0) {
        self->tag_bytes_left = at + tag_bytes;
    }
    const bool is_in = self->tag_bytes_left > 0;
    self->tag_bytes_left -= is_in ? packet->size : 0;
    return is_in;
}

/// After damage in Matroska, FFmpeg goes on at the next cluster. Both bytes and time are then
/// missing, where a pause in the sound lacks only time.
int demuxer_next(media_demuxer *demuxer)
{
    AVPacket *packet = demuxer->packet;
    const bool is_matroska = av->av_match_name("matroska", demuxer->context->iformat->name);
    bool lacks_bytes = false;
    for (demuxer->follows_tag = false;;) {
        av->av_packet_unref(packet);
        const int result = av->av_read_frame(demuxer->context, packet);
        demuxer->is_damaged |= demuxer->ogg.is_damaged;
        if (result < 0) {
            return result;
        }
        const AVStream *stream = demuxer->context->streams[packet->stream_index];
        const double unit = av_q2d(stream->time_base), seconds = (double)packet->duration * unit;
        const double start = packet->pts == AV_NOPTS_VALUE ? 0 : (double)packet->pts * unit;
        demuxer->end_seconds = fmax(demuxer->end_seconds, start + seconds);
        lacks_bytes |= is_matroska && demuxer->packets_end > 0 &&
                       packet->pos - demuxer->packets_end > MOST_BYTES_BETWEEN_PACKETS;
        demuxer->packets_end = MAX(demuxer->packets_end, packet->pos) + packet->size;
        if (stream != demuxer->stream) {
            demuxer->has_other_streams |= !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
        } else if (is_in_tag(demuxer)) {
            demuxer->follows_tag = true;
        } else {
            demuxer->longest_packet_seconds = fmax(demuxer->longest_packet_seconds, seconds);
            demuxer->is_damaged |=
                lacks_bytes && start - demuxer->sound_seconds > seconds + LONGEST_JITTER_SECONDS;
            demuxer->sound_seconds = start;
            return 0;
        }
    }
}

/// A stated duration may count a lossy codec's delay or its header, or hold a video's last picture.
bool demuxer_is_cut_off(const media_demuxer *demuxer, double decoded_seconds, bool is_lossless)
{
    const AVFormatContext *context = demuxer->context;
    if (demuxer->is_ogg) {
        return !demuxer->ogg.has_ended;
    }
    const double seconds = (double)context->duration / AV_TIME_BASE;
    const double stated_bytes = seconds * (double)demuxer->stream->codecpar->bit_rate / 8;
    const bool has_all_bytes =
        (double)(MIN(demuxer->file->size, demuxer->end) - demuxer->start) > stated_bytes - 8;
    const double slack_seconds =
        (!is_lossless && has_all_bytes ? 2.5 : 0.5) * demuxer->longest_packet_seconds +
        (demuxer->has_other_streams ? 1 : 0.002);
    const double end_seconds =
        fmax(demuxer->end_seconds,
             decoded_seconds + fmax((double)context->start_time / AV_TIME_BASE, 0));
    return context->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
           !demuxer->is_open_ended && end_seconds + slack_seconds < seconds;
}

void demuxer_close(media_demuxer *demuxer)
{
    if (demuxer->io) {
        av->av_packet_free(&demuxer->packet);
        av->avformat_close_input(&demuxer->context);
        ffmpeg_free_io(demuxer->io);
    }
    ogg_follower_release(&demuxer->ogg);
}
