// Decoding and testing. Threads share the decoder's work; audio that the source has to convert, or
// that comes from Ogg, is read by one at a time.
#include "tools/flac/task.h"

#include "common/util.h"
#include "tools/flac/foreign.h"
#include "tools/flac/outputs.h"
#include "tools/io/writer.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    PIECE_LENGTH = 1 << 14
};

typedef struct {
    audio_writer *writer; ///< NULL for a test
    foreign_file foreign;
    bool is_shared;
    bool has_enough; ///< --until is reached
    byte_list piece;
} decoding;

static bool warn(const flac_task *task, const char *problem)
{
    report_error("%s %s", task->file->input, problem);
    return !task->request->fails_on_warnings;
}

/// Gives the output the original's extension, unless the user has named it.
static bool find_foreign_metadata(flac_task *task, foreign_file *foreign)
{
    const flac_request *request = task->request;
    if (!foreign_restore(foreign, task->source->reader)) {
        return false;
    }
    if (!foreign->extension) {
        return warn(task, "has no foreign metadata") && request->foreign == FOREIGN_IF_PRESENT;
    }
    return outputs_fit_foreign_file(request, task->file, foreign->extension);
}

/// As in flac, a WAV file has the plain header only for up to two channels of 8 or 16 bits.
static bool open_writer(flac_task *task, decoding *self)
{
    const flac_request *request = task->request;
    writer_spec spec = {self->foreign.extension ? file_type_named("raw")
                                                : outputs_decoded_type(request, task->file->output),
                        task->source->format, .replaces = request->replaces};
    const audio_format *format = &spec.format;
    spec.is_extensible = request->is_extensible || (format->bits != 8 && format->bits != 16);
    if (self->foreign.extension) {
        spec.raw_storage = self->foreign.storage;
    } else if (spec.type->container == &raw_container) {
        spec.raw_storage =
            (sample_storage){0, request->raw_is_big_endian, request->raw_is_unsigned};
    }
    self->writer = writer_open(task->file->output, &spec);
    if (self->writer && request->keeps_attributes) {
        output_file_take_attributes(writer_file(self->writer), &task->source->reader->file.status);
    }
    if (self->writer) {
        writer_add_bytes(self->writer, self->foreign.head.at, self->foreign.head.count);
    }
    return self->writer != NULL;
}

static bool open_decoding(flac_task *task)
{
    const flac_request *request = task->request;
    const audio_reader *reader = task->source->reader;
    decoding *self = task->state = allocate_or_exit(1, sizeof *self);
    self->is_shared = reader->flac && request->bits == 0 && !request->ignores_sizes;
    if (reader->flac && !flac_decoder_info(reader->flac)->has_md5 &&
        !warn(task, "has no MD5, so only its frames' CRCs are checked")) {
        return false;
    }
    if (request->mode == FLAC_TEST) {
        return true;
    }
    return (request->foreign == FOREIGN_IGNORED || find_foreign_metadata(task, &self->foreign)) &&
           open_writer(task, self);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the decoder sets the signature
static bool take_pcm(void *context, uint8_t *pcm, int64_t position, int64_t length)
{
    flac_task *task = context;
    flac_source *source = task->source;
    decoding *self = task->state;
    const int64_t first = MAX(position, source->start), end = MIN(position + length, source->end);
    flac_source_note_position(source, position + length);
    if (self->writer && first < end &&
        !writer_write(self->writer, pcm + audio_pcm_bytes(&source->format, first - position),
                      end - first)) {
        task->has_failed = true;
    }
    self->has_enough = position + length >= source->end;
    return !task->has_failed && !self->has_enough;
}

static bool copy_piece(flac_task *task, decoding *self)
{
    uint8_t *pcm = byte_list_reserve(
        &self->piece, audio_pcm_bytes(&task->source->format, PIECE_LENGTH) + FLAC_PCM_SLACK);
    const int64_t length = flac_source_read(task->source, pcm, PIECE_LENGTH);
    task->has_failed = length < 0 || (self->writer && !writer_write(self->writer, pcm, length));
    return length == PIECE_LENGTH && !task->has_failed;
}

static bool decode_piece(flac_task *task, flac_worker *worker)
{
    decoding *self = task->state;
    if (self->is_shared) {
        worker->decoding = worker->decoding ? worker->decoding : flac_decoder_worker_new();
        if (!worker->decoding) {
            task->has_failed = !report_error("%s", flac_status_text(FLAC_NO_MEMORY));
            return false;
        }
        return flac_decoder_work(task->source->reader->flac, worker->decoding, take_pcm, task);
    }
    pthread_mutex_lock(&task->reading);
    const bool has_more = !task->has_ended && copy_piece(task, self);
    task->has_ended = !has_more;
    pthread_mutex_unlock(&task->reading);
    return has_more;
}

static bool check_shared_work(flac_task *task, const decoding *self)
{
    audio_reader *reader = task->source->reader;
    const flac_status status = flac_decoder_status(reader->flac);
    if (status != FLAC_OK && !self->has_enough) {
        return reader_report_flac(reader, status);
    }
    return flac_source_check_end(task->source);
}

/// As from flac, the output has no tags. That is only news if the input is to go.
static bool accepts_losses(const flac_task *task, const decoding *self)
{
    return !task->request->deletes_input || self->foreign.extension ||
           !metadata_report_losses(&task->source->reader->metadata, task->file->output,
                                   HOLDS_SPEAKERS) ||
           !task->request->fails_on_warnings;
}

static bool finish_decoding(flac_task *task)
{
    decoding *self = task->state;
    bool succeeded = !task->has_failed && (!self->is_shared || check_shared_work(task, self)) &&
                     accepts_losses(task, self);
    if (succeeded && self->writer) {
        writer_add_bytes(self->writer, self->foreign.tail.at, self->foreign.tail.count);
        succeeded = writer_commit(self->writer);
    } else {
        writer_discard(self->writer);
    }
    free(self->foreign.head.at);
    free(self->foreign.tail.at);
    free(self->piece.at);
    free(self);
    return succeeded;
}

const flac_method flac_decoding = {open_decoding, decode_piece, NULL, finish_decoding};
