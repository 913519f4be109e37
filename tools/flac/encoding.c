#include "tools/flac/encoding.h"

#include "common/util.h"
#include "tools/flac/source.h"
#include "tools/flac_output.h"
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

    flac_destination destination;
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
    encoding->destination.file = output;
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
    flac_metadata metadata = {0};
    bool opened = flac_source_open(source, encoding->input_path, encoding->request, &metadata) &&
                  (!encoding->output_path || open_output(encoding));
    if (opened) {
        const flac_encoder_spec spec = {
            source->stream,
            source->length,
            &metadata,
            encoding->output_path ? flac_sink_for(&encoding->destination) : (flac_sink){0},
            FLAC_USUAL_PADDING_BYTES,
            .verifies = encoding->request->verify};
        opened = check(encoding, flac_encoder_new(&encoding->encoder, &spec));
    }
    flac_metadata_release(&metadata);
    return opened;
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
    if (encoding->source.length > 0) {
        encoding->progress = (double)encoding->length_read / (double)encoding->source.length;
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
    return encoding->source.is_file;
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
    if (encoding->destination.file && succeeded) {
        succeeded = output_file_commit(encoding->destination.file);
    } else {
        output_file_discard(encoding->destination.file);
    }
    const flac_outcome outcome = {succeeded, encoding->source.stream, totals.length,
                                  totals.frame_bytes, totals.file_bytes};
    flac_source_close(&encoding->source);
    flac_encoder_free(encoding->encoder);
    free(encoding);
    return outcome;
}
