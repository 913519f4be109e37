#include "tools/flac/batch.h"

#include "common/util.h"
#include "tools/output_file.h"
#include "tools/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 16, // the whole line stays shorter than an error message, which overwrites it
    REDRAW_NS = 100000000
};

/// A file that is under way. There are never more of these than threads.
typedef struct {
    flac_encoding *encoding; ///< NULL if the place is free
    batch_file *file;
    int workers;
    bool exhausted; ///< It has no chunk left to give
} open_file;

typedef struct {
    const flac_request *request;
    batch_file *files;
    pthread_mutex_t lock;
    int started, finished;
    open_file *open;
    bool shows_progress;
    int64_t next_redraw_ns;
} batch;

batch_file *batch_list(const flac_request *request)
{
    batch_file *files = allocate_or_exit((size_t)request->input_count, sizeof *files);
    for (int i = 0; i < request->input_count; i++) {
        files[i].input = request->inputs[i];
    }
    return files;
}

/// The next file, or else the one with the fewest threads; NULL if all is done or in hand.
static open_file *join_file(batch *self)
{
    pthread_mutex_lock(&self->lock);
    while (self->started < self->request->input_count && self->files[self->started].skipped) {
        self->started++;
        self->finished++;
    }
    open_file *chosen = NULL;
    for (open_file *place = self->open; place < self->open + self->request->threads; place++) {
        if (self->started < self->request->input_count && !place->encoding) {
            batch_file *file = &self->files[self->started++];
            *place = (open_file){encoding_new(self->request, file->input, file->output), file};
            chosen = place;
            break;
        }
        if (place->encoding && !place->exhausted && (!chosen || place->workers < chosen->workers)) {
            chosen = place;
        }
    }
    if (chosen) {
        chosen->workers++;
    }
    pthread_mutex_unlock(&self->lock);
    return chosen;
}

/// The last to leave finishes the file.
static void leave_file(batch *self, open_file *place)
{
    pthread_mutex_lock(&self->lock);
    place->exhausted = true;
    place->workers--;
    const open_file left = *place;
    if (left.workers == 0) {
        place->encoding = NULL;
        self->finished++;
    }
    pthread_mutex_unlock(&self->lock);
    if (left.workers == 0) {
        left.file->outcome = encoding_finish(left.encoding);
    }
}

static void show_progress(batch *self)
{
    pthread_mutex_lock(&self->lock);
    if (clock_now_ns() >= self->next_redraw_ns) {
        self->next_redraw_ns = clock_now_ns() + REDRAW_NS;
        double done = self->finished;
        for (int i = 0; i < self->request->threads; i++) {
            done += self->open[i].encoding ? encoding_progress(self->open[i].encoding) : 0;
        }
        done /= self->request->input_count;
        fprintf(stderr, "[%-*.*s] %3d%%\r", BAR_WIDTH, (int)(done * BAR_WIDTH), "################",
                (int)(done * 100));
    }
    pthread_mutex_unlock(&self->lock);
}

static void *work(void *context)
{
    batch *self = context;
    flac_worker worker = {0};
    for (open_file *place = join_file(self); place; place = join_file(self)) {
        while (encoding_work(place->encoding, &worker)) {
            if (self->shows_progress) {
                show_progress(self);
            }
        }
        leave_file(self, place);
    }
    worker_free(&worker);
    return NULL;
}

bool batch_run(const flac_request *request, batch_file *files)
{
    for (int i = 0; i < request->input_count; i++) {
        output_files_protect(files[i].input);
    }
    batch self = {request, files, PTHREAD_MUTEX_INITIALIZER,
                  .open = allocate_or_exit((size_t)request->threads, sizeof(open_file)),
                  .shows_progress = isatty(STDERR_FILENO)};
    pthread_t *threads = allocate_or_exit((size_t)request->threads, sizeof *threads);
    int helpers = 0; // however many start, the work gets done
    while (helpers < request->threads - 1 &&
           pthread_create(&threads[helpers], NULL, work, &self) == 0) {
        helpers++;
    }
    work(&self);
    while (helpers > 0) {
        pthread_join(threads[--helpers], NULL);
    }
    free(threads);
    free(self.open);
    if (self.shows_progress) {
        fputs("\033[K", stderr);
    }
    bool all_succeeded = true;
    for (int i = 0; i < request->input_count; i++) {
        all_succeeded &= files[i].outcome.succeeded;
    }
    return all_succeeded;
}

void batch_print_size(FILE *stream, const char *name, const flac_outcome *outcome)
{
    const double kbps = flac_kbps(&outcome->stream, outcome->frame_bytes, outcome->length);
    fprintf(stream, "%12lld bytes %5.1f%% of PCM %6.0f kbit/s  %s\n",
            (long long)outcome->file_bytes, 100 * kbps / flac_pcm_kbps(&outcome->stream), kbps,
            name);
}
