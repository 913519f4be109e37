// The tags, covers and chapters of a file that FFmpeg reads.
#ifndef WARPFX_TOOLS_IO_FFMPEG_TAGS_H
#define WARPFX_TOOLS_IO_FFMPEG_TAGS_H

#include "tools/io/demuxer.h"

void ffmpeg_tags_read(const media_demuxer *demuxer, audio_metadata *metadata);

/// After the last packet: lists the tracks and tags that were not read.
void ffmpeg_tags_list_left_out(const media_demuxer *demuxer, audio_metadata *metadata);

#endif
