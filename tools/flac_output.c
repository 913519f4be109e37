#include "tools/flac_output.h"

#include "flac/pcm.h"
#include "tools/audio_input.h"
#include "tools/report.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    LEVEL = 5, // The default of flac and of FLAC Size, which therefore tells this file's size
    PIECE_SAMPLES = 4096
};

struct flac_output {
    flac_destination destination;
    flac_metadata metadata;
    flac_encoder_spec spec;
    flac_encoder *encoder;
};

static bool write_bytes(void *destination, const void *bytes, size_t count)
{
    return output_file_write(((flac_destination *)destination)->file, bytes, count);
}

static bool rewrite_head(void *context, const void *bytes, size_t count)
{
    const flac_destination *destination = context;
    const int descriptor = output_file_descriptor(destination->file);
    const off_t end = lseek(descriptor, 0, SEEK_CUR);
    lseek(descriptor, destination->head_offset, SEEK_SET);
    const bool written = write_bytes(context, bytes, count);
    lseek(descriptor, end, SEEK_SET); // the shell may have more for the same file
    return written;
}

flac_sink flac_sink_for(flac_destination *destination)
{
    destination->head_offset = output_file_bookmark(destination->file);
    return (flac_sink){write_bytes, destination->head_offset >= 0 ? rewrite_head : NULL,
                       destination};
}

flac_output *flac_output_new(output_file *destination, const SF_INFO *format)
{
    flac_output *output = allocate_or_exit(1, sizeof *output);
    output->destination.file = destination;
    output->spec =
        (flac_encoder_spec){flac_stream_at_level((flac_format){format->samplerate, format->channels,
                                                               audio_format_bits(format->format)},
                                                 LEVEL),
                            format->frames,
                            &output->metadata,
                            flac_sink_for(&output->destination),
                            FLAC_USUAL_PADDING_BYTES,
                            .is_live = output_file_is_stream(destination)};
    return output;
}

flac_metadata *flac_output_metadata(flac_output *output)
{
    return &output->metadata;
}

static bool check(flac_status status)
{
    return status == FLAC_OK || (status != FLAC_CALLBACK_FAILED &&
                                 report_error("cannot write FLAC: %s", flac_status_text(status)));
}

static bool start(flac_output *output)
{
    return output->encoder || check(flac_encoder_new(&output->encoder, &output->spec));
}

bool flac_output_write(flac_output *output, const int32_t *samples, int64_t frames)
{
    const flac_format *format = &output->spec.stream.format;
    uint8_t pcm[PIECE_SAMPLES * sizeof *samples + FLAC_PCM_SLACK];
    bool written = start(output);
    for (int64_t done = 0; done < frames && written;) {
        const int64_t part = MIN(frames - done, PIECE_SAMPLES / format->channels);
        flac_pcm_pack(pcm, samples + done * format->channels, part * format->channels,
                      format->bits);
        written = check(flac_encoder_write(output->encoder, pcm, part));
        done += part;
    }
    return written;
}

bool flac_output_finish(flac_output *output)
{
    return start(output) && check(flac_encoder_finish(output->encoder, NULL));
}

void flac_output_free(flac_output *output)
{
    if (output) {
        flac_encoder_free(output->encoder);
        flac_metadata_release(&output->metadata);
        free(output);
    }
}
