// One file's way from input to output, in steps that any number of threads take at once.
#ifndef WARPFX_TOOLS_FLAC_TASK_H
#define WARPFX_TOOLS_FLAC_TASK_H

#include "flac/decoder.h"
#include "flac/encoder.h"
#include "tools/batch/files.h"
#include "tools/flac/source.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    flac_format format;
    flac_totals totals; ///< Of an encoding
    int64_t input_bytes;
    bool is_kept; ///< In place, the old file stays
} flac_outcome;

typedef struct {
    const flac_request *request;
    batch_file *file;
    bool is_in_place;
    flac_md5_pool *md5_pool;
    flac_outcome outcome;

    pthread_mutex_t reading;
    bool is_open, has_ended;
    atomic_bool has_failed; ///< Which has been reported
    flac_source *source;
    void *state; ///< The method's
} flac_task;

/// A thread's own, for all its files. Start from zeros.
typedef struct {
    flac_encoder_worker *encoding;
    flac_decoder_worker *decoding;
    bool serves_many_files;
    bool may_use_gpu;             ///< For Auto
    bool is_engaged, stands_back; ///< See pace.h
} flac_worker;

typedef struct {
    /// Once the source is open. False after a report.
    bool (*open)(flac_task *task);

    /// Takes the next piece of audio on its way. False once there is none, or the task has failed.
    /// Thread-safe.
    bool (*step)(flac_task *task, flac_worker *worker);

    /// Ends a thread's steps for now. Thread-safe; may be NULL.
    void (*leave)(flac_task *task, flac_worker *worker);

    /// After any `open`, when no thread is left: commits the output unless the task has failed, and
    /// frees the state. False after a report.
    bool (*finish)(flac_task *task);
} flac_method;

extern const flac_method flac_encoding, flac_decoding;

#endif
