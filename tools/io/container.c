// A header's size for the audio may be right, a placeholder that a writer to a pipe had to give,
// too large because the file is cut off, or too small because a recorder crashed. So the audio ends
// where its size says only if the file gets that far, and a chunk, a tag or nothing follows there.
#include "tools/io/container.h"

#include "common/util.h"
#include "tools/io/chunk.h"
#include "tools/io/id3.h"
#include "tools/io/trailer.h"
#include "tools/report.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum {
    MOST_STRAY_BYTES = 1024,      // After the audio. More is likelier to be audio than litter.
    FILE_TRAILER_BYTES = 1 << 18, // How far from the end of a stream its closing chunks may start
    PIPE_TRAILER_BYTES = 1 << 13  // A pipe's audio is held back by as much
};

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

/// The file's end if appended tags start here. Those from `read_offset` on have been read.
static int64_t after_trailer(audio_container *self, int64_t offset, int64_t read_offset)
{
    if (offset < read_offset && !trailer_starts(self->file, offset)) {
        return offset;
    }
    if (offset < read_offset) {
        metadata_leave_out(self->metadata, TRAILER_UNREAD);
    }
    input_file_reaches(self->file, INPUT_SIZE_UNKNOWN - 1);
    return self->file->size;
}

/// Reads all that follows the audio, and makes sure that it is not more of it.
static bool read_rest(audio_container *self)
{
    input_file *file = self->file;
    self->is_settled = true;
    bool has_closing_chunk = false;
    container_chunk chunk;
    int64_t offset = chunk_next_after(self, self->audio_offset, self->audio_end);
    const int64_t end = trailer_read(file, self->audio_end, &self->appended_tags);
    for (;;) {
        offset = after_trailer(self, after_zeros(file, offset), end);
        const int64_t tag_bytes = id3_pass_tag(file, offset, self->metadata, self->is_late);
        const bool is_more_audio =
            container_identify(file, offset) ||
            (self->type->audio_chunk && input_file_matches(file, offset, self->type->audio_chunk));
        if (tag_bytes > 0) {
            offset += tag_bytes;
        } else if (!is_more_audio && chunk_find(self, offset, &chunk)) {
            if (!chunk_pass(self, &chunk)) {
                return false;
            }
            has_closing_chunk |= chunk_is_usual(&chunk);
            offset = chunk_next_after(self, offset, chunk_end(&chunk));
        } else if (is_more_audio || (!has_closing_chunk &&
                                     input_file_reaches(file, offset + MOST_STRAY_BYTES + 1))) {
            return input_file_fail(file, "it goes on after the audio that its header states; %s",
                                   is_more_audio ? "split it where the next header starts"
                                                 : INPUT_CURE);
        } else {
            break;
        }
    }
    metadata_fill_gaps(&self->plain_tags, &self->appended_tags);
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
    for (int count = 0; count < 16 && chunk_peek(self, offset, &chunk); count++) {
        offset = chunk_padded_end(self, offset, chunk_end(&chunk));
        if (offset == self->file->size || chunk_end(&chunk) == self->file->size) {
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
        if (count - at < CHUNK_NAME_BYTES || !isalpha(bytes[at]) || !isalpha(bytes[at + 1])) {
            continue;
        }
        memcpy(chunk.name, bytes + at, CHUNK_NAME_BYTES);
        if ((isupper(bytes[at + 2]) && trailer_starts(file, first + (int64_t)at)) ||
            (self->type->audio_chunk && strlen(chunk.name) == CHUNK_NAME_BYTES &&
             chunk_is_usual(&chunk) && closes_the_file(self, first + (int64_t)at))) {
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
    const int64_t next = chunk_next_after(self, self->audio_offset, self->audio_end);
    container_chunk chunk;
    return !self->is_open_ended || !input_file_reaches(self->file, next + 1) ||
           (chunk_find(self, next, &chunk) &&
            (chunk_is_usual(&chunk) ||
             (chunk_end(&chunk) <= self->outer_end && self->audio_end > self->audio_offset)));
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
    self->audio_end = chunk_end(chunk);
    self->type->take(self, chunk, start);
    self->audio_end = CLAMP(self->audio_end, self->audio_offset, CONTAINER_FAR_OFFSET);
    self->is_open_ended |= is_placeholder(self->audio_end - self->audio_offset);
    return chunk_list(self, chunk);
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
        chunk_peek(self, self->start, &chunk);
        self->outer_end = chunk_end(&chunk);
        offset = chunk.body_offset + type->name_bytes;
    }
    while (chunk_peek(self, offset, &chunk) && strcmp(chunk.name, type->audio_chunk) != 0) {
        if (!chunk_pass(self, &chunk)) {
            return false;
        }
        offset = chunk_next_after(self, offset, chunk_end(&chunk));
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
        metadata_release(&container->appended_tags);
        free(container->chunks);
        free(container);
    }
}
