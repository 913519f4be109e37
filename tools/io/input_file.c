#include "tools/io/input_file.h"

#include "common/util.h"
#include "tools/io/output_file.h"
#include "tools/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIPE_READ_BYTES = 1 << 16
};

bool input_file_fail(const input_file *file, const char *reason, ...)
{
    char text[256];
    va_list values;
    va_start(values, reason);
    vsnprintf(text, sizeof text, reason, values);
    va_end(values);
    return report_error("cannot read %s: %s", file->path,
                        file->error ? strerror(file->error) : text);
}

bool input_file_open(input_file *file, const char *path)
{
    output_files_protect(path);
    *file = (input_file){.path = path, .size = INPUT_SIZE_UNKNOWN};
    file->descriptor = is_standard_stream(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                : open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor < 0 || fstat(file->descriptor, &file->status) != 0) {
        return input_file_fail(file, "%s", strerror(errno));
    }
    file->is_pipe = !S_ISREG(file->status.st_mode);
    if (!file->is_pipe) {
        file->origin = lseek(file->descriptor, 0, SEEK_CUR);
        file->size = file->status.st_size - file->origin;
    }
    return true;
}

void input_file_close(input_file *file)
{
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    free(file->window.at);
}

static int64_t window_end(const input_file *file)
{
    return file->origin + (int64_t)file->window.count;
}

static void end_at(input_file *file, int64_t size, int error)
{
    file->size = size;
    file->error = file->error ? file->error : error;
}

/// Drops what lies before the position once that is most of the window, and reads on.
static void slide_window(input_file *file)
{
    byte_list *window = &file->window;
    const size_t passed = MIN((size_t)(file->position - file->origin), window->count);
    if (passed > window->count / 2) {
        window->count -= passed;
        file->origin += (int64_t)passed;
        memmove(window->at, window->at + passed, window->count);
    }
    const ssize_t count =
        read(file->descriptor, byte_list_reserve(window, PIPE_READ_BYTES), PIPE_READ_BYTES);
    if (count > 0) {
        window->count += (size_t)count;
    } else if (count == 0 || errno != EINTR) {
        end_at(file, window_end(file), count == 0 ? 0 : errno);
    }
}

bool input_file_reaches(input_file *file, int64_t size)
{
    while (file->size == INPUT_SIZE_UNKNOWN && window_end(file) < size) {
        if (window_end(file) - file->position > INPUT_MAX_LOOKAHEAD_BYTES) {
            end_at(file, window_end(file), EFBIG);
        } else {
            slide_window(file);
        }
    }
    return size <= file->size;
}

static size_t copy_out(input_file *file, int64_t offset, uint8_t *bytes, size_t count)
{
    if (!input_file_reaches(file, offset + (int64_t)count)) {
        count = (size_t)MAX(file->size - offset, 0);
    }
    if (file->is_pipe && count > 0) {
        memcpy(bytes, file->window.at + (offset - file->origin), count);
        return count;
    }
    for (size_t done = 0; done < count;) {
        const int64_t at = offset + (int64_t)done;
        const ssize_t got = pread(file->descriptor, bytes + done, count - done, file->origin + at);
        if (got <= 0) { // With 0, the file has shrunk
            end_at(file, at, got < 0 ? errno : ENODATA);
            return done;
        }
        done += (size_t)got;
    }
    return count;
}

size_t input_file_peek(input_file *file, int64_t offset, void *bytes, size_t count)
{
    const size_t got = copy_out(file, offset, bytes, count);
    memset((uint8_t *)bytes + got, 0, count - got);
    return got;
}

size_t input_file_ready(input_file *file, int64_t offset, size_t count)
{
    const bool has_any = input_file_reaches(file, offset + 1);
    const int64_t end = file->is_pipe ? window_end(file) : file->size;
    return has_any ? MIN(count, (size_t)(end - offset)) : 0;
}

bool input_file_matches(input_file *file, int64_t offset, const char *text)
{
    char bytes[16];
    const size_t count = input_file_peek(file, offset, bytes, MIN(strlen(text), sizeof bytes));
    return count == strlen(text) && memcmp(bytes, text, count) == 0;
}

size_t input_file_read(input_file *file, void *bytes, size_t count)
{
    const size_t got = copy_out(file, file->position, bytes, count);
    file->position += (int64_t)got;
    return got;
}

bool input_file_spool(input_file *file)
{
    const char *folder = getenv("TMPDIR") ? getenv("TMPDIR") : "/var/tmp";
    char *path = format_or_exit("%s/warpfx-XXXXXX", folder);
    const int copy = mkostemp(path, O_CLOEXEC);
    bool copied = copy >= 0 && unlink(path) == 0;
    free(path);
    while (copied && input_file_reaches(file, file->position + 1)) {
        copied = write_fully(copy, file->window.at + (file->position - file->origin),
                             (size_t)(window_end(file) - file->position), -1);
        file->position = window_end(file);
    }
    if (!copied || file->error) {
        input_file_fail(file, "it needs a copy in %s: %s", folder, strerror(errno));
    }
    close(file->descriptor);
    file->descriptor = copy;
    file->is_pipe = false;
    file->position = file->origin = 0;
    return copied && !file->error;
}
