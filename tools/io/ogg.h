// The two jobs in Ogg (RFC 3533) that FFmpeg leaves undone, through libogg:
//
// - It passes over a damaged page and stops at a cut without an error, and an Ogg file states no
//   length to hold it to.
// - It keeps one value for each tag's name, and so one cover. Ogg's tags are in FLAC's own form.
#ifndef WARPFX_TOOLS_IO_OGG_H
#define WARPFX_TOOLS_IO_OGG_H

#include "tools/io/ffmpeg.h"
#include "tools/io/metadata.h"
#include "tools/io/output_file.h"

#include <ogg/ogg.h>

/// Follows the pages as FFmpeg reads them. Start from zeros.
typedef struct {
    int64_t offset; ///< Of the next byte to follow
    ogg_sync_state sync;
    long serial, sequence;        ///< Of the latest page
    int64_t audio_pages, granule; ///< How many have ended a packet of audio, and the latest's end
    bool has_ended;               ///< That page was the last of its stream
    bool is_damaged, is_chained;

    ogg_stream_state headers; ///< Of the first stream
    bool is_flac, has_tags;
    flac_metadata tags;
} ogg_follower;

/// Takes the bytes that were read at `offset`, where they join on to those before.
void ogg_follower_feed(ogg_follower *self, int64_t offset, const uint8_t *bytes, size_t count);

/// Adds the tags and pictures of the first stream. False if it has none that we can read.
bool ogg_follower_add_tags(const ogg_follower *self, audio_metadata *metadata);

void ogg_follower_release(ogg_follower *self);

// These write a zeroed stream, which needs ogg_stream_clear(). A failure is reported.

bool ogg_write_headers(ogg_stream_state *stream, output_file *file, const AVCodecContext *encoder,
                       const audio_metadata *metadata);

/// `granule` is where the packet's audio ends.
bool ogg_write_packet(ogg_stream_state *stream, output_file *file, const AVPacket *packet,
                      int64_t granule);

bool ogg_write_end(ogg_stream_state *stream, output_file *file);

#endif
