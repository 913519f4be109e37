// ID3 tags, as MP3 files start with them and WAV and AIFF files hold them in a chunk. Versions 1
// and 2.2 to 2.4 are read, and 2.4 is written.
#ifndef WARPFX_TOOLS_IO_ID3_H
#define WARPFX_TOOLS_IO_ID3_H

#include "tools/io/input_file.h"
#include "tools/io/metadata.h"

enum {
    ID3V1_BYTES = 128,
    ID3_HEADER_BYTES = 10 ///< Of a tag, and of a frame
};

/// A size that has seven bits in each byte.
uint32_t id3_from_syncsafe(uint32_t size);

/// Adds the tags and pictures of a whole ID3v2 tag.
void id3_read(audio_metadata *metadata, const uint8_t *tag, size_t bytes);

/// The size of the ID3v2 tag that starts so, or 0 if none does.
int64_t id3_tag_bytes(const uint8_t header[ID3_HEADER_BYTES]);

/// False if the bytes are no ID3v1 tag.
bool id3_read_v1(audio_metadata *metadata, const uint8_t tag[ID3V1_BYTES]);

/// Returns the size of the ID3v2 tag at `offset`, or 0. It reads the tag, or if it `is_late` lists
/// it as left out.
int64_t id3_pass_tag(input_file *file, int64_t offset, audio_metadata *metadata, bool is_late);

/// Appends a tag, unless there is nothing to put in it.
void id3_write(byte_list *to, const audio_metadata *metadata);

#endif
