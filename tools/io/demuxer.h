// The packets of a file's sound, from FFmpeg, which gets that file's bytes and may open no other.
// It reads on over most damage and stops at a cut, so this also keeps what shows either.
#ifndef WARPFX_TOOLS_IO_DEMUXER_H
#define WARPFX_TOOLS_IO_DEMUXER_H

#include "tools/io/ffmpeg.h"
#include "tools/io/input_file.h"
#include "tools/io/metadata.h"
#include "tools/io/ogg.h"

/// Start from zeros, with the first two fields. It must not move.
typedef struct {
    input_file *file;
    int64_t start;

    AVFormatContext *context;
    const AVStream *stream;
    const AVCodec *codec;
    AVPacket *packet;

    AVIOContext *io;
    int64_t end;    ///< Of the bytes that FFmpeg gets
    int64_t offset; ///< Of the next read, from `start`
    bool is_ogg, has_other_streams;
    bool is_bare;       ///< A recording of it may start and end anywhere
    bool is_open_ended; ///< It is AVI from a pipe, whose stated duration is made up
    bool is_damaged;    ///< FFmpeg has skipped a part of it
    ogg_follower ogg;
    double end_seconds;                           ///< Of the latest packet of any stream
    double sound_seconds, longest_packet_seconds; ///< Where the sound's latest packet starts
    int64_t packets_end;                          ///< The offset after the latest packet
    int64_t tag_bytes_left;                       ///< Of a tag between joined files
    bool follows_tag;                             ///< The packet may start in the middle of a frame
} media_demuxer;

/// Adds any tags that are appended to the file. A failure is reported. Close it either way.
bool demuxer_open(media_demuxer *demuxer, audio_metadata *metadata);
void demuxer_close(media_demuxer *demuxer);

/// Puts the sound's next packet into `packet`. Returns 0, AVERROR_EOF or another error.
int demuxer_next(media_demuxer *demuxer);

/// After AVERROR_EOF: whether the file ends before it says it does.
bool demuxer_is_cut_off(const media_demuxer *demuxer, double decoded_seconds, bool is_lossless);

#endif
