#include "tools/flac/encoding.h"

#include "common/util.h"
#include "tools/flac/source.h"
#include "tools/io/writer.h"
#include "tools/report.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct flac_encoding {
    const flac_request *request;
    const char *input_path, *output_path;

    atomic_bool failed;
    _Atomic double progress;

    pthread_mutex_t reading;
    bool opened, ended;
    flac_source source;
    int64_t length_read;

    output_file *output;
    flac_encoder *encoder;
};

flac_encoding *encoding_new(const flac_request *request, const char *input, const char *output)
{
    flac_encoding *encoding = allocate_or_exit(1, sizeof *encoding);
    *encoding = (flac_encoding){
        .request = request,
        .input_path = input,
        .output_path = output,
        .reading = PTHREAD_MUTEX_INITIALIZER,
    };
    return encoding;
}

static bool open_output(flac_encoding *encoding)
{
    output_file *output = output_file_open(encoding->output_path, encoding->request->replace);
    encoding->output = output;
    if (output) {
        output_file_take_attributes(output, &encoding->source.reader->file.status);
    }
    return output && (!isatty(output_file_descriptor(output)) ||
                      report_error("FLAC is not for a terminal; name a file with -o"));
}

/// Reports the first failure alone.
static bool check(flac_encoding *encoding, flac_status status)
{
    if (status != FLAC_OK && !atomic_exchange(&encoding->failed, true) &&
        status != FLAC_CALLBACK_FAILED) {
        report_error("cannot encode %s: %s", encoding->input_path, flac_status_text(status));
    }
    return status == FLAC_OK;
}

static bool open_files(flac_encoding *encoding)
{
    flac_source *source = &encoding->source;
    if (!flac_source_open(source, encoding->input_path, encoding->request) ||
        (encoding->output_path && !open_output(encoding))) {
        return false;
    }
    const audio_format *format = &source->reader->format;
    const flac_sink sink = encoding->output ? writer_flac_sink(encoding->output) : (flac_sink){0};
    const flac_encoder_spec spec = {
        source->stream,
        format->frames_are_exact || sink.rewrite_head || !sink.write ? format->frames : 0,
        &source->reader->metadata.flac,
        sink,
        FLAC_USUAL_PADDING_BYTES,
        .verifies = encoding->request->verify};
    return check(encoding, flac_encoder_new(&encoding->encoder, &spec));
}

/// Returns the length, which is 0 at the end of the input, or -1. Needs the reading lock.
static int64_t read_chunk(flac_encoding *encoding, flac_worker *worker)
{
    if (!encoding->opened) {
        encoding->opened = true;
        if (!open_files(encoding)) {
            return -1;
        }
    }
    if (!worker->encoding) {
        worker->encoding =
            flac_encoder_worker_new(encoding->encoder, encoding->request->input_count > 1);
    }
    if (!check(encoding, worker->encoding ? FLAC_OK : FLAC_NO_MEMORY)) {
        return -1;
    }
    const int32_t wanted = flac_encoder_chunk_length(encoding->encoder);
    const int64_t length =
        flac_source_read(&encoding->source, flac_encoder_worker_pcm(worker->encoding), wanted);
    encoding->length_read += MAX(length, 0);
    encoding->ended = length < wanted;
    const int64_t expected = encoding->source.reader->format.frames;
    if (expected > 0) {
        encoding->progress = (double)MIN(encoding->length_read, expected) / (double)expected;
    }
    return length;
}

bool encoding_work(flac_encoding *encoding, flac_worker *worker)
{
    pthread_mutex_lock(&encoding->reading);
    const int64_t position = encoding->length_read;
    const int64_t length = encoding->ended || encoding->failed ? 0 : read_chunk(encoding, worker);
    if (length < 0) {
        encoding->failed = true;
    }
    pthread_mutex_unlock(&encoding->reading);
    if (length > 0) {
        gpu_queue_select(flac_encoder_worker_queue(worker->encoding),
                         worker->may_use_gpu ? BACKEND_AUTO : BACKEND_CPU);
        check(encoding,
              flac_encoder_submit(encoding->encoder, worker->encoding, position, (int32_t)length));
    }
    return length > 0;
}

void encoding_flush(flac_encoding *encoding, flac_worker *worker)
{
    if (encoding->encoder && worker->encoding) {
        check(encoding, flac_encoder_flush(encoding->encoder, worker->encoding));
    }
}

bool encoding_can_pause(const flac_encoding *encoding)
{
    return encoding->source.reader && !encoding->source.reader->file.is_pipe;
}

double encoding_progress(const flac_encoding *encoding)
{
    return encoding->progress;
}

flac_outcome encoding_finish(flac_encoding *encoding)
{
    flac_totals totals = {0};
    bool succeeded = !encoding->failed &&
                     check(encoding, flac_encoder_finish(encoding->encoder, &totals)) &&
                     flac_source_confirm(&encoding->source, totals.md5);
    if (encoding->output && succeeded) {
        succeeded = output_file_commit(encoding->output);
    } else {
        output_file_discard(encoding->output);
    }
    if (succeeded && encoding->output_path) {
        metadata_report_losses(&encoding->source.reader->metadata, encoding->output_path,
                               FLAC_HOLDS);
    }
    const flac_outcome outcome = {succeeded, encoding->source.stream, totals.length,
                                  totals.frame_bytes, totals.file_bytes};
    flac_source_close(&encoding->source);
    flac_encoder_free(encoding->encoder);
    free(encoding);
    return outcome;
}
