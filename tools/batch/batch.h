// Work on a list of files, on several threads and under one progress bar.
#ifndef WARPFX_TOOLS_BATCH_BATCH_H
#define WARPFX_TOOLS_BATCH_BATCH_H

#include "tools/batch/files.h"

enum {
    BATCH_MAX_THREADS = 256
};

typedef struct {
    struct batch *batch;
    void *context; ///< The job's
    void *own;     ///< The job's too, for this thread alone. NULL at first.
} batch_thread;

typedef struct {
    void *context;
    int threads;
    bool is_silent; ///< Otherwise a terminal gets a bar

    /// Takes a turn at a file, and returns true if it has more to do. Sets `has_failed` if so.
    bool (*work)(batch_thread *thread, batch_file *file);

    // A job that does a whole file in one turn needs none of the rest.

    bool shares_files; ///< Threads may take turns at the same file at once

    /// After a file's last turn, on one thread.
    void (*finish)(batch_thread *thread, batch_file *file);

    /// After each turn, with no file in hand; and once more when the thread `ends`.
    void (*rest)(batch_thread *thread, bool ends);
} batch_job;

/// The processors that this process may use: the default for -j.
int batch_count_processors(void);

/// True if nothing has failed, here or before.
bool batch_run(batch_files *files, const batch_job *job);

/// Takes the share of a file that is done, from 0 to 1, and returns that of the batch.
double batch_note_progress(batch_thread *thread, batch_file *file, double share);

#endif
