#include "tools/io/reader.h"

#include "common/util.h"
#include "flac/bitstream/frame_header.h"
#include "tools/io/ffmpeg_reader.h"
#include "tools/io/id3.h"
#include "tools/io/pcm_reader.h"
#include "tools/io/trailer.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    MOST_SALVAGED_BITS = 24 // Of FLAC in FFmpeg 5
};

static ptrdiff_t give_flac_bytes(void *context, void *bytes, size_t count)
{
    input_file *file = context;
    const size_t got = input_file_read(file, bytes, input_file_ready(file, file->position, count));
    return file->error ? -1 : (ptrdiff_t)got;
}

/// A broadcast that was joined late starts with a frame.
static bool starts_flac(input_file *file, int64_t offset)
{
    uint8_t bytes[FLAC_MAX_HEADER_BYTES];
    flac_frame_header header;
    const size_t count = input_file_peek(file, offset, bytes, sizeof bytes);
    return memcmp(bytes, "fLaC", 4) == 0 ||
           flac_read_frame_header(&header, bytes, count) == FLAC_OK;
}

static bool open_flac(audio_reader *reader)
{
    const flac_decoder_spec spec = {give_flac_bytes, &reader->file, reader->options.skips_md5};
    audio_metadata id3 = reader->metadata; // Of a tag before the stream, which counts for less
    reader->metadata = (audio_metadata){0};
    const flac_status status = flac_decoder_new(&reader->flac, &spec, &reader->metadata.flac);
    if (reader->options.skips_outer_tags) {
        metadata_release(&id3);
    } else {
        metadata_fill_gaps(&reader->metadata, &id3);
        trailer_read(&reader->file, 0, &reader->metadata);
    }
    if (status != FLAC_OK) {
        return input_file_fail(&reader->file, "%s", flac_status_text(status));
    }
    const flac_stream_info *info = flac_decoder_info(reader->flac);
    const char *mask = flac_metadata_find_tag(&reader->metadata.flac, METADATA_SPEAKERS_TAG);
    reader->format =
        (audio_format){info->format.rate,
                       info->format.channels,
                       info->format.bits,
                       .frames = info->length,
                       .speakers = mask ? (uint32_t)strtoul(mask, NULL, 16)
                                        : speakers_of_flac(info->format.channels),
                       .frames_are_exact = info->length > 0 && !reader->options.ignores_sizes};
    return true;
}

/// Our decoder stops at damage, and FFmpeg's reads past it.
static bool open_flac_as_it_is(audio_reader *reader, int64_t start)
{
    return (!reader->file.is_pipe || input_file_spool(&reader->file)) && open_flac(reader) &&
           (reader->format.bits > MOST_SALVAGED_BITS || ffmpeg_reader_open(reader, start, true));
}

bool reader_report_flac(const audio_reader *reader, flac_status status)
{
    const bool has_cure = status == FLAC_CUT_OFF || reader->format.bits <= MOST_SALVAGED_BITS;
    return input_file_fail(&reader->file, "%s%s", flac_status_text(status),
                           has_cure ? "; " INPUT_CURE : "");
}

static int64_t read_flac(audio_reader *reader, uint8_t *pcm, int64_t frames)
{
    const flac_status status = flac_decoder_read(reader->flac, pcm, &frames);
    if (reader->file.is_pipe && flac_decoder_info(reader->flac)->trailing_bytes > 0) {
        metadata_leave_out(&reader->metadata, TRAILER_UNREAD);
    }
    if (status == FLAC_OK || (status == FLAC_CUT_OFF && reader->options.ignores_sizes)) {
        return frames;
    }
    reader_report_flac(reader, status);
    return -1;
}

static void add_container(audio_reader *reader, const container_type *type, int64_t start)
{
    reader->container = allocate_or_exit(1, sizeof *reader->container);
    *reader->container = (audio_container){type, &reader->file, &reader->metadata, .start = start,
                                           .is_open_ended = reader->options.ignores_sizes};
}

static bool open_raw(audio_reader *reader)
{
    add_container(reader, &raw_container, 0);
    audio_container *container = reader->container;
    container->format = *reader->options.raw_format;
    container->storage = reader->options.raw_storage;
    container->audio_end = MIN(reader->file.size, CONTAINER_FAR_OFFSET);
    container->is_settled = true;
    const bool opened = pcm_reader_prepare(reader);
    reader->format.frames_are_exact = !reader->file.is_pipe;
    reader->format.frames *= !reader->file.is_pipe;
    return opened;
}

static bool open_by_content(audio_reader *reader)
{
    input_file *file = &reader->file;
    int64_t start = 0;
    for (int64_t bytes = 1; bytes > 0 && input_file_matches(file, start, "ID3"); start += bytes) {
        bytes = id3_pass_tag(file, start, &reader->metadata, false);
    }
    if (!input_file_reaches(file, start + 1)) {
        return input_file_fail(file, start == 0 ? "it is empty" : "it is cut off before its audio");
    }
    if (starts_flac(file, start)) {
        return reader->options.ignores_sizes ? open_flac_as_it_is(reader, start)
                                             : open_flac(reader);
    }
    if (reader->options.wants_flac && !input_file_matches(file, start, "OggS")) {
        return input_file_fail(file, "%s", flac_status_text(FLAC_NO_STREAM));
    }
    const container_type *type = container_identify(file, start);
    if (type) {
        add_container(reader, type, start);
        if (!container_read_chunks(reader->container)) {
            return false;
        }
        if (reader->container->format.bits > 0) {
            return pcm_reader_prepare(reader);
        }
        container_free(reader->container);
        reader->container = NULL;
    }
    return ffmpeg_reader_open(reader, start, type != NULL);
}

static void tag_speakers(audio_reader *reader)
{
    const audio_format *format = &reader->format;
    if (!reader->flac && speakers_are_unusual(format->speakers, format->channels)) {
        char text[16];
        snprintf(text, sizeof text, "0x%04X", format->speakers);
        flac_metadata_remove_tags(&reader->metadata.flac, METADATA_SPEAKERS_TAG);
        metadata_add_tag(&reader->metadata, METADATA_SPEAKERS_TAG, text, sizeof text);
    }
}

audio_reader *reader_open(const char *path, reader_options options)
{
    audio_reader *reader = allocate_or_exit(1, sizeof *reader);
    *reader = (audio_reader){.path = path, .options = options, .loops = SIMD_SELECT(samples)};
    if (input_file_open(&reader->file, path) &&
        (options.raw_format ? open_raw(reader) : open_by_content(reader)) &&
        (reader->format.channels <= AUDIO_MAX_CHANNELS ||
         input_file_fail(&reader->file, "it has %d channels, and the most is %d",
                         reader->format.channels, AUDIO_MAX_CHANNELS))) {
        tag_speakers(reader);
        return reader;
    }
    reader_close(reader);
    return NULL;
}

int64_t reader_read(audio_reader *reader, void *pcm, int64_t frames)
{
    const int64_t count = reader->has_ended   ? 0
                          : reader->container ? pcm_reader_read(reader, pcm, frames)
                          : reader->ffmpeg    ? ffmpeg_reader_read(reader, pcm, frames)
                                              : read_flac(reader, pcm, frames);
    reader->has_ended |= count >= 0 && count < frames;
    return count;
}

int64_t reader_read_floats(audio_reader *reader, float *samples, int64_t frames)
{
    const audio_format *format = &reader->format;
    if (format->kind == SAMPLES_FLOAT && format->bits == 32) {
        return reader_read(reader, samples, frames);
    }
    uint8_t *pcm = byte_list_reserve(&reader->scratch, audio_pcm_bytes(format, frames));
    const int64_t count = reader_read(reader, pcm, frames);
    reader->loops->to_floats(samples, pcm, (size_t)(MAX(count, 0) * format->channels), format);
    return count;
}

void reader_close(audio_reader *reader)
{
    if (reader) {
        container_free(reader->container);
        flac_decoder_free(reader->flac);
        ffmpeg_reader_free(reader->ffmpeg);
        metadata_release(&reader->metadata);
        input_file_close(&reader->file);
        free(reader->scratch.at);
        free(reader);
    }
}
