// The encoder: PCM in, and a FLAC file's bytes or only their count out.
//
// The audio goes in chunks, each of which is hashed, searched, packed and written. The bytes don't
// depend on how it is cut up, nor on the threads or the back end.
#ifndef WARPFX_FLAC_ENCODER_H
#define WARPFX_FLAC_ENCODER_H

#include "flac/md5_pool.h"
#include "flac/metadata.h"
#include "flac/stream.h"
#include "gpu/queue.h"

enum {
    FLAC_USUAL_PADDING_BYTES = 8192, ///< Lets a tagger work without rewriting the file
    FLAC_NO_PADDING = -1
};

typedef struct flac_encoder flac_encoder;

/// Where the file goes. With no `write`, it is only counted.
typedef struct {
    bool (*write)(void *context, const void *bytes, size_t count);

    /// Puts the completed head in the place of the first write, which was as long. NULL for a pipe,
    /// whose stream then has no MD5 and no seek table.
    bool (*rewrite_head)(void *context, const void *bytes, size_t count);
    void *context;
} flac_sink;

/// The samples that are to have seek points, in rising order, and room for later points.
typedef struct {
    const int64_t *positions;
    size_t count, placeholders;
} flac_seek_plan;

typedef struct {
    flac_stream stream;            ///< From flac_stream_at_level()
    int64_t length;                ///< As expected; 0 if it is not known
    const flac_metadata *metadata; ///< NULL for none
    flac_sink sink;
    int32_t padding_bytes;           ///< Or FLAC_NO_PADDING
    const flac_seek_plan *seek_plan; ///< NULL for a point every ten seconds
    flac_md5_pool *md5_pool;         ///< Shared with other encoders, which it outlives; or NULL
    bool verifies;                   ///< Each chunk is decoded and compared before it is written
    bool is_live;                    ///< flac_encoder_write() passes on each span at once
} flac_encoder_spec;

/// Writes the head, and keeps nothing that the spec points to but the pool. `*encoder` is NULL
/// after a failure.
flac_status flac_encoder_new(flac_encoder **encoder, const flac_encoder_spec *spec);

/// Also takes NULL.
void flac_encoder_free(flac_encoder *encoder);

/// Takes any amount of PCM, and encodes it on this thread. A failure is final.
flac_status flac_encoder_write(flac_encoder *encoder, const uint8_t *pcm, int64_t length);

typedef struct {
    int64_t length;
    int64_t frame_bytes, file_bytes;
    uint8_t md5[FLAC_MD5_BYTES]; ///< Zeros if the file is only counted
} flac_totals;

/// Writes the rest and completes the head. `totals` may be NULL.
flac_status flac_encoder_finish(flac_encoder *encoder, flac_totals *totals);

// In place of flac_encoder_write(), any number of threads may encode one stream together. Each
// fills its worker with a chunk and submits it, and flushes the worker before it leaves the stream.

/// A thread's memory and its queue.
typedef struct flac_encoder_worker flac_encoder_worker;

/// For this encoder; or, if it `serves_others`, for all at the same level. NULL if memory is short.
flac_encoder_worker *flac_encoder_worker_new(const flac_encoder *encoder, bool serves_others);
void flac_encoder_worker_free(flac_encoder_worker *worker);

/// It starts on the CPU.
gpu_queue *flac_encoder_worker_queue(const flac_encoder_worker *worker);

/// Room for the next chunk's PCM, and FLAC_PCM_SLACK bytes more.
uint8_t *flac_encoder_worker_pcm(flac_encoder_worker *worker);

/// Of every chunk but the last.
int32_t flac_encoder_chunk_length(const flac_encoder *encoder);

/// Takes the worker's chunk, which starts at `position`. Every earlier one must be on its way. A
/// chunk that a device searches stays with the worker until its next call.
flac_status flac_encoder_submit(flac_encoder *encoder, flac_encoder_worker *worker,
                                int64_t position, int32_t length);

/// Writes the chunk that stayed with the worker, if any. Call it after a failure too.
flac_status flac_encoder_flush(flac_encoder *encoder, flac_encoder_worker *worker);

#endif
