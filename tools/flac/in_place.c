#include "tools/flac/in_place.h"

#include "common/util.h"
#include "tools/report.h"

#include <errno.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool refuse(const audio_reader *reader, const char *reason)
{
    return report_error("cannot recompress %s in place: %s", reader->path, reason);
}

static bool copy_range(output_file *output, input_file *file, int64_t from, int64_t to)
{
    uint8_t bytes[1 << 14];
    for (size_t count = 0; from < to; from += (int64_t)count) {
        count = input_file_peek(file, from, bytes, (size_t)MIN(to - from, (int64_t)sizeof bytes));
        if (count == 0 ? !input_file_fail(file, "it has become shorter")
                       : !output_file_write(output, bytes, count)) {
            return false;
        }
    }
    return true;
}

/// These hold access lists too. The system gives a new file its own security labels.
static bool copy_extended_attributes(int from, int to)
{
    char *names = allocate_or_exit(XATTR_LIST_MAX + XATTR_SIZE_MAX, 1),
         *value = names + XATTR_LIST_MAX;
    const ssize_t count = flistxattr(from, names, XATTR_LIST_MAX);
    bool copied = count >= 0 || errno == ENOTSUP;
    for (const char *name = names; copied && name < names + MAX(count, 0);
         name += strlen(name) + 1) {
        const ssize_t bytes = fgetxattr(from, name, value, XATTR_SIZE_MAX);
        copied = (bytes >= 0 && fsetxattr(to, name, value, (size_t)bytes, 0) == 0) ||
                 strncmp(name, "security.", strlen("security.")) == 0;
    }
    free(names);
    return copied;
}

static bool take_identity(output_file *output, const audio_reader *reader)
{
    const struct stat *old = &reader->file.status;
    const int descriptor = output_file_descriptor(output);
    struct stat made;
    if (fstat(descriptor, &made) != 0 ||
        ((made.st_uid != old->st_uid || made.st_gid != old->st_gid) &&
         fchown(descriptor, old->st_uid, old->st_gid) != 0)) {
        return refuse(reader, "the new file can't be given its owner");
    }
    if (!copy_extended_attributes(reader->file.descriptor, descriptor)) {
        return refuse(reader, "the new file can't be given its extended attributes");
    }
    fchmod(descriptor, old->st_mode & ALLPERMS);
    return true;
}

output_file *in_place_open(audio_reader *reader)
{
    if (!reader->flac || !S_ISREG(reader->file.status.st_mode)) {
        refuse(reader, "it is not a plain FLAC file; name another output with -o");
        return NULL;
    }
    output_file *output = output_file_open_over_input(reader->path);
    if (!output || !take_identity(output, reader) ||
        !copy_range(output, &reader->file, 0, flac_decoder_info(reader->flac)->leading_bytes)) {
        output_file_discard(output);
        return NULL;
    }
    output_file_mark_origin(output);
    return output;
}

int64_t in_place_complete(output_file *output, audio_reader *reader)
{
    const struct stat *old = &reader->file.status;
    const int64_t trailing_bytes = flac_decoder_info(reader->flac)->trailing_bytes;
    if (!copy_range(output, &reader->file, old->st_size - trailing_bytes, old->st_size)) {
        return -1;
    }
    struct stat now;
    if (stat(reader->path, &now) != 0 || now.st_ino != old->st_ino || now.st_size != old->st_size ||
        now.st_ctim.tv_sec != old->st_ctim.tv_sec || now.st_ctim.tv_nsec != old->st_ctim.tv_nsec) {
        refuse(reader, "another program has changed it meanwhile");
        return -1;
    }
    return lseek(output_file_descriptor(output), 0, SEEK_CUR);
}
