// Encoding, for `warpfx flac` and `warpfx size`. Threads take turns to read a chunk, and give it to
// the encoder.
#include "tools/flac/task.h"

#include "common/util.h"
#include "tools/flac/additions.h"
#include "tools/flac/cue_sheet.h"
#include "tools/flac/foreign.h"
#include "tools/flac/in_place.h"
#include "tools/flac/seek_points.h"
#include "tools/io/writer.h"
#include "tools/report.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    output_file *output; ///< NULL if only the size is wanted
    flac_encoder *encoder;
    int64_t length_read;
    bool has_foreign_metadata;
} encoding;

/// Reports the first failure alone.
static bool check(flac_task *task, flac_status status)
{
    if (status != FLAC_OK && !atomic_exchange(&task->has_failed, true) &&
        status != FLAC_CALLBACK_FAILED) {
        report_error("cannot encode %s: %s%s", task->file->input, flac_status_text(status),
                     status == FLAC_NOT_SUBSET ? "; --lax allows that" : "");
    }
    return status == FLAC_OK;
}

static bool open_output(flac_task *task, encoding *self)
{
    audio_reader *reader = task->source->reader;
    self->output = task->is_in_place
                       ? in_place_open(reader)
                       : output_file_open(task->file->output, task->request->replaces);
    if (self->output && task->request->keeps_attributes) {
        output_file_take_attributes(self->output, &reader->file.status);
    }
    return self->output && (!isatty(output_file_descriptor(self->output)) ||
                            report_error("FLAC is not for a terminal; name a file with -o"));
}

/// Returns whether there was such a block.
static bool drop_blocks(flac_metadata *metadata, bool (*is_dropped)(const flac_item *block))
{
    const size_t count = metadata->blocks.count;
    flac_metadata_remove_blocks(metadata, is_dropped);
    return metadata->blocks.count < count;
}

static bool is_cue_sheet(const flac_item *block)
{
    return block->type == FLAC_BLOCK_CUESHEET;
}

static void drop_outdated_blocks(const flac_request *request, audio_metadata *metadata)
{
    const bool is_cut = request->skip.is_given || request->until.is_given;
    if ((is_cut || request->cue_sheet_path) && drop_blocks(&metadata->flac, is_cue_sheet) &&
        !request->cue_sheet_path) {
        metadata_leave_out(metadata, "the cue sheet");
    }
    if ((is_cut || request->bits > 0) && drop_blocks(&metadata->flac, foreign_is_block)) {
        metadata_leave_out(metadata, "the foreign metadata");
    }
}

static bool add_cue_sheet(flac_task *task)
{
    const flac_source *source = task->source;
    if (!source->format.frames_are_exact) {
        return report_error("a cue sheet needs the audio's length, which %s doesn't state",
                            task->file->input);
    }
    byte_list body = {0};
    const bool added =
        cue_sheet_read(&body, task->request->cue_sheet_path, &task->outcome.format,
                       source->format.frames) &&
        check(task, flac_metadata_add_block(&source->reader->metadata.flac, FLAC_BLOCK_CUESHEET,
                                            body.at, body.count));
    free(body.at);
    return added;
}

/// FLAC input keeps its foreign metadata in any case.
static bool add_foreign_metadata(flac_task *task, encoding *self)
{
    audio_reader *reader = task->source->reader;
    const foreign_wish wish = (foreign_wish)task->request->foreign;
    if (wish == FOREIGN_IGNORED || reader->flac) {
        return true;
    }
    const char *obstacle = foreign_obstacle(reader);
    if (obstacle) {
        report_error("cannot keep the foreign metadata of %s: %s", reader->path, obstacle);
        return wish == FOREIGN_IF_PRESENT && !task->request->fails_on_warnings;
    }
    self->has_foreign_metadata = true;
    return foreign_store(reader);
}

static bool gather_metadata(flac_task *task, encoding *self)
{
    audio_metadata *metadata = &task->source->reader->metadata;
    drop_outdated_blocks(task->request, metadata);
    return (!task->request->cue_sheet_path || add_cue_sheet(task)) &&
           check(task, additions_apply(&metadata->flac, &task->request->additions)) &&
           add_foreign_metadata(task, self);
}

/// In place, a file keeps the room that it had for tags.
static int32_t choose_padding(const flac_task *task)
{
    const int wish = task->request->padding_bytes;
    if (wish != REQUEST_UNSET) {
        return wish == REQUEST_NONE || wish == 0 ? FLAC_NO_PADDING : wish;
    }
    return task->is_in_place
               ? (int32_t)MIN(flac_decoder_info(task->source->reader->flac)->padding_bytes,
                              FLAC_MAX_BLOCK_BYTES)
               : FLAC_USUAL_PADDING_BYTES;
}

static bool open_encoding(flac_task *task)
{
    const flac_request *request = task->request;
    const audio_format *format = &task->source->format;
    encoding *self = task->state = allocate_or_exit(1, sizeof *self);
    flac_encoder_spec spec = {.metadata = &task->source->reader->metadata.flac,
                              .md5_pool = task->md5_pool,
                              .verifies =
                                  request->verifies || request->deletes_input || task->is_in_place};
    if (!check(task,
               flac_stream_from_settings(&spec.stream, task->outcome.format, &request->settings)) ||
        (task->file->output && !open_output(task, self)) || !gather_metadata(task, self)) {
        return false;
    }
    spec.sink = self->output ? writer_flac_sink(self->output) : (flac_sink){0};
    spec.length =
        format->frames_are_exact || spec.sink.rewrite_head || !spec.sink.write ? format->frames : 0;
    spec.padding_bytes = choose_padding(task);
    flac_seek_plan plan;
    byte_list positions = {0};
    spec.seek_plan = seek_points_plan(&plan, &positions, request, &spec) ? &plan : NULL;
    const flac_status status = flac_encoder_new(&self->encoder, &spec);
    free(positions.at);
    return check(task, status);
}

/// Returns the length, which is 0 at the end of the input. Needs the reading lock.
static int64_t read_chunk(flac_task *task, encoding *self, flac_worker *worker)
{
    if (!worker->encoding) {
        worker->encoding = flac_encoder_worker_new(self->encoder, worker->serves_many_files);
    }
    if (!check(task, worker->encoding ? FLAC_OK : FLAC_NO_MEMORY)) {
        return 0;
    }
    const int32_t wanted = flac_encoder_chunk_length(self->encoder);
    const int64_t length =
        flac_source_read(task->source, flac_encoder_worker_pcm(worker->encoding), wanted);
    if (length < 0) {
        task->has_failed = true;
        return 0;
    }
    task->has_ended = length < wanted;
    self->length_read += length;
    return length;
}

static bool encode_chunk(flac_task *task, flac_worker *worker)
{
    encoding *self = task->state;
    pthread_mutex_lock(&task->reading);
    const int64_t position = self->length_read;
    const int64_t length = task->has_ended || task->has_failed ? 0 : read_chunk(task, self, worker);
    pthread_mutex_unlock(&task->reading);
    if (length > 0) {
        gpu_queue_select(flac_encoder_worker_queue(worker->encoding),
                         worker->may_use_gpu ? BACKEND_AUTO : BACKEND_CPU);
        check(task,
              flac_encoder_submit(self->encoder, worker->encoding, position, (int32_t)length));
    }
    return length > 0;
}

static void leave_encoding(flac_task *task, flac_worker *worker)
{
    if (worker->encoding) {
        check(task, flac_encoder_flush(((encoding *)task->state)->encoder, worker->encoding));
    }
}

/// A file is only recompressed if it shrinks, unless its metadata is to change.
static bool complete_in_place(flac_task *task, encoding *self)
{
    flac_outcome *outcome = &task->outcome;
    const int64_t bytes = in_place_complete(self->output, task->source->reader);
    outcome->is_kept =
        bytes >= outcome->input_bytes && !flac_request_changes_metadata(task->request);
    outcome->totals.file_bytes = outcome->is_kept ? outcome->input_bytes : bytes;
    return bytes >= 0;
}

static bool commit(flac_task *task, encoding *self)
{
    if (task->is_in_place && !complete_in_place(task, self)) {
        return false;
    }
    const audio_reader *reader = task->source->reader;
    const bool has_losses =
        !self->has_foreign_metadata &&
        (metadata_report_losses(&reader->metadata, task->file->output, FLAC_HOLDS) ||
         (reader->container && reader->container->has_stray_bytes));
    if (task->outcome.is_kept || (has_losses && task->request->fails_on_warnings)) {
        return task->outcome.is_kept;
    }
    output_file *output = self->output;
    self->output = NULL;
    return output_file_commit(output);
}

static bool finish_encoding(flac_task *task)
{
    encoding *self = task->state;
    flac_totals *totals = &task->outcome.totals;
    const bool succeeded =
        !task->has_failed && check(task, flac_encoder_finish(self->encoder, totals)) &&
        flac_source_confirm(task->source, totals->md5) && (!self->output || commit(task, self));
    output_file_discard(self->output);
    flac_encoder_free(self->encoder);
    free(self);
    return succeeded;
}

const flac_method flac_encoding = {open_encoding, encode_chunk, leave_encoding, finish_encoding};
