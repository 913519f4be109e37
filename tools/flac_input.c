#include "tools/flac_input.h"

#include "flac/pcm.h"
#include "tools/flac/labels.h"
#include "tools/pipe.h"
#include "tools/report.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct flac_input {
    const char *path;
    int descriptor;
    flac_decoder *decoder;
    flac_metadata metadata;
};

bool flac_input_recognises(int descriptor)
{
    uint8_t start[10] = {0};
    const off_t position = lseek(descriptor, 0, SEEK_CUR);
    ssize_t got = position < 0 ? pipe_peek(descriptor, start, 4)
                               : pread(descriptor, start, sizeof start, position);
    if (position >= 0 && memcmp(start, "ID3", 3) == 0) {
        const off_t tag_bytes = start[6] << 21 | start[7] << 14 | start[8] << 7 | start[9];
        got =
            pread(descriptor, start, 4, position + tag_bytes + ((start[5] & 0x10) != 0 ? 20 : 10));
    }
    return got > 0 && memcmp(start, "fLaC", (size_t)MIN(got, 4)) == 0;
}

static bool check(const flac_input *input, flac_status status)
{
    return status == FLAC_OK ||
           report_error("cannot read %s: %s", input->path,
                        status == FLAC_CALLBACK_FAILED ? strerror(errno)
                                                       : flac_status_text(status));
}

static ptrdiff_t read_bytes(void *input, void *bytes, size_t count)
{
    return read(((flac_input *)input)->descriptor, bytes, count);
}

flac_input *flac_input_open(const char *path, int descriptor, SF_INFO *info, bool skips_md5)
{
    static const int by_bytes[] = {SF_FORMAT_PCM_S8, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24,
                                   SF_FORMAT_PCM_32};
    flac_input *input = allocate_or_exit(1, sizeof *input);
    *input = (flac_input){path, descriptor};
    const flac_decoder_spec spec = {read_bytes, input, skips_md5};
    if (!check(input, flac_decoder_new(&input->decoder, &spec, &input->metadata))) {
        flac_input_close(input);
        return NULL;
    }
    const flac_stream_info *stream = flac_input_info(input);
    *info = (SF_INFO){
        .frames = stream->length > 0 ? stream->length : SF_COUNT_MAX,
        .samplerate = stream->format.rate,
        .channels = stream->format.channels,
        .format = SF_FORMAT_FLAC | by_bytes[(stream->format.bits - 1) / 8],
    };
    return input;
}

const flac_stream_info *flac_input_info(const flac_input *input)
{
    return flac_decoder_info(input->decoder);
}

const flac_metadata *flac_input_metadata(const flac_input *input)
{
    return &input->metadata;
}

const char *flac_input_tag(const flac_input *input, int kind)
{
    return labels_find_tag(&input->metadata, kind);
}

int64_t flac_input_read_pcm(flac_input *input, uint8_t *pcm, int64_t frames)
{
    return check(input, flac_decoder_read(input->decoder, pcm, &frames)) ? frames : -1;
}

int64_t flac_input_read_int(flac_input *input, int32_t *samples, int64_t frames)
{
    const flac_format *format = &flac_input_info(input)->format;
    const int64_t count = flac_input_read_pcm(input, (uint8_t *)samples, frames);
    flac_pcm_unpack(samples, (uint8_t *)samples, count * format->channels, format->bits);
    return count;
}

int64_t flac_input_read(flac_input *input, float *samples, int64_t frames)
{
    const int64_t count = flac_input_read_int(input, (int32_t *)samples, frames);
    for (int64_t i = 0; i < count * flac_input_info(input)->format.channels; i++) {
        int32_t integer = 0;
        memcpy(&integer, samples + i, sizeof integer);
        samples[i] = (float)integer * 0x1p-31F;
    }
    return count;
}

void flac_input_close(flac_input *input)
{
    if (input) {
        flac_decoder_free(input->decoder);
        flac_metadata_release(&input->metadata);
        close(input->descriptor);
        free(input);
    }
}
