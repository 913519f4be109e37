// What turns a chunk of audio into frames, for the encoder and the meter alike. The search is a job
// on a queue: audio in, and the plan of its frames out. The writer then packs those, or counts
// them.
#ifndef WARPFX_FLAC_CODER_H
#define WARPFX_FLAC_CODER_H

#include "flac/bitstream/writer.h"
#include "flac/search/search.h"
#include "gpu/queue.h"

/// The memory that a job takes.
typedef struct {
    size_t input_bytes, output_bytes, scratch_bytes;
} flac_job_memory;

/// A device also packs a job that `is_written`, as opposed to only counted.
flac_job_memory flac_job_needs(const flac_stream *stream, int32_t length, bool is_written);

flac_job_memory flac_job_memory_for_both(flac_job_memory a, flac_job_memory b);

typedef struct {
    const flac_search_loops *search_loops;
    const flac_hashing_search_loops *hashing_loops; ///< From whoever gives it a backlog
    void *workspace;                                ///< Of the search on the CPU
    flac_plan pending;                              ///< Its subframes are still to come
    uint32_t pending_subframes;
    const flac_writer_loops *writer_loops;
    flac_writer *writer;
    void *memory; ///< Of the workspace and the writer
} flac_coder;

/// Returns the queue for its jobs, which the caller owns, or NULL if memory is short. The coder
/// must stay where it is until that queue has been freed. `jobs_per_second` is 0 unless it is live.
gpu_queue *flac_coder_init(flac_coder *coder, flac_job_memory memory, float jobs_per_second);

/// Also takes a zeroed coder, and one that failed.
void flac_coder_release(flac_coder *coder);

// The rest is real-time safe.

/// Room for the next job's PCM. It stays as it is until that job has been collected and the one
/// after it submitted.
uint8_t *flac_coder_pcm(gpu_queue *queue);

/// `position` is where the audio lies in the stream: a whole number of spans. No job may be
/// pending.
void flac_coder_submit(flac_coder *coder, gpu_queue *queue, const flac_stream *stream,
                       int64_t position, int32_t length, bool is_written);

/// The pending job's result. Its subframes last until the next submit.
flac_plan flac_coder_collect(flac_coder *coder, gpu_queue *queue);

/// Returns the size of one of a plan's frames, and writes it unless `to` is NULL. No job may be
/// pending.
size_t flac_coder_pack(flac_coder *coder, const flac_stream *stream, const flac_frame *frame,
                       uint8_t *to);

#endif
