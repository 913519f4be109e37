#include "tools/flac/worker.h"

#include "common/util.h"
#include "plugins/flacsize/writer.h"
#include "tools/flac/decoder.h"
#include "tools/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_SAMPLES = 1 << 18 // of all channels: enough to fill a GPU, and still in a core's cache
};

int32_t worker_chunk_length(const flac_stream *stream)
{
    const int32_t span = stream->level.span_length;
    return CHUNK_SAMPLES / stream->channels / span * span;
}

/// Enough for a chunk of any file.
static flac_job_memory most_memory(int32_t level)
{
    flac_job_memory most = {0};
    for (int32_t channels = 1; channels <= FLAC_MAX_CHANNELS; channels++) {
        const flac_stream stream = flac_stream_at_level(1, channels, FLAC_MAX_BITS, level);
        const flac_job_memory needed = flac_job_needs(&stream, worker_chunk_length(&stream));
        most.input_bytes = MAX(most.input_bytes, needed.input_bytes);
        most.output_bytes = MAX(most.output_bytes, needed.output_bytes);
        most.scratch_bytes = MAX(most.scratch_bytes, needed.scratch_bytes);
    }
    return most;
}

uint8_t *worker_audio(flac_worker *worker)
{
    if (!worker->searcher.queue &&
        !flac_searcher_init(&worker->searcher, most_memory(worker->level), 0)) {
        flac_searcher_free(&worker->searcher);
        report_error("%s", strerror(ENOMEM));
        return NULL;
    }
    return flac_searcher_audio(&worker->searcher);
}

flac_chunk worker_exchange(flac_worker *worker, const flac_stream *stream, flac_chunk next)
{
    flac_chunk done = worker->searching;
    if (done.plan.length > 0) { // the queue's copy of the plan would end with the next submit
        const size_t bytes = flac_job_needs(stream, done.plan.length).output_bytes;
        worker->subframes.count = 0;
        done.plan.subframes = memcpy(byte_list_extend(&worker->subframes, bytes),
                                     flac_searcher_collect(&worker->searcher).subframes, bytes);
    }
    if (next.plan.length > 0) {
        gpu_queue_select(worker->searcher.queue, worker->may_use_gpu ? BACKEND_AUTO : BACKEND_CPU);
        flac_searcher_submit(&worker->searcher, stream, next.plan.position, next.plan.length);
    }
    worker->searching = next;
    return done;
}

bool worker_pack(flac_worker *worker, const flac_stream *stream, const flac_chunk *chunk,
                 const char *name)
{
    const flac_writer_loops *writer = SIMD_SELECT(flac_writer);
    worker->frames.count = 0;
    for (flac_frame frame = {0}; flac_next_frame(stream, &chunk->plan, &frame);) {
        const size_t bytes = flac_frame_bytes(stream, &frame);
        uint8_t *to = byte_list_extend(&worker->frames, bytes + FLAC_WRITER_SLACK);
        worker->frames.count -= FLAC_WRITER_SLACK;
        const size_t offset = flac_pcm_bytes(stream, frame.position - chunk->plan.position);
        if (writer->write_frame(stream, &frame, chunk->pcm + offset, to) != bytes) {
            return report_error("%s: a frame didn't come out as planned", name);
        }
    }
    return true;
}

bool worker_verify(const flac_worker *worker, const flac_stream *stream, const flac_chunk *chunk,
                   const char *name)
{
    uint8_t head[FLAC_LEAST_FILE_BYTES];
    metadata_least_head(&(flac_metadata){0}, stream, head);
    const int32_t length = chunk->plan.length;
    uint8_t *decoded = allocate_or_exit(flac_pcm_bytes(stream, length + 1), 1);
    FILE *frames = fmemopen(worker->frames.at, worker->frames.count, "rb");
    flac_decoder decoder;
    const bool same = decoder_open_frames(&decoder, frames, head) &&
                      decoder_read(&decoder, decoded, length + 1) == length &&
                      memcmp(decoded, chunk->pcm, flac_pcm_bytes(stream, length)) == 0;
    decoder_close(&decoder);
    free(decoded);
    return same || report_error("%s failed verification after sample %lld", name,
                                (long long)chunk->plan.position);
}

void worker_free(flac_worker *worker)
{
    flac_searcher_free(&worker->searcher);
    free(worker->subframes.at);
    free(worker->frames.at);
}
