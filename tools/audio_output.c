// libsndfile drops errors that come while it closes a file, so a file's bytes pass through here.
#include "tools/audio_output.h"

#include "tools/report.h"

#include <sys/stat.h>
#include <unistd.h>

static int descriptor_of(const audio_output *output)
{
    return output_file_descriptor(output->destination);
}

static sf_count_t file_length(void *output)
{
    struct stat status;
    return fstat(descriptor_of(output), &status) == 0 ? status.st_size : -1;
}

static sf_count_t file_seek(sf_count_t offset, int whence, void *output)
{
    return lseek(descriptor_of(output), offset, whence);
}

static sf_count_t file_tell(void *output)
{
    return file_seek(0, SEEK_CUR, output);
}

static sf_count_t file_read(void *bytes, sf_count_t count, void *output)
{
    return read(descriptor_of(output), bytes, (size_t)count);
}

static sf_count_t file_write(const void *bytes, sf_count_t count, void *context)
{
    audio_output *output = context;
    output->failed =
        output->failed || !output_file_write(output->destination, bytes, (size_t)count);
    return output->failed ? 0 : count;
}

/// Reports an error of libsndfile's, unless a failed write has been reported and explains it.
static bool fail(audio_output *output)
{
    if (!output->failed) {
        report_error("cannot write %s: %s", output->path, sf_strerror(output->file));
    }
    output->failed = true;
    return false;
}

bool audio_output_open(audio_output *output, const char *path, SF_INFO format, bool replace)
{
    static SF_VIRTUAL_IO callbacks = {file_length, file_seek, file_read, file_write, file_tell};
    *output = (audio_output){.path = path, .destination = output_file_open(path, replace)};
    if (!output->destination) {
        return false;
    }
    output->file = file_tell(output) == 0
                       ? sf_open_virtual(&callbacks, SFM_WRITE, &format, output)
                       : sf_open_fd(dup(descriptor_of(output)), SFM_WRITE, &format, SF_TRUE);
    if (!output->file || output->failed) {
        fail(output);
        audio_output_discard(output);
        return false;
    }
    sf_command(output->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE); // It holds the time of day
    return true;
}

bool audio_output_write_float(audio_output *output, const float *samples, int64_t frames)
{
    return sf_writef_float(output->file, samples, frames) == frames || fail(output);
}

bool audio_output_write_int(audio_output *output, const int32_t *samples, int64_t frames)
{
    return sf_writef_int(output->file, samples, frames) == frames || fail(output);
}

bool audio_output_commit(audio_output *output)
{
    if (file_tell(output) == 0) { // Without samples, a FLAC file has no header yet
        sf_command(output->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    }
    sf_close(output->file);
    output->file = NULL;
    if (output->failed) {
        audio_output_discard(output);
        return false;
    }
    output_file *destination = output->destination;
    output->destination = NULL;
    return output_file_commit(destination);
}

void audio_output_discard(audio_output *output)
{
    output->failed = true;
    if (output->file) {
        sf_close(output->file);
    }
    output_file_discard(output->destination);
    *output = (audio_output){0};
}
