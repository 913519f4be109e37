#include "tools/io/chunk.h"

#include "common/util.h"
#include "tools/io/id3.h"
#include "tools/report.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LONGEST_HEADER_BYTES = 24,
    MOST_CHUNKS = 1 << 16
};

// Each name has four letters and a comma.
static const char USUAL_CHUNKS[] =
    "fmt ,data,LIST,id3 ,ID3 ,cue ,smpl,bext,iXML,JUNK,COMM,SSND,MARK";
static const char ID3_CHUNKS[] = "id3 ,ID3 ";
static const char FILLERS[] = "JUNK,junk,PAD ,FLLR,free";
static const char SAMPLE_SUMMARIES[] = "fact,PEAK,peak,levl,ovvw,ovwf,DGDA,MD5 ,pakt,kuki";

static bool is_among(const container_chunk *chunk, const char *names)
{
    const char *found = strstr(names, chunk->name);
    return found && (found - names) % (CHUNK_NAME_BYTES + 1) == 0;
}

bool chunk_is_usual(const container_chunk *chunk)
{
    return is_among(chunk, USUAL_CHUNKS);
}

bool chunk_peek(audio_container *self, int64_t offset, container_chunk *chunk)
{
    const container_type *type = self->type;
    const int header_bytes = type->name_bytes + type->size_bytes;
    uint8_t header[LONGEST_HEADER_BYTES];
    const size_t count = input_file_peek(self->file, offset, header, (size_t)header_bytes);
    const uint64_t size =
        number_at(header + type->name_bytes, type->size_bytes, type->is_big_endian);
    const int64_t bytes = (int64_t)MIN(size, (uint64_t)CONTAINER_FAR_OFFSET);
    *chunk = (container_chunk){"", offset, offset + header_bytes,
                               type->size_counts_header ? MAX(bytes - header_bytes, 0) : bytes};
    for (int i = 0; i < CHUNK_NAME_BYTES; i++) {
        chunk->name[i] = (char)(isprint(header[i]) ? header[i] : '?');
    }
    return count == (size_t)header_bytes;
}

int64_t chunk_end(const container_chunk *chunk)
{
    return chunk->body_offset + chunk->bytes;
}

int64_t chunk_padded_end(const audio_container *self, int64_t start, int64_t end)
{
    return start + (int64_t)round_up((size_t)(end - start), (size_t)self->type->alignment);
}

/// W64's names are GUIDs, but its sizes are long.
bool chunk_find(audio_container *self, int64_t offset, container_chunk *chunk)
{
    if (!self->type->audio_chunk || !chunk_peek(self, offset, chunk)) {
        return false;
    }
    const bool has_name = self->type->name_bytes > CHUNK_NAME_BYTES
                              ? chunk->bytes > 0
                              : chunk->name[0] != ' ' && !strchr(chunk->name, '?');
    return chunk_is_usual(chunk) || (has_name && chunk->bytes <= METADATA_MOST_BYTES &&
                                     input_file_reaches(self->file, chunk_end(chunk)));
}

/// Some writers leave out the padding, and some put litter in it.
int64_t chunk_next_after(audio_container *self, int64_t start, int64_t end)
{
    const int64_t aligned = chunk_padded_end(self, start, end);
    container_chunk chunk;
    if (aligned == end || (chunk_peek(self, aligned, &chunk) && chunk_is_usual(&chunk))) {
        return aligned;
    }
    return chunk_find(self, end, &chunk) ? end : aligned;
}

static void take_side_chunk(audio_container *self, const container_chunk *chunk)
{
    const size_t header_bytes = (size_t)(chunk->body_offset - chunk->offset);
    const size_t bytes = header_bytes + (size_t)chunk->bytes;
    uint8_t *whole = allocate_or_exit(bytes + CONTAINER_BODY_SLACK, 1);
    input_file_peek(self->file, chunk->offset, whole, bytes);
    if (is_among(chunk, ID3_CHUNKS)) {
        id3_read(self->metadata, whole + header_bytes, (size_t)chunk->bytes);
    } else if (!self->type->take(self, chunk, whole + header_bytes)) {
        opaque_records *kept = &self->metadata->chunks;
        byte_list_append(&kept->bytes, whole, round_up(bytes, (size_t)self->type->alignment));
        metadata_list(&kept->names, chunk->name);
    }
    free(whole);
}

bool chunk_list(audio_container *self, const container_chunk *chunk)
{
    if ((self->chunk_count & (self->chunk_count - 1)) == 0) {
        self->chunks = resize_or_exit(self->chunks, 2 * self->chunk_count + 1, sizeof *chunk);
    }
    self->chunks[self->chunk_count++] = *chunk;
    return self->chunk_count < MOST_CHUNKS ||
           input_file_fail(self->file, "it has over %d chunks", MOST_CHUNKS);
}

bool chunk_pass(audio_container *self, const container_chunk *chunk)
{
    if (chunk->bytes == 0 || is_among(chunk, FILLERS) || is_among(chunk, SAMPLE_SUMMARIES)) {
        return chunk_list(self, chunk);
    }
    const bool fits = chunk->bytes <= METADATA_MOST_BYTES - self->metadata_bytes;
    if (fits && !self->is_late && input_file_reaches(self->file, chunk_end(chunk))) {
        self->metadata_bytes += chunk->bytes;
        take_side_chunk(self, chunk);
    } else if (chunk->bytes > CHUNK_NAME_BYTES) {
        metadata_leave_out(self->metadata, "the %s chunk (%s)", chunk->name,
                           self->is_late ? "after the audio, in a pipe"
                                         : "cut off, or over 128 MB");
    }
    return chunk_list(self, chunk);
}
