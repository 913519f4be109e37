// What a FLAC file says besides its audio: tags, pictures and other blocks (RFC 9639, section 8).
// STREAMINFO, the seek table and padding describe one coding of the audio, and are the encoder's.
#ifndef WARPFX_FLAC_METADATA_H
#define WARPFX_FLAC_METADATA_H

#include "flac/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FLAC_MAX_BLOCK_BYTES = (1 << 24) - 1, ///< Of a metadata block's body; all tags share one
    FLAC_FRONT_COVER = 3                  ///< A kind of picture, numbered as in ID3v2
};

typedef enum {
    FLAC_BLOCK_STREAMINFO,
    FLAC_BLOCK_PADDING,
    FLAC_BLOCK_APPLICATION,
    FLAC_BLOCK_SEEKTABLE,
    FLAC_BLOCK_VORBIS_COMMENT,
    FLAC_BLOCK_CUESHEET,
    FLAC_BLOCK_PICTURE,
    FLAC_BLOCK_FORBIDDEN = 127
} flac_block_type;

/// A block's body, or a tag as NAME=value in UTF-8. A zero follows the bytes.
typedef struct {
    char *data;
    size_t bytes;
    flac_block_type type;
} flac_item;

typedef struct {
    flac_item *at;
    size_t count;
    size_t bytes; ///< Of all their data
} flac_items;

/// Start from zeros. It owns copies of all that is added, in order.
typedef struct {
    flac_items tags;
    flac_items blocks;
} flac_metadata;

void flac_metadata_release(flac_metadata *metadata);

/// `value` is UTF-8.
flac_status flac_metadata_add_tag(flac_metadata *metadata, const char *name, const char *value);

/// The first value of this name in any letter case, or NULL.
const char *flac_metadata_find_tag(const flac_metadata *metadata, const char *name);

/// Removes every tag of this name in any letter case, or all tags for NULL.
void flac_metadata_remove_tags(flac_metadata *metadata, const char *name);

/// A Vorbis comment adds its tags. The encoder's own kinds of block are passed over.
flac_status flac_metadata_add_block(flac_metadata *metadata, flac_block_type type, const void *body,
                                    size_t bytes);

void flac_metadata_remove_blocks(flac_metadata *metadata,
                                 bool (*is_unwanted)(const flac_item *block));

/// Adds all that `from` holds.
flac_status flac_metadata_add_all(flac_metadata *metadata, const flac_metadata *from);

/// Text or data that lies elsewhere, with no terminator.
typedef struct {
    const char *at;
    size_t bytes;
} flac_slice;

typedef struct {
    uint32_t kind;
    flac_slice media_type, description;
    uint32_t width, height, depth_bits, colours;
    flac_slice data;
} flac_picture;

/// Fills an empty media type, and the measures if the width is 0, from a PNG, JPEG or GIF image.
/// False if it is none of those.
bool flac_picture_measure(flac_picture *picture);

flac_status flac_metadata_add_picture(flac_metadata *metadata, const flac_picture *picture);

/// False unless the block is a whole picture, into which the slices then point.
bool flac_picture_from_block(flac_picture *picture, const flac_item *block);

#endif
