// A file's MD5 is serial, so threads do best with a file each. They take turns of some chunks, and
// near the end share their turns among all the files that are left, so that these end together.
#include "tools/flac/batch.h"

#include "common/util.h"
#include "tools/flac/pace.h"
#include "tools/io/output_file.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    TURN_CHUNKS = 24,
    MOST_EXTRA_FILES = 32 // open beside one for each thread, within the usual limit on descriptors
};

/// A file that is under way.
typedef struct {
    flac_encoding *encoding; ///< NULL if the place is free
    batch_file *file;
    int workers;
    bool exhausted; ///< It has no chunk left to give
} open_file;

typedef struct {
    const flac_request *request;
    batch_file *files;
    batch_pace pace;
    pthread_mutex_t lock;
    int started, finished;
    open_file *open;
    int places;
} batch;

batch_file *batch_list(const flac_request *request)
{
    batch_file *files = allocate_or_exit((size_t)request->input_count, sizeof *files);
    for (int i = 0; i < request->input_count; i++) {
        files[i].input = request->inputs[i];
    }
    return files;
}

static bool is_needier(const open_file *place, const open_file *other)
{
    if (!other || place->workers != other->workers) {
        return !other || place->workers < other->workers;
    }
    return encoding_progress(place->encoding) < encoding_progress(other->encoding);
}

/// The file for a thread's next turn; NULL if all is done or in hand.
static open_file *join_file(batch *self)
{
    pthread_mutex_lock(&self->lock);
    while (self->started < self->request->input_count && self->files[self->started].skipped) {
        self->started++;
        self->finished++;
    }
    open_file *chosen = NULL, *free_place = NULL;
    for (open_file *place = self->open; place < self->open + self->places; place++) {
        free_place = place->encoding ? free_place : place;
        chosen = place->encoding && !place->exhausted && is_needier(place, chosen) ? place : chosen;
    }
    const int waiting = self->request->input_count - self->started;
    const bool near_the_end = waiting <= self->places - self->request->threads;
    if (waiting > 0 && free_place && (!chosen || chosen->workers > 0 || near_the_end)) {
        batch_file *file = &self->files[self->started++];
        chosen = free_place;
        *chosen = (open_file){encoding_new(self->request, file->input, file->output), file};
    }
    if (chosen) {
        chosen->workers++;
    }
    pthread_mutex_unlock(&self->lock);
    return chosen;
}

/// The last to leave an exhausted file finishes it.
static void leave_file(batch *self, open_file *place, bool exhausted)
{
    pthread_mutex_lock(&self->lock);
    place->exhausted |= exhausted;
    place->workers--;
    const open_file left = *place;
    const bool finishes = left.exhausted && left.workers == 0;
    if (finishes) {
        place->encoding = NULL;
        self->finished++;
    }
    pthread_mutex_unlock(&self->lock);
    if (finishes) {
        left.file->outcome = encoding_finish(left.encoding);
    }
}

static double share_done(batch *self)
{
    pthread_mutex_lock(&self->lock);
    double files = self->finished;
    for (int i = 0; i < self->places; i++) {
        files += self->open[i].encoding ? encoding_progress(self->open[i].encoding) : 0;
    }
    pthread_mutex_unlock(&self->lock);
    return files / self->request->input_count;
}

static void take_turn(batch *self, open_file *place, flac_worker *worker, bool *engaged)
{
    bool exhausted = false, stands_back = false;
    for (int chunks = 0; chunks < TURN_CHUNKS && !stands_back;
         chunks += encoding_can_pause(place->encoding)) {
        exhausted = !encoding_work(place->encoding, worker);
        if (exhausted) {
            break;
        }
        worker->may_use_gpu = pace_review(&self->pace, share_done(self));
        stands_back = pace_note_engagement(
            &self->pace, engaged,
            gpu_queue_engages_session(flac_encoder_worker_queue(worker->encoding)));
    }
    encoding_flush(place->encoding, worker);
    leave_file(self, place, exhausted);
    if (stands_back) {
        pace_stand_back(&self->pace);
    }
}

static void *work(void *context)
{
    batch *self = context;
    flac_worker worker = {0};
    bool engaged = false;
    for (open_file *place = join_file(self); place; place = join_file(self)) {
        take_turn(self, place, &worker, &engaged);
    }
    pace_note_engagement(&self->pace, &engaged, false);
    flac_encoder_worker_free(worker.encoding);
    return NULL;
}

bool flac_batch_run(const flac_request *request, batch_file *files)
{
    for (int i = 0; i < request->input_count; i++) {
        output_files_protect(files[i].input);
    }
    batch self = {request, files, pace_start(request), PTHREAD_MUTEX_INITIALIZER};
    self.places = request->threads + MIN(request->threads - 1, MOST_EXTRA_FILES);
    self.open = allocate_or_exit((size_t)self.places, sizeof *self.open);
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
    pace_end(&self.pace);
    bool all_succeeded = true;
    for (int i = 0; i < request->input_count; i++) {
        all_succeeded &= files[i].outcome.succeeded;
    }
    return all_succeeded;
}

void batch_print_size(FILE *stream, const char *name, const flac_outcome *outcome)
{
    const double kbps = flac_kbps(&outcome->stream.format, outcome->frame_bytes, outcome->length);
    fprintf(stream, "%12lld bytes %5.1f%% of PCM %6.0f kbit/s  %s\n",
            (long long)outcome->file_bytes, 100 * kbps / flac_pcm_kbps(&outcome->stream.format),
            kbps, name);
}
