// Uncompressed audio files: a head, and chunks with a name and a size, of which one is the audio.
// container.c finds the audio in any of them. Each type's own file gives the chunks their meaning,
// and writes its head.
#ifndef WARPFX_TOOLS_IO_CONTAINER_H
#define WARPFX_TOOLS_IO_CONTAINER_H

#include "tools/io/format.h"
#include "tools/io/input_file.h"
#include "tools/io/metadata.h"
#include "tools/io/speakers.h"

#define CONTAINER_FAR_OFFSET ((INT64_C(1) << 60) - 1)    ///< Beyond any file, yet safe to add to
#define CONTAINER_32_BIT_AUDIO_BYTES INT64_C(0xE0000000) ///< Leaves room for any metadata

typedef struct audio_container audio_container;

typedef struct {
    char name[5];
    int64_t offset;      ///< Of its header
    int64_t body_offset; ///< Of what follows that
    int64_t bytes;       ///< Of the body, without padding
} container_chunk;

/// What a head is written from.
typedef struct {
    const audio_format *format;
    const audio_metadata *metadata;
    sample_storage storage;
    int64_t audio_bytes; ///< Negative if unknown
    bool may_pass_4_gib; ///< The same for the first head and the last, which are equally long
    bool is_extensible;
} container_head;

typedef struct container_type {
    const char *name;
    const char *magic, *form; ///< Its first bytes, and those that follow its outer size
    const char *audio_chunk;  ///< NULL for a type without chunks
    int name_bytes, size_bytes, alignment;
    bool is_big_endian, size_counts_header;

    /// Takes a chunk, and returns whether it knows it. Zeros follow the body, of which the audio's
    /// has only its start. A type without chunks gets the start of the file.
    bool (*take)(audio_container *container, const container_chunk *chunk, const uint8_t *body);

    /// Appends all that comes before the samples.
    void (*write_head)(byte_list *to, const container_head *head);
    unsigned holds;
    bool has_unsigned_bytes;
    int64_t most_audio_bytes; ///< 0 for no limit
} container_type;

extern const container_type wav_container, rifx_container, rf64_container, bw64_container,
    w64_container, aiff_container, caf_container, au_container, raw_container;

enum {
    CONTAINER_BODY_SLACK = 64 ///< A chunk's fixed fields lie within these bytes
};

struct audio_container {
    const container_type *type;
    input_file *file;
    audio_metadata *metadata;
    container_chunk *chunks; ///< All, in order. Those after a pipe's audio come when that ends.
    size_t chunk_count;
    int64_t audio_offset, audio_end;

    // The type's `take` fills these in, and may move the two above.
    audio_format format; ///< Its bits stay 0 if the audio is compressed
    sample_storage storage;
    bool has_format;
    bool may_be_low_aligned; ///< The header leaves open where the bits are in a wider sample
    bool may_be_narrow;      ///< It also contradicts itself about that width
    channel_order order;
    audio_metadata plain_tags; ///< Those that ID3 overrides
    int64_t outer_end;         ///< Where the head says that the file ends
    int64_t stated_elsewhere;  ///< The audio's length in another chunk than its own

    bool is_open_ended;   ///< The audio may end before or after `audio_end`
    bool is_settled;      ///< `audio_end` is right, and what follows it has been read
    bool is_late;         ///< The caller has the metadata, so nothing can be added
    bool has_stray_bytes; ///< At its end, which has been reported
    audio_metadata appended_tags;
    int64_t start, metadata_bytes;
};

/// The type of the file that starts at `offset`, or NULL.
const container_type *container_identify(input_file *file, int64_t offset);

/// Reads a file's chunks, or a pipe's up to its PCM. The container has its first three fields and
/// `start`, and `is_open_ended` if the sizes are to be ignored. A failure is reported.
bool container_read_chunks(audio_container *container);

/// Reads up to `count` bytes of audio from the file's position. Returns the count, which is short
/// only at the end, or -1 after a report.
int64_t container_read_audio(audio_container *container, void *bytes, size_t count);

/// Also takes NULL.
void container_free(audio_container *container);

/// For a type's `take`, once it has set the storage. Samples that we can't convert leave the
/// format's bits at 0.
void container_set_samples(audio_container *container, sample_kind kind, int bits);

/// The size of a frame in the file; 1 for compressed audio.
int64_t container_frame_bytes(const audio_container *container);

/// Appends a chunk's header, for a body of `bytes`.
void container_put_header(byte_list *to, const container_type *type, const char *name,
                          uint64_t bytes);

/// Appends a whole chunk unless its body is empty, and empties the body.
void container_put_chunk(byte_list *to, const container_type *type, const char *name,
                         byte_list *body);

/// Appends the chunks that came from a file of this type.
void container_put_kept(byte_list *to, const container_type *type, const audio_metadata *metadata);

/// What a file of this type holds of this metadata, as HOLDS_ flags.
unsigned container_holds(const container_type *type, const audio_metadata *metadata);

/// Appends a chunk for each tag that has a name in the scheme.
void container_put_tags(byte_list *to, const container_type *type, tag_scheme scheme,
                        const audio_metadata *metadata);

#endif
