// A header's size for the audio may be right, a placeholder that a writer to a pipe had to give,
// too large because the file is cut off, or too small because a recorder crashed. So the audio ends
// where its size says only if the file gets that far, and a chunk, a tag or nothing follows there.
#include "tools/io/container.h"

#include "common/util.h"
#include "tools/io/id3.h"
#include "tools/report.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum {
    NAME_BYTES = 4,
    LONGEST_HEADER_BYTES = 24,
    MOST_CHUNKS = 1 << 16,
    MOST_METADATA_BYTES = INPUT_MAX_LOOKAHEAD_BYTES / 2,
    MOST_STRAY_BYTES = 1024,      // After the audio. More is likelier to be audio than litter.
    FILE_TRAILER_BYTES = 1 << 18, // How far from the end of a stream its closing chunks may start
    PIPE_TRAILER_BYTES = 1 << 13  // A pipe's audio is held back by as much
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
    return found && (found - names) % (NAME_BYTES + 1) == 0;
}

const container_type *container_identify(input_file *file, int64_t offset)
{
    const container_type *const types[] = {&wav_container,  &rifx_container, &rf64_container,
                                           &bw64_container, &w64_container,  &aiff_container,
                                           &caf_container,  &au_container};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const int64_t form_offset = offset + types[i]->name_bytes + types[i]->size_bytes;
        if (input_file_matches(file, offset, types[i]->magic) &&
            (!types[i]->form || input_file_matches(file, form_offset, types[i]->form))) {
            return types[i];
        }
    }
    return NULL;
}

void container_set_samples(audio_container *container, sample_kind kind, int bits)
{
    const int bytes = container->storage.bytes;
    audio_format *format = &container->format;
    format->kind = kind;
    if (audio_is_companded(format)) {
        format->bits = bytes == 1 ? 16 : 0;
    } else if (kind == SAMPLES_FLOAT) {
        format->bits = bytes == 4 || bytes == 8 ? 8 * bytes : 0;
    } else {
        format->bits = bytes <= 4 && bits <= 8 * bytes ? bits : 0;
    }
    container->storage.is_unsigned &= kind == SAMPLES_INTEGER;
}

int64_t container_frame_bytes(const audio_container *container)
{
    const int channels = CLAMP(container->format.channels, 1, AUDIO_MAX_CHANNELS);
    return container->format.bits > 0 ? channels * container->storage.bytes : 1;
}

static bool peek_chunk(audio_container *self, int64_t offset, container_chunk *chunk)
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
    for (int i = 0; i < NAME_BYTES; i++) {
        chunk->name[i] = (char)(isprint(header[i]) ? header[i] : '?');
    }
    return count == (size_t)header_bytes;
}

static int64_t end_of(const container_chunk *chunk)
{
    return chunk->body_offset + chunk->bytes;
}

static int64_t padded_end(const audio_container *self, int64_t start, int64_t end)
{
    return start + (int64_t)round_up((size_t)(end - start), (size_t)self->type->alignment);
}

/// Whether bytes that might be audio are a chunk. W64's names are GUIDs, but its sizes are long.
static bool finds_chunk(audio_container *self, int64_t offset, container_chunk *chunk)
{
    if (!self->type->audio_chunk || !peek_chunk(self, offset, chunk)) {
        return false;
    }
    const bool has_name = self->type->name_bytes > NAME_BYTES
                              ? chunk->bytes > 0
                              : chunk->name[0] != ' ' && !strchr(chunk->name, '?');
    return is_among(chunk, USUAL_CHUNKS) || (has_name && chunk->bytes <= MOST_METADATA_BYTES &&
                                             input_file_reaches(self->file, end_of(chunk)));
}

/// Where the next chunk starts. Some writers leave out the padding, and some put litter in it.
static int64_t next_after(audio_container *self, int64_t start, int64_t end)
{
    const int64_t aligned = padded_end(self, start, end);
    container_chunk chunk;
    if (aligned == end || (peek_chunk(self, aligned, &chunk) && is_among(&chunk, USUAL_CHUNKS))) {
        return aligned;
    }
    return finds_chunk(self, end, &chunk) ? end : aligned;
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

static bool list_chunk(audio_container *self, const container_chunk *chunk)
{
    if ((self->chunk_count & (self->chunk_count - 1)) == 0) {
        self->chunks = resize_or_exit(self->chunks, 2 * self->chunk_count + 1, sizeof *chunk);
    }
    self->chunks[self->chunk_count++] = *chunk;
    return self->chunk_count < MOST_CHUNKS ||
           input_file_fail(self->file, "it has over %d chunks", MOST_CHUNKS);
}

static bool pass_side_chunk(audio_container *self, const container_chunk *chunk)
{
    if (chunk->bytes == 0 || is_among(chunk, FILLERS) || is_among(chunk, SAMPLE_SUMMARIES)) {
        return list_chunk(self, chunk);
    }
    const bool fits = chunk->bytes <= MOST_METADATA_BYTES - self->metadata_bytes;
    if (fits && !self->is_late && input_file_reaches(self->file, end_of(chunk))) {
        self->metadata_bytes += chunk->bytes;
        take_side_chunk(self, chunk);
    } else if (chunk->bytes > NAME_BYTES) {
        char *item = format_or_exit("the %s chunk (%s)", chunk->name,
                                    self->is_late ? "after the audio, in a pipe"
                                                  : "cut off, or over 128 MB");
        metadata_list(&self->metadata->left_out, item);
        free(item);
    }
    return list_chunk(self, chunk);
}

static int64_t after_zeros(input_file *file, int64_t offset)
{
    uint8_t bytes[256];
    size_t count = 0;
    while ((count = input_file_peek(file, offset, bytes, sizeof bytes)) > 0 &&
           all_zero(bytes, count)) {
        offset += (int64_t)count;
    }
    for (size_t i = 0; i < count && bytes[i] == 0; i++) {
        offset++;
    }
    return offset;
}

/// Reads all that follows the audio, and makes sure that it is not more of it.
static bool read_rest(audio_container *self)
{
    input_file *file = self->file;
    self->is_settled = true;
    bool has_closing_chunk = false;
    container_chunk chunk;
    int64_t offset = next_after(self, self->audio_offset, self->audio_end);
    for (;;) {
        offset = after_zeros(file, offset);
        const int64_t tag_bytes = id3_pass_tag(file, offset, self->metadata, self->is_late);
        const bool is_more_audio =
            container_identify(file, offset) ||
            (self->type->audio_chunk && input_file_matches(file, offset, self->type->audio_chunk));
        if (tag_bytes > 0) {
            offset += tag_bytes;
        } else if (!is_more_audio && finds_chunk(self, offset, &chunk)) {
            if (!pass_side_chunk(self, &chunk)) {
                return false;
            }
            has_closing_chunk |= is_among(&chunk, USUAL_CHUNKS);
            offset = next_after(self, offset, end_of(&chunk));
        } else if (is_more_audio || (!has_closing_chunk &&
                                     input_file_reaches(file, offset + MOST_STRAY_BYTES + 1))) {
            return input_file_fail(file, "it goes on after the audio that its header states; %s",
                                   is_more_audio ? "split it where the next header starts"
                                                 : INPUT_CURE);
        } else {
            break;
        }
    }
    self->has_stray_bytes = input_file_reaches(file, offset + 1) && !self->is_open_ended;
    if (self->has_stray_bytes) {
        report_error("%s ends with bytes that are no chunk; they are left out, unless "
                     "--ignore-chunk-sizes makes audio of them",
                     file->path);
    }
    return !file->error || input_file_fail(file, "it is unreadable");
}

/// Whether the bytes from `offset` on are chunks that fill the file exactly.
static bool closes_the_file(audio_container *self, int64_t offset)
{
    container_chunk chunk;
    for (int count = 0; count < 16 && peek_chunk(self, offset, &chunk); count++) {
        offset = padded_end(self, offset, end_of(&chunk));
        if (offset == self->file->size || end_of(&chunk) == self->file->size) {
            return true;
        }
    }
    return false;
}

/// The end of audio of no known length: where the tags and markers that close a stream begin.
static int64_t find_trailer(audio_container *self)
{
    input_file *file = self->file;
    const int64_t first =
        MAX(MAX(self->audio_offset, file->position), file->size - FILE_TRAILER_BYTES);
    const size_t count = (size_t)MAX(file->size - first, 0);
    uint8_t *bytes = allocate_or_exit(count, 1);
    input_file_peek(file, first, bytes, count);
    size_t at = 0;
    for (; at < count; at++) {
        container_chunk chunk = {""};
        const size_t left = count - at;
        if (left < NAME_BYTES || !isalpha(bytes[at]) || !isalpha(bytes[at + 1])) {
            continue;
        }
        memcpy(chunk.name, bytes + at, NAME_BYTES);
        if ((left == ID3V1_BYTES && memcmp(bytes + at, "TAG", 3) == 0) ||
            (self->type->audio_chunk && strlen(chunk.name) == NAME_BYTES &&
             is_among(&chunk, USUAL_CHUNKS) && closes_the_file(self, first + (int64_t)at))) {
            break;
        }
    }
    free(bytes);
    return first + (int64_t)at;
}

/// Whether audio that is stated to pass the file's end is whole all the same.
static bool is_only_overstated(const audio_container *self)
{
    const int64_t size = self->file->size - self->start;
    const int64_t stated = self->audio_end - self->audio_offset;
    const int64_t frame_bytes = container_frame_bytes(self);
    const bool counts_the_head = stated == size || stated == size - 8;
    return self->outer_end == self->file->size || counts_the_head ||
           (self->file->size - self->audio_offset) / frame_bytes == stated / frame_bytes;
}

static bool ends_as_stated(audio_container *self)
{
    const int64_t next = next_after(self, self->audio_offset, self->audio_end);
    container_chunk chunk;
    return !self->is_open_ended || !input_file_reaches(self->file, next + 1) ||
           (finds_chunk(self, next, &chunk) &&
            (is_among(&chunk, USUAL_CHUNKS) ||
             (end_of(&chunk) <= self->outer_end && self->audio_end > self->audio_offset)));
}

/// Makes sure that all up to `horizon` is audio, or finds where the audio ends.
static bool settle_end(audio_container *self, int64_t horizon)
{
    input_file *file = self->file;
    if (self->audio_end <= horizon && input_file_reaches(file, self->audio_end)) {
        if (ends_as_stated(self)) {
            return read_rest(self);
        }
        self->audio_end = CONTAINER_FAR_OFFSET;
    }
    const bool may_have_trailer = self->is_open_ended || self->outer_end < self->audio_end;
    if (input_file_reaches(file, horizon + (may_have_trailer ? PIPE_TRAILER_BYTES : 0)) ||
        self->audio_end <= file->size) {
        return true;
    }
    if (file->size < self->audio_offset) {
        return input_file_fail(file, "it is cut off before its audio");
    }
    if (!self->is_open_ended && !is_only_overstated(self)) {
        return input_file_fail(file, "it is cut off after %lld of its %lld bytes; %s",
                               (long long)file->size, (long long)self->audio_end, INPUT_CURE);
    }
    self->audio_end = find_trailer(self);
    return read_rest(self);
}

/// A writer that can't know the length states none, or a huge round number, less some bytes of
/// header or of a last frame.
static bool is_placeholder(int64_t bytes)
{
    const int64_t round = 1 << 24, slack = 1 << 17, decimal_round = 1000000000;
    const bool is_round = (bytes + slack) % round <= 2 * slack || bytes % decimal_round == 0;
    return bytes <= 0 || bytes > CONTAINER_FAR_OFFSET / 2 ||
           (bytes >= decimal_round && bytes <= UINT32_MAX && is_round);
}

static bool take_audio_chunk(audio_container *self, const container_chunk *chunk)
{
    uint8_t start[CONTAINER_BODY_SLACK] = {0};
    input_file_peek(self->file, chunk->body_offset, start, sizeof start / 2);
    self->audio_offset = chunk->body_offset;
    self->audio_end = end_of(chunk);
    self->type->take(self, chunk, start);
    self->audio_end = CLAMP(self->audio_end, self->audio_offset, CONTAINER_FAR_OFFSET);
    self->is_open_ended |= is_placeholder(self->audio_end - self->audio_offset);
    return list_chunk(self, chunk);
}

static bool read_up_to_audio(audio_container *self)
{
    const container_type *type = self->type;
    container_chunk chunk = {"", self->start, self->start};
    if (!type->audio_chunk) {
        return take_audio_chunk(self, &chunk);
    }
    int64_t offset = self->start + type->name_bytes + 4;
    if (type->form) {
        peek_chunk(self, self->start, &chunk);
        self->outer_end = end_of(&chunk);
        offset = chunk.body_offset + type->name_bytes;
    }
    while (peek_chunk(self, offset, &chunk) && strcmp(chunk.name, type->audio_chunk) != 0) {
        if (!pass_side_chunk(self, &chunk)) {
            return false;
        }
        offset = next_after(self, offset, end_of(&chunk));
    }
    return input_file_reaches(self->file, chunk.body_offset)
               ? take_audio_chunk(self, &chunk)
               : input_file_fail(self->file, "it is damaged or cut off before its audio");
}

/// Outputs need the tags before the audio, so a pipe that announces chunks after it is copied
/// first.
static bool needs_seeking(const audio_container *self)
{
    const bool announces_chunks =
        self->type->form && !self->is_open_ended && !is_placeholder(self->outer_end) &&
        self->outer_end > self->audio_end + 2 * (int64_t)self->type->name_bytes;
    return announces_chunks || self->format.bits == 0;
}

bool container_read_chunks(audio_container *container)
{
    input_file *file = container->file;
    container->metadata->chunk_type = container->type->name;
    if (!read_up_to_audio(container) ||
        (file->is_pipe && needs_seeking(container) && !input_file_spool(file)) ||
        (!file->is_pipe && !settle_end(container, CONTAINER_FAR_OFFSET))) {
        return false;
    }
    metadata_fill_gaps(container->metadata, &container->plain_tags);
    container->is_late = true;
    const audio_format *format = &container->format;
    return (container->has_format && format->rate > 0 && format->rate < INT_MAX &&
            format->channels > 0) ||
           input_file_fail(file, "its header states no usable format");
}

int64_t container_read_audio(audio_container *container, void *bytes, size_t count)
{
    input_file *file = container->file;
    if (!container->is_settled && !settle_end(container, file->position + (int64_t)count)) {
        return -1;
    }
    const int64_t left = MAX(container->audio_end - file->position, 0);
    const size_t got = input_file_read(file, bytes, MIN(count, (size_t)left));
    return !file->error || input_file_fail(file, "it is unreadable") ? (int64_t)got : -1;
}

void container_free(audio_container *container)
{
    if (container) {
        metadata_release(&container->plain_tags);
        free(container->chunks);
        free(container);
    }
}
