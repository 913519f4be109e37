#include "tools/audio_input.h"

#include "common/util.h"
#include "tools/audio_length.h"
#include "tools/io/output_file.h"
#include "tools/mp3.h"
#include "tools/ogg.h"
#include "tools/report.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// libsndfile keeps the reason for a failed open in one variable for all threads.
static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;

static SNDFILE *open_sndfile(const audio_input *input, SF_INFO *info)
{
    pthread_mutex_lock(&open_lock);
    // libsndfile closes its descriptor when it fails, even if told not to, so it gets a copy.
    SNDFILE *file = sf_open_fd(dup(input->descriptor), SFM_READ, info, SF_TRUE);
    if (file == NULL) {
        report_error("cannot read %s: %s", input->path, sf_strerror(NULL));
    }
    pthread_mutex_unlock(&open_lock);
    return file;
}

int audio_input_descriptor(const char *path)
{
    output_files_protect(path);
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        report_error("cannot read %s: %s", path, strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        report_error("cannot read %s: %s", path, strerror(EISDIR));
    } else if (S_ISREG(status.st_mode) && status.st_size == 0) {
        report_error("cannot read %s: the file is empty", path);
    } else {
        return descriptor;
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return -1;
}

// libsndfile takes the samples of any extensible W64 file for integers, though it logs their kind.
static bool correct_w64_samples(audio_input *input)
{
    const int format = input->info.format;
    if ((format & SF_FORMAT_TYPEMASK) != SF_FORMAT_W64 || audio_format_bits(format) == 0) {
        return true;
    }
    char log[SNDFILE_LOG_BYTES] = "";
    sf_command(input->file, SFC_GET_LOG_INFO, log, sizeof log);
    input->hides_floats = (format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_32 &&
                          strstr(log, "format : IEEE float") != NULL;
    if (input->hides_floats) {
        input->info.format = SF_FORMAT_W64 | SF_FORMAT_FLOAT;
    }
    return (format & SF_FORMAT_SUBMASK) != SF_FORMAT_PCM_U8 || strstr(log, "-law\n") == NULL ||
           report_error("cannot read %s: it is u-law or A-law in extensible W64", input->path);
}

static bool open_audio(audio_input *input)
{
    pthread_mutex_lock(&open_lock);
    input->file = mp3_open(&input->descriptor, &input->info, &input->tags);
    pthread_mutex_unlock(&open_lock);
    if (input->file == NULL) {
        input->file = open_sndfile(input, &input->info);
    }
    return input->file != NULL && correct_w64_samples(input) && audio_length_check_header(input);
}

bool audio_input_open_descriptor(audio_input *input, const char *path, int descriptor)
{
    *input = (audio_input){.path = path, .descriptor = descriptor};
    if (descriptor < 0 || !open_audio(input)) {
        audio_input_close(input);
        return false;
    }
    return true;
}

bool audio_input_open(audio_input *input, const char *path)
{
    const int descriptor = audio_input_descriptor(path);
    if (descriptor < 0 || !flac_input_recognises(descriptor)) {
        return audio_input_open_descriptor(input, path, descriptor);
    }
    *input = (audio_input){.path = path, .descriptor = -1};
    input->flac = flac_input_open(path, descriptor, &input->info, false);
    input->length_known = input->info.frames != SF_COUNT_MAX;
    return input->flac != NULL;
}

const char *audio_input_tag(const audio_input *input, int kind)
{
    return input->flac != NULL
               ? flac_input_tag(input->flac, kind)
               : sf_get_string(input->tags != NULL ? input->tags : input->file, kind);
}

int audio_format_bits(int sndfile_format)
{
    switch (sndfile_format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
    case SF_FORMAT_DPCM_8:
        return 8;
    case SF_FORMAT_PCM_16:
    case SF_FORMAT_DPCM_16:
    case SF_FORMAT_ALAC_16:
    case SF_FORMAT_ULAW:
    case SF_FORMAT_ALAW:
        return 16;
    case SF_FORMAT_ALAC_20:
        return 20;
    case SF_FORMAT_PCM_24:
    case SF_FORMAT_ALAC_24:
        return 24;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_ALAC_32:
        return 32;
    default:
        return 0;
    }
}

static bool is_big_endian(const audio_input *input)
{
    return sf_command(input->file, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0) == SF_TRUE;
}

// A placeholder is a length of 0, 2 or 4 GiB to libsndfile, which stops there. A pipe then goes on
// as raw samples; a file that is longer than its header can say is refused.
static bool pass_placeholder(audio_input *input)
{
    if (input->info.seekable) {
        const off_t position = lseek(input->descriptor, 0, SEEK_CUR);
        return position <= INT32_MAX / 2 ||
               lseek(input->descriptor, 0, SEEK_END) - position <= PLACEHOLDER_SLACK_BYTES ||
               report_error("%s is longer than its header can say; give it through a pipe",
                            input->path);
    }
    SF_INFO raw = input->info;
    raw.format = SF_FORMAT_RAW | (raw.format & SF_FORMAT_SUBMASK) |
                 (is_big_endian(input) ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
    input->overrun = open_sndfile(input, &raw);
    return input->overrun != NULL;
}

bool audio_input_is_raw(const audio_input *input)
{
    const int type = input->info.format & SF_FORMAT_TYPEMASK;
    const int samples = input->info.format & SF_FORMAT_SUBMASK;
    return (type == SF_FORMAT_WAV || type == SF_FORMAT_WAVEX || type == SF_FORMAT_RF64 ||
            type == SF_FORMAT_W64) &&
           (samples == SF_FORMAT_PCM_16 || samples == SF_FORMAT_PCM_24 ||
            samples == SF_FORMAT_PCM_32) &&
           !is_big_endian(input);
}

typedef enum {
    AS_FLOAT,
    AS_DOUBLE,
    AS_INT,
    AS_RAW
} sample_form;

static int64_t bytes_per_frame(const audio_input *input, sample_form form)
{
    const int bits = form == AS_RAW      ? audio_format_bits(input->info.format)
                     : form == AS_DOUBLE ? 64
                                         : 32;
    return MAX(input->info.channels * bits / 8, 1);
}

static int64_t read_as(sample_form form, SNDFILE *file, void *samples, int64_t frames,
                       int64_t frame_bytes)
{
    switch (form) {
    case AS_FLOAT:
        return sf_readf_float(file, samples, frames);
    case AS_DOUBLE:
        return sf_readf_double(file, samples, frames);
    case AS_INT:
        return sf_readf_int(file, samples, frames);
    default:
        return sf_read_raw(file, samples, frames * frame_bytes) / frame_bytes;
    }
}

/// libsndfile hands over their bits unchanged as integers. Doubles are widened in place.
static int64_t read_hidden_floats(const audio_input *input, void *samples, int64_t frames,
                                  sample_form form)
{
    const int64_t count = sf_readf_int(input->file, samples, frames);
    for (int64_t i = count * input->info.channels - 1; form == AS_DOUBLE && i >= 0; i--) {
        float sample = 0;
        memcpy(&sample, (float *)samples + i, sizeof sample);
        ((double *)samples)[i] = (double)sample;
    }
    return count;
}

static int64_t read_some(audio_input *input, void *samples, int64_t frames, sample_form form)
{
    const int64_t stated_left = input->info.frames - input->frames_read;
    if (stated_left == 0 && input->length_known) {
        return audio_length_check_rest(input) ? 0 : -1;
    }
    if (stated_left == 0 && input->overrun == NULL && !pass_placeholder(input)) {
        return -1;
    }
    SNDFILE *file = input->overrun != NULL ? input->overrun : input->file;
    if (input->overrun == NULL && frames > stated_left) {
        frames = stated_left; // or libsndfile would take and drop what follows
    }
    const int64_t count = input->hides_floats && file == input->file
                              ? read_hidden_floats(input, samples, frames, form)
                              : read_as(form, file, samples, frames, bytes_per_frame(input, form));
    input->frames_read += count;
    if (sf_error(file) == SF_ERR_SYSTEM) {
        report_error("cannot read %s: %s", input->path, sf_strerror(file));
        return -1;
    }
    if (sf_error(file) != SF_ERR_NO_ERROR) {
        report_error("%s is damaged or cut off after %lld frames", input->path,
                     (long long)input->frames_read);
        return -1;
    }
    if (count < frames && input->length_known) {
        report_error("%s is cut off after %lld of %lld frames", input->path,
                     (long long)input->frames_read, (long long)input->info.frames);
        return -1;
    }
    const bool ends_ogg = count == 0 && (input->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG;
    return !ends_ogg || ogg_check_pipe_end(input) ? count : -1;
}

static int64_t read_frames(audio_input *input, void *samples, int64_t frames, sample_form form)
{
    const int64_t frame_bytes = bytes_per_frame(input, form);
    int64_t done = 0;
    while (done < frames && !input->ended) {
        const int64_t count =
            read_some(input, (char *)samples + done * frame_bytes, frames - done, form);
        if (count < 0) {
            return -1;
        }
        input->ended = count == 0;
        done += count;
    }
    return done;
}

int64_t audio_input_read_float(audio_input *input, float *samples, int64_t frames)
{
    return input->flac != NULL ? flac_input_read(input->flac, samples, frames)
                               : read_frames(input, samples, frames, AS_FLOAT);
}

int64_t audio_input_read_double(audio_input *input, double *samples, int64_t frames)
{
    return read_frames(input, samples, frames, AS_DOUBLE);
}

int64_t audio_input_read_int(audio_input *input, int32_t *samples, int64_t frames)
{
    return read_frames(input, samples, frames, AS_INT);
}

int64_t audio_input_read_raw(audio_input *input, void *samples, int64_t frames)
{
    return read_frames(input, samples, frames, AS_RAW);
}

void audio_input_close(audio_input *input)
{
    flac_input_close(input->flac);
    SNDFILE *const handles[] = {input->overrun, input->tags, input->file};
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        if (handles[i] != NULL) {
            sf_close(handles[i]);
        }
    }
    if (input->path != NULL && input->descriptor >= 0) {
        close(input->descriptor);
    }
    *input = (audio_input){0};
}
