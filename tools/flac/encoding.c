#include "tools/flac/encoding.h"

#include "common/util.h"
#include "plugins/flacsize/writer.h"
#include "tools/flac/source.h"
#include "tools/output_file.h"
#include "tools/report.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK_SAMPLES = 1 << 18 // of all channels: enough to fill a GPU, and still in a core's cache
};

static const int64_t MAX_LENGTH = ((int64_t)1 << 36) - 1; // STREAMINFO has 36 bits for it

/// Lets chunks through in the order in which they were read.
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t moved;
    int64_t next_position;
} turnstile;

struct flac_encoding {
    const flac_request *request;
    const char *input_path, *output_path;
    const flac_writer_loops *writer;
    atomic_bool failed;
    _Atomic double progress;

    pthread_mutex_t reading;
    bool opened, ended;
    flac_source source;
    int64_t length_read;

    turnstile hashing;
    EVP_MD_CTX *md5;

    turnstile writing;
    flac_metadata metadata;
    output_file *output;
    off_t head_offset; ///< Where to complete the metadata; -1 in a pipe
};

typedef struct {
    const uint8_t *pcm;
    flac_plan plan;
} chunk;

static void await_turn(turnstile *gate, const chunk *part)
{
    pthread_mutex_lock(&gate->lock);
    while (gate->next_position != part->plan.position) {
        pthread_cond_wait(&gate->moved, &gate->lock);
    }
    pthread_mutex_unlock(&gate->lock);
}

static void end_turn(turnstile *gate, const chunk *part)
{
    pthread_mutex_lock(&gate->lock);
    gate->next_position += part->plan.length;
    pthread_mutex_unlock(&gate->lock);
    pthread_cond_broadcast(&gate->moved);
}

flac_encoding *encoding_new(const flac_request *request, const char *input, const char *output)
{
    flac_encoding *encoding = allocate_or_exit(1, sizeof *encoding);
    *encoding = (flac_encoding){
        .request = request,
        .input_path = input,
        .output_path = output,
        .writer = SIMD_SELECT(flac_writer),
        .reading = PTHREAD_MUTEX_INITIALIZER,
        .hashing = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
        .writing = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
    };
    return encoding;
}

static bool write_head(flac_encoding *encoding)
{
    byte_list head = metadata_head(&encoding->metadata, &encoding->source.stream);
    const bool written = output_file_write(encoding->output, head.at, head.count);
    free(head.at);
    return written;
}

static bool open_output(flac_encoding *encoding)
{
    encoding->md5 = EVP_MD_CTX_new();
    if (!encoding->md5 || !EVP_DigestInit_ex(encoding->md5, EVP_md5(), NULL)) {
        return report_error("libcrypto offers no MD5");
    }
    encoding->output = output_file_open(encoding->output_path, encoding->request->replace);
    if (!encoding->output) {
        return false;
    }
    const int descriptor = output_file_descriptor(encoding->output);
    const bool appends = (fcntl(descriptor, F_GETFL) & O_APPEND) != 0;
    encoding->head_offset = appends ? -1 : lseek(descriptor, 0, SEEK_CUR);
    return !isatty(descriptor) || report_error("FLAC is not for a terminal; name a file with -o");
}

static bool fits_stream_info(const flac_encoding *encoding, int64_t length)
{
    return length <= MAX_LENGTH ||
           report_error("%s is longer than FLAC's 2^36 samples", encoding->input_path);
}

static bool open_files(flac_encoding *encoding)
{
    flac_source *source = &encoding->source;
    if (!flac_source_open(source, encoding->input_path, encoding->request, &encoding->metadata) ||
        !fits_stream_info(encoding, source->length) ||
        (encoding->output_path && !open_output(encoding))) {
        return false;
    }
    encoding->metadata.length = source->length;
    if (encoding->head_offset >= 0) {
        metadata_plan_seek_table(&encoding->metadata, &source->stream);
    }
    return !encoding->output || write_head(encoding);
}

void worker_free(flac_worker *worker)
{
    flac_searcher_free(&worker->searcher);
    free(worker->frames.at);
}

static bool make_room(flac_worker *worker, flac_job_memory needed)
{
    flac_job_memory *memory = &worker->memory;
    if (needed.input_bytes <= memory->input_bytes && needed.output_bytes <= memory->output_bytes &&
        needed.scratch_bytes <= memory->scratch_bytes) {
        return true;
    }
    const flac_job_memory enough = {MAX(needed.input_bytes, memory->input_bytes),
                                    MAX(needed.output_bytes, memory->output_bytes),
                                    MAX(needed.scratch_bytes, memory->scratch_bytes)};
    flac_searcher_free(&worker->searcher);
    const bool made = flac_searcher_init(&worker->searcher, enough, 0);
    *memory = made ? enough : (flac_job_memory){0};
    return made || report_error("%s", strerror(ENOMEM));
}

/// Leaves the chunk empty at the end of the input. Needs the reading lock.
static bool read_chunk(flac_encoding *encoding, flac_worker *worker, chunk *part)
{
    if (!encoding->opened) {
        encoding->opened = true;
        if (!open_files(encoding)) {
            return false;
        }
    }
    const flac_stream *stream = &encoding->source.stream;
    const int32_t span = stream->level.span_length;
    const int32_t wanted = CHUNK_SAMPLES / stream->channels / span * span;
    if (!make_room(worker, flac_job_needs(stream, wanted))) {
        return false;
    }
    uint8_t *pcm = flac_searcher_audio(&worker->searcher);
    const int64_t length = flac_source_read(&encoding->source, pcm, wanted);
    if (length < 0 || !fits_stream_info(encoding, encoding->length_read + length)) {
        return false;
    }
    *part = (chunk){pcm, {.position = encoding->length_read, .length = (int32_t)length}};
    encoding->length_read += length;
    encoding->ended = length < wanted;
    return true;
}

static bool pack_chunk(const flac_encoding *encoding, const chunk *part, byte_list *frames)
{
    const flac_stream *stream = &encoding->source.stream;
    frames->count = 0;
    for (flac_frame frame = {0}; flac_next_frame(stream, &part->plan, &frame);) {
        const size_t bytes = flac_frame_bytes(stream, &frame);
        uint8_t *to = byte_list_extend(frames, bytes + FLAC_WRITER_SLACK);
        frames->count -= FLAC_WRITER_SLACK;
        const uint8_t *pcm =
            part->pcm + flac_pcm_bytes(stream, frame.position - part->plan.position);
        if (encoding->writer->write_frame(stream, &frame, pcm, to) != bytes) {
            return report_error("%s: a frame didn't come out as planned", encoding->input_path);
        }
    }
    return true;
}

static bool verify_chunk(const flac_encoding *encoding, const chunk *part, const byte_list *frames)
{
    const flac_stream *stream = &encoding->source.stream;
    uint8_t head[FLAC_LEAST_FILE_BYTES];
    metadata_least_head(&(flac_metadata){0}, stream, head);
    const int32_t length = part->plan.length;
    uint8_t *decoded = allocate_or_exit(flac_pcm_bytes(stream, length + 1), 1);
    flac_decoder decoder;
    const bool same =
        decoder_open_frames(&decoder, fmemopen(frames->at, frames->count, "rb"), head) &&
        decoder_read(&decoder, decoded, length + 1) == length &&
        memcmp(decoded, part->pcm, flac_pcm_bytes(stream, length)) == 0;
    decoder_close(&decoder);
    free(decoded);
    return same || report_error("%s failed verification after sample %lld", encoding->input_path,
                                (long long)part->plan.position);
}

static bool write_chunk(flac_encoding *encoding, const chunk *part, const byte_list *frames)
{
    const flac_stream *stream = &encoding->source.stream;
    for (flac_frame frame = {0}; flac_next_frame(stream, &part->plan, &frame);) {
        metadata_note_frame(&encoding->metadata, stream, &frame);
    }
    if (encoding->source.length > 0) {
        encoding->progress =
            (double)(part->plan.position + part->plan.length) / (double)encoding->source.length;
    }
    return !encoding->output || output_file_write(encoding->output, frames->at, frames->count);
}

bool encoding_work(flac_encoding *encoding, flac_worker *worker)
{
    chunk part = {0};
    pthread_mutex_lock(&encoding->reading);
    if (!encoding->ended && !encoding->failed && !read_chunk(encoding, worker, &part)) {
        encoding->failed = true;
    }
    pthread_mutex_unlock(&encoding->reading);
    if (part.plan.length == 0) {
        return false;
    }

    const flac_stream *stream = &encoding->source.stream;
    flac_searcher_submit(&worker->searcher, stream, part.plan.position, part.plan.length);
    if (encoding->output) { // while a device searches
        await_turn(&encoding->hashing, &part);
        EVP_DigestUpdate(encoding->md5, part.pcm, flac_pcm_bytes(stream, part.plan.length));
        end_turn(&encoding->hashing, &part);
    }
    part.plan = flac_searcher_collect(&worker->searcher);

    if (encoding->output &&
        (!pack_chunk(encoding, &part, &worker->frames) ||
         (encoding->request->verify && !verify_chunk(encoding, &part, &worker->frames)))) {
        encoding->failed = true;
    }
    await_turn(&encoding->writing, &part);
    if (!encoding->failed && !write_chunk(encoding, &part, &worker->frames)) {
        encoding->failed = true;
    }
    end_turn(&encoding->writing, &part);
    return true;
}

double encoding_progress(const flac_encoding *encoding)
{
    return encoding->progress;
}

/// Writes the head again, now that the length, the MD5 and the seek points are known.
static bool complete_head(flac_encoding *encoding)
{
    if (encoding->head_offset < 0) {
        return true;
    }
    encoding->metadata.length = encoding->length_read;
    EVP_DigestFinal_ex(encoding->md5, encoding->metadata.md5, NULL);
    const int descriptor = output_file_descriptor(encoding->output);
    const off_t end = lseek(descriptor, 0, SEEK_CUR);
    lseek(descriptor, encoding->head_offset, SEEK_SET);
    const bool written = write_head(encoding);
    lseek(descriptor, end, SEEK_SET); // the shell may have more for the same file
    return written;
}

flac_outcome encoding_finish(flac_encoding *encoding)
{
    flac_outcome outcome = {!encoding->failed, encoding->source.stream, encoding->length_read,
                            encoding->metadata.frame_bytes};
    if (outcome.succeeded) {
        byte_list head = metadata_head(&encoding->metadata, &outcome.stream);
        outcome.file_bytes = (int64_t)head.count + outcome.frame_bytes;
        free(head.at);
    }
    if (encoding->output && outcome.succeeded && complete_head(encoding)) {
        outcome.succeeded = output_file_commit(encoding->output);
    } else if (encoding->output) {
        outcome.succeeded = false;
        output_file_discard(encoding->output);
    }
    flac_source_close(&encoding->source);
    metadata_free(&encoding->metadata);
    EVP_MD_CTX_free(encoding->md5);
    free(encoding);
    return outcome;
}
