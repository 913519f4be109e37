// Hashing and writing each take the chunks in turn, while other threads' chunks are searched and
// packed.
#include "flac/encoder.h"

#include "common/util.h"
#include "flac/bitstream/head.h"
#include "flac/bitstream/reader.h"
#include "flac/coder.h"
#include "flac/md5.h"
#include "flac/turnstile.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    CHUNK_SAMPLES = 1 << 18 // of all channels: enough to fill a GPU, and still in a core's cache
};

struct flac_encoder {
    flac_sink sink;
    bool verifies;
    int64_t expected_length;
    int32_t chunk_length;
    _Atomic flac_status status;

    flac_turnstile hashing, writing;
    flac_md5 md5;
    flac_md5_ring *ring; ///< If set, it takes the audio in place of `md5`
    flac_head head;

    flac_encoder_worker *own_worker; ///< For flac_encoder_write()
    int64_t own_position;
    int32_t own_length;
};

typedef struct {
    int32_t length;
    size_t bytes;
} frame_size;

struct flac_encoder_worker {
    gpu_queue *queue;
    flac_coder coder;
    flac_bytes frames, frame_sizes;
    flac_reader reader;
    int64_t end_position; ///< Of its latest chunk
};

/// Keeps the first failure, and returns it.
static flac_status note_status(flac_encoder *encoder, flac_status status)
{
    atomic_compare_exchange_strong(&encoder->status, &(flac_status){FLAC_OK}, status);
    return encoder->status;
}

/// Whole spans. A short stream gets a short chunk, since clearing more memory would take longer
/// than encoding it.
static int32_t chunk_length(const flac_stream *stream, int64_t expected_length)
{
    const int32_t span = stream->level.span_length;
    const int32_t spans = MAX(CHUNK_SAMPLES / stream->format.channels / span, 1);
    return span * (expected_length > 0 ? (int32_t)MIN(spans, expected_length / span + 1) : spans);
}

static flac_status write_bytes(const flac_encoder *encoder, const flac_bytes *bytes)
{
    const flac_sink *sink = &encoder->sink;
    return !sink->write || sink->write(sink->context, bytes->at, bytes->count)
               ? FLAC_OK
               : FLAC_CALLBACK_FAILED;
}

flac_status flac_encoder_new(flac_encoder **encoder, const flac_encoder_spec *spec)
{
    *encoder = NULL;
    if (!flac_format_is_valid(&spec->stream.format)) {
        return FLAC_UNSUPPORTED_FORMAT;
    }
    if (spec->length > FLAC_MAX_LENGTH) {
        return FLAC_TOO_LONG;
    }
    flac_encoder *self = malloc(sizeof *self);
    if (!self) {
        return FLAC_NO_MEMORY;
    }
    *self = (flac_encoder){
        .sink = spec->sink,
        .verifies = spec->verifies && spec->sink.write,
        .expected_length = spec->length,
        .chunk_length = chunk_length(&spec->stream, spec->is_live ? 1 : spec->length),
        .hashing = FLAC_TURNSTILE_INITIALIZER,
        .writing = FLAC_TURNSTILE_INITIALIZER,
        .md5 = FLAC_MD5_INITIALIZER,
        .ring = spec->sink.write ? flac_md5_pool_join(spec->md5_pool) : NULL,
    };
    flac_status status = flac_head_init(&self->head, spec);
    status = status == FLAC_OK ? write_bytes(self, &self->head.bytes) : status;
    if (status == FLAC_OK) {
        *encoder = self;
    } else {
        flac_encoder_free(self);
    }
    return status;
}

static void leave_pool(flac_encoder *encoder)
{
    if (encoder->ring) {
        encoder->md5 = flac_md5_ring_leave(encoder->ring);
        encoder->ring = NULL;
    }
}

void flac_encoder_free(flac_encoder *encoder)
{
    if (encoder) {
        leave_pool(encoder);
        flac_encoder_worker_free(encoder->own_worker);
        flac_head_release(&encoder->head);
        free(encoder);
    }
}

int32_t flac_encoder_chunk_length(const flac_encoder *encoder)
{
    return encoder->chunk_length;
}

/// Enough for a chunk of any format.
static flac_job_memory most_memory(const flac_level *level)
{
    flac_stream stream = {.level = *level};
    stream.level.splits = level->splits > 0 ? FLAC_MAX_SPLITS : 0; // the rate may have lowered it
    flac_job_memory most = {0};
    for (int32_t channels = 1; channels <= FLAC_MAX_CHANNELS; channels++) {
        stream.format.channels = channels;
        stream.level.stereo_effort = channels == 2 ? FLAC_STEREO_SEARCH : FLAC_STEREO_NEVER;
        for (stream.format.bits = FLAC_PACKED_BITS; stream.format.bits <= FLAC_MAX_BITS;
             stream.format.bits += 8) {
            most = flac_job_memory_for_both(
                most, flac_job_needs(&stream, chunk_length(&stream, 0), true));
        }
    }
    return most;
}

flac_encoder_worker *flac_encoder_worker_new(const flac_encoder *encoder, bool serves_others)
{
    const flac_stream *stream = &encoder->head.stream;
    flac_encoder_worker *worker = calloc(1, sizeof *worker);
    if (!worker) {
        return NULL;
    }
    worker->queue =
        flac_coder_init(&worker->coder,
                        serves_others ? most_memory(&stream->level)
                                      : flac_job_needs(stream, encoder->chunk_length, true),
                        0);
    if (!worker->queue) {
        flac_encoder_worker_free(worker);
        return NULL;
    }
    worker->coder.hashing_loops = SIMD_SELECT(flac_hashing_search);
    gpu_queue_select(worker->queue, BACKEND_CPU);
    return worker;
}

void flac_encoder_worker_free(flac_encoder_worker *worker)
{
    if (worker) {
        gpu_queue_free(worker->queue);
        flac_coder_release(&worker->coder);
        flac_reader_release(&worker->reader);
        free(worker->frames.at);
        free(worker->frame_sizes.at);
        free(worker);
    }
}

gpu_queue *flac_encoder_worker_queue(const flac_encoder_worker *worker)
{
    return worker->queue;
}

uint8_t *flac_encoder_worker_pcm(flac_encoder_worker *worker)
{
    return flac_coder_pcm(worker->queue);
}

static flac_status pack(const flac_encoder *encoder, flac_encoder_worker *worker,
                        const flac_plan *chunk)
{
    const flac_stream *stream = &encoder->head.stream;
    worker->frames.count = worker->frame_sizes.count = 0;
    int32_t length = 0;
    for (flac_frame frame = {0}; flac_next_frame(stream, chunk, &frame);) {
        length += frame.subframes->length;
        const size_t most = flac_pcm_bytes(&stream->format, frame.subframes->length) +
                            FLAC_FRAME_EXCESS_BYTES + FLAC_READ_SLACK;
        uint8_t *to = encoder->sink.write ? flac_bytes_reserve(&worker->frames, most) : NULL;
        const size_t bytes = flac_coder_pack(&worker->coder, stream, &frame, to);
        worker->frames.count += to ? bytes : 0;
        flac_bytes_append(&worker->frame_sizes, &(frame_size){frame.subframes->length, bytes},
                          sizeof(frame_size));
    }
    if (length < chunk->length) {
        return FLAC_DEVICE_FAILED;
    }
    return worker->frames.failed || worker->frame_sizes.failed ? FLAC_NO_MEMORY : FLAC_OK;
}

/// Packs the worker's pending chunk, whose subframes end with the next submit. Its length is 0 if
/// there is none.
static flac_plan collect(flac_encoder *encoder, flac_encoder_worker *worker)
{
    if (!gpu_queue_pending(worker->queue)) {
        return (flac_plan){0};
    }
    const flac_plan chunk = flac_coder_collect(&worker->coder, worker->queue);
    note_status(encoder, pack(encoder, worker, &chunk));
    return chunk;
}

static flac_status verify(const flac_format *format, flac_encoder_worker *worker,
                          const flac_plan *chunk)
{
    flac_reader *reader = &worker->reader;
    const size_t pcm_bytes = flac_pcm_bytes(format, chunk->length);
    size_t read = 0, compared = 0;
    while (read < worker->frames.count) {
        const flac_run run = flac_reader_decode(reader, format, worker->frames.at + read,
                                                worker->frames.count - read, 1);
        if (run.status != FLAC_OK || compared + reader->pcm.count > pcm_bytes ||
            memcmp(reader->pcm.at, chunk->pcm + compared, reader->pcm.count) != 0) {
            return run.status == FLAC_NO_MEMORY ? FLAC_NO_MEMORY : FLAC_VERIFY_FAILED;
        }
        read += run.bytes;
        compared += reader->pcm.count;
    }
    return compared == pcm_bytes ? FLAC_OK : FLAC_VERIFY_FAILED;
}

/// Verifies and writes a chunk that has been packed.
static flac_status write_chunk(flac_encoder *encoder, flac_encoder_worker *worker,
                               const flac_plan *chunk)
{
    if (chunk->length == 0) {
        return encoder->status;
    }
    const flac_stream *stream = &encoder->head.stream;
    if (encoder->status == FLAC_OK && encoder->verifies) {
        note_status(encoder, verify(&stream->format, worker, chunk));
    }
    flac_await_turn(&encoder->writing, chunk->position);
    if (encoder->status == FLAC_OK) {
        const frame_size *sizes = (const void *)worker->frame_sizes.at;
        for (size_t i = 0; i < worker->frame_sizes.count / sizeof *sizes; i++) {
            flac_head_note_frame(&encoder->head, sizes[i].length, sizes[i].bytes);
        }
        note_status(encoder, write_bytes(encoder, &worker->frames));
    }
    flac_end_turn(&encoder->writing, chunk->position + chunk->length);
    return encoder->status;
}

flac_status flac_encoder_flush(flac_encoder *encoder, flac_encoder_worker *worker)
{
    const flac_plan chunk = collect(encoder, worker);
    return write_chunk(encoder, worker, &chunk);
}

/// Hashing on the side keeps the turn for the whole search, so it is for a thread that seems to be
/// alone at the stream, with a quick level.
static bool hashes_on_the_side(const flac_encoder *encoder, const flac_encoder_worker *worker,
                               int64_t position, int32_t length)
{
    const bool is_alone =
        position == 0 ? length < encoder->chunk_length : position == worker->end_position;
    return is_alone && encoder->sink.write && !encoder->ring &&
           encoder->head.stream.level.reweightings == 0 && !gpu_queue_pending(worker->queue) &&
           gpu_queue_status(worker->queue).active == BACKEND_CPU;
}

static flac_status encode_while_hashing(flac_encoder *encoder, flac_encoder_worker *worker,
                                        int64_t position, int32_t length)
{
    const flac_stream *stream = &encoder->head.stream;
    flac_md5_backlog *backlog = &worker->coder.writer->backlog;
    flac_await_turn(&encoder->hashing, position);
    *backlog = flac_md5_backlog_open(&encoder->md5, flac_coder_pcm(worker->queue),
                                     flac_pcm_bytes(&stream->format, length));
    flac_coder_submit(&worker->coder, worker->queue, stream, position, length, true);
    const flac_plan chunk = collect(encoder, worker);
    flac_md5_add(&encoder->md5, backlog->at, backlog->count);
    backlog->count = 0;
    flac_end_turn(&encoder->hashing, position + length);
    return write_chunk(encoder, worker, &chunk);
}

flac_status flac_encoder_submit(flac_encoder *encoder, flac_encoder_worker *worker,
                                int64_t position, int32_t length)
{
    if (length == 0) {
        return flac_encoder_flush(encoder, worker);
    }
    const flac_stream *stream = &encoder->head.stream;
    note_status(encoder, position + length > FLAC_MAX_LENGTH ? FLAC_TOO_LONG : FLAC_OK);
    const bool is_stitched = hashes_on_the_side(encoder, worker, position, length);
    worker->end_position = position + length;
    if (is_stitched) {
        return encode_while_hashing(encoder, worker, position, length);
    }
    if (encoder->sink.write) {
        flac_await_turn(&encoder->hashing, position);
        const uint8_t *pcm = flac_coder_pcm(worker->queue);
        if (encoder->ring) {
            flac_md5_ring_add(encoder->ring, pcm, flac_pcm_bytes(&stream->format, length));
        } else {
            flac_md5_add(&encoder->md5, pcm, flac_pcm_bytes(&stream->format, length));
        }
        flac_end_turn(&encoder->hashing, position + length);
    }
    const flac_plan earlier = collect(encoder, worker);
    flac_coder_submit(&worker->coder, worker->queue, stream, position, length,
                      encoder->sink.write != NULL);
    const flac_status status = write_chunk(encoder, worker, &earlier);
    // A chunk that waits for this thread's own CPU would hold up the writing of all later ones.
    return gpu_queue_status(worker->queue).active == BACKEND_CPU
               ? flac_encoder_flush(encoder, worker)
               : status;
}

static void submit_own_chunk(flac_encoder *encoder)
{
    flac_encoder_submit(encoder, encoder->own_worker, encoder->own_position, encoder->own_length);
    flac_encoder_flush(encoder, encoder->own_worker);
    encoder->own_position += encoder->own_length;
    encoder->own_length = 0;
}

flac_status flac_encoder_write(flac_encoder *encoder, const uint8_t *pcm, int64_t length)
{
    const flac_format *format = &encoder->head.stream.format;
    if (!encoder->own_worker) {
        encoder->own_worker = flac_encoder_worker_new(encoder, false);
        note_status(encoder, encoder->own_worker ? FLAC_OK : FLAC_NO_MEMORY);
    }
    for (int64_t done = 0; done < length && encoder->own_worker && encoder->status == FLAC_OK;) {
        const int32_t part =
            (int32_t)MIN(length - done, encoder->chunk_length - encoder->own_length);
        memcpy(flac_encoder_worker_pcm(encoder->own_worker) +
                   flac_pcm_bytes(format, encoder->own_length),
               pcm + flac_pcm_bytes(format, done), flac_pcm_bytes(format, part));
        encoder->own_length += part;
        done += part;
        if (encoder->own_length == encoder->chunk_length) {
            submit_own_chunk(encoder);
        }
    }
    return encoder->status;
}

static flac_status complete_head(flac_encoder *encoder)
{
    flac_head *head = &encoder->head;
    const flac_sink *sink = &encoder->sink;
    leave_pool(encoder);
    flac_md5_finish(&encoder->md5, head->totals.md5);
    if (sink->rewrite_head) {
        flac_head_update(head);
        return sink->rewrite_head(sink->context, head->bytes.at, head->bytes.count)
                   ? FLAC_OK
                   : FLAC_CALLBACK_FAILED;
    }
    if (encoder->expected_length > 0 && head->totals.length != encoder->expected_length) {
        return head->totals.length < encoder->expected_length ? FLAC_CUT_OFF
                                                              : FLAC_LONGER_THAN_STATED;
    }
    return FLAC_OK;
}

flac_status flac_encoder_finish(flac_encoder *encoder, flac_totals *totals)
{
    if (encoder->own_length > 0) {
        submit_own_chunk(encoder);
    }
    if (encoder->status == FLAC_OK && encoder->sink.write) {
        note_status(encoder, complete_head(encoder));
    }
    if (totals) {
        *totals = encoder->head.totals;
    }
    return encoder->status;
}
