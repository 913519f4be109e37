// Part of the work on a file is serial, so threads do best with a file each. Where they may share
// files, they spread their turns near the end over all that are left, so that these end together.
#include "tools/batch/batch.h"

#include "common/util.h"
#include "tools/report.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_EXTRA_FILES = 32, // open beside one for each thread, within the usual limit on descriptors
    REDRAW_NS = 100000000
};

/// The whole line stays shorter than an error message, which overwrites it.
static const char FULL_BAR[] = "################";

/// A file that is under way.
typedef struct {
    batch_file *file; ///< NULL if the place is free
    int workers;
    bool is_exhausted; ///< It has no turn left to give
} open_file;

typedef struct batch {
    batch_files *files;
    const batch_job *job;
    pthread_mutex_t lock;
    size_t started, finished;
    open_file *open;
    int places;
    bool shows_bar;
    int64_t next_redraw_ns;
} batch;

int batch_count_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0
               ? MIN(CPU_COUNT(&allowed), BATCH_MAX_THREADS)
               : 1;
}

static bool can_join(const batch *self, const open_file *place)
{
    return place->file && !place->is_exhausted && (self->job->shares_files || place->workers == 0);
}

static bool is_needier(const open_file *place, const open_file *other)
{
    if (!other || place->workers != other->workers) {
        return !other || place->workers < other->workers;
    }
    return place->file->progress < other->file->progress;
}

/// The file for a thread's next turn; NULL if all is done or in hand.
static open_file *join_file(batch *self)
{
    pthread_mutex_lock(&self->lock);
    while (self->started < self->files->count && self->files->at[self->started].is_skipped) {
        self->started++;
        self->finished++;
    }
    open_file *chosen = NULL, *free_place = NULL;
    for (open_file *place = self->open; place < self->open + self->places; place++) {
        free_place = place->file ? free_place : place;
        chosen = can_join(self, place) && is_needier(place, chosen) ? place : chosen;
    }
    const size_t waiting = self->files->count - self->started;
    const bool near_the_end = waiting <= (size_t)(self->places - self->job->threads);
    if (waiting > 0 && free_place && (!chosen || chosen->workers > 0 || near_the_end)) {
        chosen = free_place;
        *chosen = (open_file){&self->files->at[self->started++]};
    }
    if (chosen) {
        chosen->workers++;
    }
    pthread_mutex_unlock(&self->lock);
    return chosen;
}

/// The last to leave an exhausted file finishes it.
static void leave_file(batch_thread *thread, open_file *place, bool has_more)
{
    batch *self = thread->batch;
    pthread_mutex_lock(&self->lock);
    place->is_exhausted |= !has_more;
    place->workers--;
    batch_file *finished = place->is_exhausted && place->workers == 0 ? place->file : NULL;
    if (finished) {
        place->file = NULL;
        self->finished++;
    }
    pthread_mutex_unlock(&self->lock);
    if (finished && self->job->finish) {
        self->job->finish(thread, finished);
    }
}

double batch_note_progress(batch_thread *thread, batch_file *file, double share)
{
    batch *self = thread->batch;
    file->progress = CLAMP(share, 0, 1);
    pthread_mutex_lock(&self->lock);
    double files = (double)self->finished;
    for (int i = 0; i < self->places; i++) {
        files += self->open[i].file ? self->open[i].file->progress : 0;
    }
    const double done = files / (double)self->files->count;
    if (self->shows_bar && clock_now_ns() >= self->next_redraw_ns) {
        self->next_redraw_ns = clock_now_ns() + REDRAW_NS;
        const int width = sizeof FULL_BAR - 1;
        fprintf(stderr, "[%-*.*s] %3d%%\r", width, (int)(done * width), FULL_BAR,
                (int)(done * 100));
    }
    pthread_mutex_unlock(&self->lock);
    return done;
}

static void *work(void *context)
{
    batch *self = context;
    const batch_job *job = self->job;
    batch_thread thread = {self, job->context};
    for (bool ends = false; !ends;) {
        open_file *place = join_file(self);
        ends = !place;
        if (place) {
            leave_file(&thread, place, job->work(&thread, place->file));
        }
        if (job->rest) {
            job->rest(&thread, ends);
        }
    }
    return NULL;
}

bool batch_run(batch_files *files, const batch_job *job)
{
    batch self = {files, job, PTHREAD_MUTEX_INITIALIZER};
    self.shows_bar = !job->is_silent && isatty(STDERR_FILENO);
    self.places = job->threads + (job->shares_files ? MIN(job->threads - 1, MOST_EXTRA_FILES) : 0);
    self.open = allocate_or_exit((size_t)self.places, sizeof *self.open);
    const size_t wanted =
        job->shares_files ? (size_t)job->threads : MIN((size_t)job->threads, files->count);
    pthread_t threads[BATCH_MAX_THREADS];
    size_t helpers = 0; // however many start, the work gets done
    while (helpers + 1 < wanted && pthread_create(&threads[helpers], NULL, work, &self) == 0) {
        helpers++;
    }
    work(&self);
    while (helpers > 0) {
        pthread_join(threads[--helpers], NULL);
    }
    free(self.open);
    if (self.shows_bar) {
        fputs("\033[K", stderr);
    }
    bool succeeded = !files->has_failed;
    for (size_t i = 0; i < files->count; i++) {
        succeeded &= !files->at[i].has_failed;
    }
    return succeeded;
}
