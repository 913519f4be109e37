// The search as a session job: audio in, and the plan of its frames out. The meter gives a job one
// span, and the encoder many.
#ifndef WARPFX_FLAC_CODER_H
#define WARPFX_FLAC_CODER_H

#include "gpu/queue.h"
#include "flac/search/search.h"
#include "flac/stream.h"

/// The head of the input.
flac_job flac_job_describe(const flac_stream *stream, int32_t length);

/// The memory that a job takes. The largest of each kind among some jobs is enough for them all.
typedef struct {
    size_t input_bytes, output_bytes, scratch_bytes;
} flac_job_memory;

flac_job_memory flac_job_needs(const flac_stream *stream, int32_t length);

/// A queue for one job at a time, and the CPU's workspace.
typedef struct {
    gpu_queue *queue;
    const flac_search_loops *loops;
    void *workspace;
    flac_plan pending; ///< Its subframes are still to come
} flac_searcher;

/// False if memory is short. The searcher must stay where it is until it is freed.
bool flac_searcher_init(flac_searcher *searcher, flac_job_memory memory, float jobs_per_second);

/// Also takes a zeroed searcher, and one that failed.
void flac_searcher_free(flac_searcher *searcher);

// The rest is real-time safe.

/// Room for the next job's audio. It stays as it is until that job has been collected and the one
/// after it submitted.
uint8_t *flac_searcher_audio(flac_searcher *searcher);

/// `position` is where the audio lies in the stream: a whole number of spans. No job may be
/// pending.
void flac_searcher_submit(flac_searcher *searcher, const flac_stream *stream, int64_t position,
                          int32_t length);

/// The pending job's result. Its subframes last until the next submit.
flac_plan flac_searcher_collect(flac_searcher *searcher);

#endif
