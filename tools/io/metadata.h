// What a file says besides its audio. Tags and pictures of every format are held in FLAC's form, as
// Vorbis comments and picture blocks. What only one format can hold stays in that format's bytes.
#ifndef WARPFX_TOOLS_IO_METADATA_H
#define WARPFX_TOOLS_IO_METADATA_H

#include "flac/metadata.h"
#include "tools/io/byte_list.h"

/// The tag that names a FLAC file's speakers. The reader adds it for other files too.
#define METADATA_SPEAKERS_TAG "WAVEFORMATEXTENSIBLE_CHANNEL_MASK"

enum {
    METADATA_MOST_BYTES = 1 << 27 ///< That are read of one file
};

/// Whole records that we don't interpret, one after the other, and a list of their names.
typedef struct {
    byte_list bytes, names;
} opaque_records;

/// Start from zeros.
typedef struct {
    flac_metadata flac;
    opaque_records id3_frames; ///< In the form of ID3v2.4
    opaque_records chunks;     ///< Loops, markers, bext and so on, with their headers and padding
    const char *chunk_type;    ///< The name of the container_type that they are from
    byte_list left_out;        ///< A list of what could not be read
    bool has_other_tracks;     ///< Such as video. Known at the end.
} audio_metadata;

void metadata_release(audio_metadata *metadata);

/// Adds an item to a list for a message, unless it is there or the list is long.
void metadata_list(byte_list *list, const char *item);

/// Lists something that could not be read.
__attribute__((format(printf, 2, 3))) void metadata_leave_out(audio_metadata *metadata,
                                                              const char *format, ...);

/// Adds a tag under the Vorbis name for `name`. `value` ends at a zero or after `bytes`.
void metadata_add_tag(audio_metadata *metadata, const char *name, const void *value, size_t bytes);

/// A chapter's start as HH:MM:SS.mmm, for free().
char *metadata_clock_text(long long ms);

void metadata_add_picture(audio_metadata *metadata, flac_picture picture);

/// Moves over the tags of a poorer source, such as a WAV file's INFO list beside its ID3 chunk,
/// where the metadata has none of their name.
void metadata_fill_gaps(audio_metadata *metadata, audio_metadata *poorer);

/// Adds the tags that have several values in `from`, and releases that.
void metadata_take_repeated(audio_metadata *metadata, audio_metadata *from);

/// Drops what no longer holds once the sound has been changed: its loudness, and the program that
/// made the file.
void metadata_drop_outdated(audio_metadata *metadata);

/// One tag for each name but that of the speakers, with its values joined, sorted by name. Without
/// a COMMENT, a DESCRIPTION becomes one. Release the result.
flac_metadata metadata_joined_tags(const audio_metadata *metadata, const char *separator);

/// The names that formats have for one tag.
typedef enum {
    TAG_VORBIS,
    TAG_ID3,
    TAG_ID3V22,
    TAG_MP4,
    TAG_INFO, ///< In a WAV file's LIST chunk
    TAG_AIFF,
    TAG_SCHEME_COUNT
} tag_scheme;

/// NULL if there is no such name. A Vorbis name may end at a '='.
const char *metadata_translate(const char *name, tag_scheme from, tag_scheme to);

enum {
    HOLDS_TAGS = 1 << 0,
    HOLDS_PICTURES = 1 << 1,
    HOLDS_FLAC_BLOCKS = 1 << 2,
    HOLDS_ID3_FRAMES = 1 << 3,
    HOLDS_CHUNKS = 1 << 4,
    HOLDS_SPEAKERS = 1 << 5,
    FLAC_HOLDS = HOLDS_TAGS | HOLDS_PICTURES | HOLDS_FLAC_BLOCKS | HOLDS_SPEAKERS,
    ID3_HOLDS = HOLDS_TAGS | HOLDS_PICTURES | HOLDS_ID3_FRAMES
};

/// Names in one line what an output lacks, and returns whether there is anything. Call it when all
/// the audio has been read.
bool metadata_report_losses(const audio_metadata *metadata, const char *path, unsigned holds);

/// Text in one of iconv's encodings as UTF-8, for free(). With NULL for the encoding it is UTF-8 if
/// it is valid as that, and otherwise Windows-1252.
char *text_as_utf8(const void *text, size_t bytes, const char *encoding);

#endif
