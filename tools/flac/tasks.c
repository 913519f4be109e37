#include "tools/flac/tasks.h"

#include "tools/batch/batch.h"
#include "tools/flac/outputs.h"
#include "tools/options.h"
#include "tools/report.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TURN_STEPS = 24
};

/// The first thread at a file opens it. False if that has failed.
static bool open_task(const flac_tasks *run, flac_task *task)
{
    pthread_mutex_lock(&task->reading);
    if (!task->source) {
        task->source = allocate_or_exit(1, sizeof *task->source);
        if (flac_source_open(task->source, task->file->input, task->request, task->is_in_place)) {
            const audio_format *format = &task->source->format;
            task->outcome.format = (flac_format){format->rate, format->channels, format->bits};
            task->outcome.input_bytes = task->source->reader->file.status.st_size;
            task->is_open = (!task->file->was_walked || !task->file->output ||
                             batch_make_folders(task->file)) &&
                            run->method->open(task);
        }
        task->has_failed = !task->is_open;
    }
    const bool is_open = task->is_open;
    pthread_mutex_unlock(&task->reading);
    return is_open;
}

static flac_worker *own_worker(batch_thread *thread)
{
    if (!thread->own) {
        flac_worker *worker = thread->own = allocate_or_exit(1, sizeof *worker);
        worker->serves_many_files = ((const flac_tasks *)thread->context)->files.count > 1;
    }
    return thread->own;
}

/// A turn at a pipe lasts to its end, since its writer may have other inputs waiting on it.
static bool take_turn(batch_thread *thread, batch_file *file)
{
    flac_tasks *run = thread->context;
    flac_task *task = file->task;
    flac_worker *worker = own_worker(thread);
    if (!open_task(run, task)) {
        return false;
    }
    bool has_more = true;
    for (int steps = 0; has_more && steps < TURN_STEPS && !worker->stands_back;
         steps += !task->source->reader->file.is_pipe) {
        has_more = run->method->step(task, worker);
        worker->may_use_gpu =
            pace_review(&run->pace, batch_note_progress(thread, file, task->source->progress));
        if (has_more && worker->encoding) {
            worker->stands_back = pace_note_engagement(
                &run->pace, &worker->is_engaged,
                gpu_queue_engages_session(flac_encoder_worker_queue(worker->encoding)));
        }
    }
    if (run->method->leave) {
        run->method->leave(task, worker);
    }
    return has_more;
}

static void rest(batch_thread *thread, bool ends)
{
    flac_tasks *run = thread->context;
    flac_worker *worker = own_worker(thread);
    if (worker->stands_back) {
        pace_stand_back(&run->pace);
        worker->stands_back = false;
    }
    if (ends) {
        pace_note_engagement(&run->pace, &worker->is_engaged, false);
        flac_encoder_worker_free(worker->encoding);
        flac_decoder_worker_free(worker->decoding);
        free(worker);
    }
}

/// False unless it is a regular file or a folder, and is now on the disk.
static bool sync_path(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    const bool is_synced = descriptor >= 0 && fstat(descriptor, &status) == 0 &&
                           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
                           (fsync(descriptor) == 0 || errno == EINVAL);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return is_synced;
}

static bool delete_input(const batch_file *file, const audio_metadata *metadata)
{
    if (metadata->has_other_tracks) {
        return report_error("%s is not deleted, since it also holds video or other tracks",
                            file->input);
    }
    char *output = !is_standard_stream(file->output) ? realpath(file->output, NULL) : NULL;
    const bool is_safe = output && sync_path(output) && sync_path(dirname(output));
    free(output);
    if (!is_safe) {
        return report_error("%s is not deleted, since %s is not a file on a disk", file->input,
                            file->output);
    }
    return unlink(file->input) == 0 ||
           report_error("cannot delete %s: %s", file->input, strerror(errno));
}

static void finish_task(batch_thread *thread, batch_file *file)
{
    const flac_tasks *run = thread->context;
    flac_task *task = file->task;
    file->has_failed = !task->state || !run->method->finish(task);
    if (!file->has_failed && task->request->deletes_input && !task->is_in_place &&
        !is_standard_stream(file->input) && !task->source->reader->file.is_pipe) {
        file->has_failed = !delete_input(file, &task->source->reader->metadata);
    }
    flac_source_close(task->source);
    free(task->source);
}

int flac_tasks_run(flac_tasks *run, const flac_request *request)
{
    const bool encodes = request->mode == FLAC_ENCODE || request->mode == FLAC_MEASURE;
    *run = (flac_tasks){.method = encodes ? &flac_encoding : &flac_decoding};
    if (!outputs_plan(&run->files, request)) {
        return EXIT_USAGE;
    }
    const bool has_a_file_a_thread = run->files.count >= (size_t)request->threads;
    flac_md5_pool *pool = has_a_file_a_thread ? flac_md5_pool_new(request->threads) : NULL;
    run->tasks = allocate_or_exit(run->files.count, sizeof *run->tasks);
    for (size_t i = 0; i < run->files.count; i++) {
        batch_file *file = &run->files.at[i];
        run->tasks[i] = (flac_task){request, file, outputs_is_in_place(request, file), pool,
                                    .reading = PTHREAD_MUTEX_INITIALIZER};
        file->task = &run->tasks[i];
    }
    pace_init(&run->pace, request);
    const bool shares_output = request->to_standard_output && run->files.count > 1;
    const batch_job job = {
        run, shares_output ? 1 : request->threads, request->is_silent, take_turn, true, finish_task,
        rest};
    const bool succeeded = batch_run(&run->files, &job);
    flac_md5_pool_free(pool);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

void flac_tasks_release(flac_tasks *run)
{
    batch_files_release(&run->files);
    free(run->tasks);
}

void flac_print_size(FILE *stream, const char *name, const flac_outcome *outcome)
{
    const double kbps =
        flac_kbps(&outcome->format, outcome->totals.frame_bytes, outcome->totals.length);
    fprintf(stream, "%12lld bytes %5.1f%% of PCM %6.0f kbit/s  %s\n",
            (long long)outcome->totals.file_bytes, 100 * kbps / flac_pcm_kbps(&outcome->format),
            kbps, name);
}
