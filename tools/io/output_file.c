// One lock covers the list of unfinished files and every step that makes, renames or removes one.
// Signals are taken by a thread of their own, which can wait for that lock as a handler could not.
#include "tools/io/output_file.h"

#include "common/util.h"
#include "tools/report.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

struct output_file {
    LIST_ENTRY(output_file) link;
    char *name;        // as the user gave it
    char *destination; // with symbolic links followed
    char *temporary;   // NULL when the destination is written directly
    int descriptor;
    off_t origin; // where the first byte went; -1 if no write can return there
    struct timespec times[2];
    bool replace, has_times;
};

typedef struct {
    dev_t device;
    ino_t inode;
} file_identity;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, output_file) unfinished = LIST_HEAD_INITIALIZER(unfinished);
static void *inputs; // a search tree of file_identity
static mode_t new_file_mode = S_IRUSR | S_IWUSR;
static sigset_t stop_signals;

// Keeps the lock, so that no thread starts another file before the process ends.
static void remove_unfinished(void)
{
    pthread_mutex_lock(&lock);
    for (const output_file *file = LIST_FIRST(&unfinished); file != NULL;
         file = LIST_NEXT(file, link)) {
        unlink(file->temporary);
    }
}

static void *await_stop_signal(void *unused)
{
    int number = 0;
    sigwait(&stop_signals, &number);
    remove_unfinished();
    signal(number, SIG_DFL); // a driver may have set a handler
    pthread_sigmask(SIG_UNBLOCK, &stop_signals, NULL);
    raise(number);
    return unused;
}

void output_files_guard(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    new_file_mode = DEFFILEMODE & ~mask;

    // A closed pipe or a file size limit becomes a write error, reported like any other.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&stop_signals);
    for (size_t i = 0; i < COUNT_OF(numbers); ++i) {
        struct sigaction current;
        if (sigaction(numbers[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN) {
            sigaddset(&stop_signals, numbers[i]);
        }
    }
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    atexit(remove_unfinished);
    pthread_detach(start_thread_or_exit(await_stop_signal, NULL));
}

static int compare_identities(const void *left, const void *right)
{
    const file_identity *a = left;
    const file_identity *b = right;
    if (a->device != b->device) {
        return a->device < b->device ? -1 : 1;
    }
    return (a->inode > b->inode) - (a->inode < b->inode);
}

bool is_standard_stream(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

void output_files_protect(const char *path)
{
    struct stat status;
    if ((is_standard_stream(path) ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0 ||
        !S_ISREG(status.st_mode)) {
        return;
    }
    file_identity *identity = allocate_or_exit(1, sizeof *identity);
    *identity = (file_identity){status.st_dev, status.st_ino};
    pthread_mutex_lock(&lock);
    file_identity **stored = tsearch(identity, &inputs, compare_identities);
    if (stored == NULL || *stored != identity) {
        free(identity);
    }
    pthread_mutex_unlock(&lock);
}

bool output_is_discarded(const char *path)
{
    return strcmp(path, "/dev/null") == 0;
}

static bool is_input(const struct stat *status)
{
    const file_identity identity = {status->st_dev, status->st_ino};
    pthread_mutex_lock(&lock);
    const bool found = tfind(&identity, &inputs, compare_identities) != NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

static bool report_write_error(const output_file *file, int error)
{
    return report_error("cannot write %s: %s", file->name, strerror(error));
}

static bool open_temporary(output_file *file, mode_t mode)
{
    char *resolved = realpath(file->name, NULL);
    file->destination = resolved != NULL ? resolved : format_or_exit("%s", file->name);
    char *folder = format_or_exit("%s", file->destination);
    char *temporary = format_or_exit("%s/.warpfx-XXXXXX", dirname(folder));
    free(folder);

    pthread_mutex_lock(&lock);
    file->descriptor = mkostemp(temporary, O_CLOEXEC);
    const int error = errno;
    if (file->descriptor >= 0) {
        file->temporary = temporary;
        LIST_INSERT_HEAD(&unfinished, file, link);
    }
    pthread_mutex_unlock(&lock);

    if (file->descriptor < 0) {
        free(temporary);
        return report_write_error(file, error);
    }
    fchmod(file->descriptor, mode); // a file system without modes refuses, harmlessly
    return true;
}

static bool open_destination(output_file *file, bool may_be_input)
{
    const bool standard = is_standard_stream(file->name);
    struct stat status;
    if ((standard ? fstat(STDOUT_FILENO, &status) : stat(file->name, &status)) != 0) {
        if (errno != ENOENT) {
            return report_write_error(file, errno);
        }
        return lstat(file->name, &status) == 0
                   ? report_error("cannot write %s: it is a link to a missing file", file->name)
                   : open_temporary(file, new_file_mode);
    }
    if (!may_be_input && is_input(&status)) {
        return report_error("%s is also an input; choose another output", file->name);
    }
    if (standard || !S_ISREG(status.st_mode)) {
        file->descriptor = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(file->name, O_WRONLY | O_CLOEXEC);
        return file->descriptor >= 0 || report_write_error(file, errno);
    }
    if (!file->replace) {
        return report_error("%s exists; -f replaces it", file->name);
    }
    if (access(file->name, W_OK) != 0) {
        return report_write_error(file, errno);
    }
    return open_temporary(file, status.st_mode & ACCESSPERMS);
}

void output_file_mark_origin(output_file *file)
{
    const bool appends = (fcntl(file->descriptor, F_GETFL) & O_APPEND) != 0;
    file->origin = appends ? -1 : lseek(file->descriptor, 0, SEEK_CUR);
}

static output_file *open_file(const char *path, bool replace, bool may_be_input)
{
    output_file *file = allocate_or_exit(1, sizeof *file);
    *file = (output_file){.name = format_or_exit("%s", path), .descriptor = -1, .replace = replace};
    if (!open_destination(file, may_be_input)) {
        output_file_discard(file);
        return NULL;
    }
    output_file_mark_origin(file);
    return file;
}

output_file *output_file_open(const char *path, bool replace)
{
    return open_file(path, replace, false);
}

output_file *output_file_open_over_input(const char *path)
{
    return open_file(path, true, true);
}

int output_file_descriptor(const output_file *file)
{
    return file->descriptor;
}

bool output_file_is_stream(const output_file *file)
{
    return file->temporary == NULL;
}

const char *output_file_path(const output_file *file)
{
    return file->name;
}

bool write_fully(int descriptor, const void *bytes, size_t byte_count, int64_t offset)
{
    for (size_t done = 0; done < byte_count;) {
        const char *rest = (const char *)bytes + done;
        const ssize_t written =
            offset < 0 ? write(descriptor, rest, byte_count - done)
                       : pwrite(descriptor, rest, byte_count - done, offset + (int64_t)done);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool output_file_write(output_file *file, const void *bytes, size_t byte_count)
{
    return write_fully(file->descriptor, bytes, byte_count, -1) || report_write_error(file, errno);
}

bool output_file_can_rewrite(const output_file *file)
{
    return file->origin >= 0;
}

bool output_file_rewrite(output_file *file, int64_t offset, const void *bytes, size_t byte_count)
{
    return write_fully(file->descriptor, bytes, byte_count, file->origin + offset) ||
           report_write_error(file, errno);
}

void output_file_take_attributes(output_file *file, const struct stat *source)
{
    if (file->temporary != NULL && S_ISREG(source->st_mode)) {
        fchmod(file->descriptor, source->st_mode & ACCESSPERMS);
        file->times[0] = source->st_atim;
        file->times[1] = source->st_mtim;
        file->has_times = true;
    }
}

// Returns 0 or an error number. Another output may have taken the name since the open.
static int move_into_place(output_file *file)
{
    int error = 0;
    pthread_mutex_lock(&lock);
    if (!file->replace && access(file->destination, F_OK) == 0) {
        error = EEXIST;
    } else if (rename(file->temporary, file->destination) != 0) {
        error = errno;
    } else {
        LIST_REMOVE(file, link);
        free(file->temporary);
        file->temporary = NULL;
    }
    pthread_mutex_unlock(&lock);
    return error;
}

// A rename may reach the disk before the bytes do, and a crash would then lose the old file too.
// Returns 0 or an error number. EINVAL is a file system that has nothing to wait for.
static int secure_replacement(const output_file *file)
{
    const bool replaces = file->temporary != NULL && access(file->destination, F_OK) == 0;
    return !replaces || fdatasync(file->descriptor) == 0 || errno == EINVAL ? 0 : errno;
}

bool output_file_commit(output_file *file)
{
    if (file->has_times) {
        futimens(file->descriptor, file->times);
    }
    int error = secure_replacement(file);
    if (close(file->descriptor) != 0 && error == 0) {
        error = errno;
    }
    file->descriptor = -1;
    if (error == 0 && file->temporary != NULL) {
        error = move_into_place(file);
    }
    if (error != 0) {
        report_write_error(file, error);
    }
    output_file_discard(file);
    return error == 0;
}

void output_file_discard(output_file *file)
{
    if (file == NULL) {
        return;
    }
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    if (file->temporary != NULL) {
        pthread_mutex_lock(&lock);
        unlink(file->temporary);
        LIST_REMOVE(file, link);
        pthread_mutex_unlock(&lock);
    }
    free(file->temporary);
    free(file->destination);
    free(file->name);
    free(file);
}
