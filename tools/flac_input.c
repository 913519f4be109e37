#include "tools/flac_input.h"

#include "tools/flac/decoder.h"
#include "tools/report.h"

#include <stdlib.h>
#include <unistd.h>

struct flac_input {
    const char *path;
    flac_decoder decoder;
    byte_list integers;
};

static bool start_decoder(flac_decoder *decoder, int descriptor)
{
    flac_metadata unused = {0};
    const bool opened = decoder_open(decoder, fdopen(dup(descriptor), "rb"), &unused, true);
    metadata_free(&unused);
    return opened;
}

bool flac_input_is_needed(int descriptor)
{
    if (!decoder_recognises(descriptor)) {
        return false;
    }
    const off_t position = lseek(descriptor, 0, SEEK_CUR);
    if (position < 0) {
        return true;
    }
    flac_decoder decoder;
    const uint32_t bits = start_decoder(&decoder, descriptor) ? decoder.info.bits_per_sample : 0;
    decoder_close(&decoder);
    lseek(descriptor, position, SEEK_SET);
    return bits != 8 && bits != 16 && bits != 24;
}

static void report_problem(const flac_input *input)
{
    report_error("cannot read %s: %s", input->path, input->decoder.problem);
}

flac_input *flac_input_open(const char *path, int descriptor, SF_INFO *info)
{
    static const int by_bytes[] = {SF_FORMAT_PCM_S8, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24,
                                   SF_FORMAT_PCM_32};
    flac_input *input = allocate_or_exit(1, sizeof *input);
    input->path = path;
    if (!start_decoder(&input->decoder, descriptor)) {
        report_problem(input);
        flac_input_close(input);
        return NULL;
    }
    const FLAC__StreamMetadata_StreamInfo *stream = &input->decoder.info;
    *info = (SF_INFO){
        .frames = stream->total_samples > 0 ? (sf_count_t)stream->total_samples : SF_COUNT_MAX,
        .samplerate = (int)stream->sample_rate,
        .channels = (int)stream->channels,
        .format = SF_FORMAT_FLAC | by_bytes[(stream->bits_per_sample - 1) / 8],
    };
    return input;
}

int64_t flac_input_read(flac_input *input, float *samples, int64_t frames)
{
    const int64_t channels = input->decoder.info.channels;
    input->integers.count = 0;
    int32_t *integers =
        (void *)byte_list_extend(&input->integers, (size_t)(frames * channels) * sizeof *integers);
    const int64_t count = decoder_read_int(&input->decoder, integers, frames);
    if (count < 0) {
        report_problem(input);
    }
    for (int64_t i = 0; i < count * channels; i++) {
        samples[i] = (float)integers[i] * 0x1p-31F;
    }
    return count;
}

void flac_input_close(flac_input *input)
{
    if (input) {
        decoder_close(&input->decoder);
        free(input->integers.at);
        free(input);
    }
}
