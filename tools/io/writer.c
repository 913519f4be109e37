#include "tools/io/writer.h"

#include "common/util.h"
#include "tools/io/ffmpeg_writer.h"
#include "tools/io/samples.h"
#include "tools/report.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 16 // The kernel takes these in under half the time of 8 kB pieces
};

static const file_type types[] = {
    {"wav", &wav_container},      {"flac"},
    {"aif", &aiff_container},     {"aiff", &aiff_container},
    {"aifc", &aiff_container},    {"rf64", &rf64_container},
    {"caf", &caf_container},      {"w64", &w64_container},
    {"au", &au_container},        {"raw", &raw_container},
    {"ogg", NULL, &vorbis_codec}, {"opus", NULL, &opus_codec},
    {"mp3", NULL, &mp3_codec},
};

struct audio_writer {
    const char *path;
    writer_spec spec;
    output_file *file;
    flac_encoder *flac;
    ffmpeg_writer *ffmpeg;

    container_head head;
    const sample_loops *loops;
    byte_list buffer;
    int64_t audio_bytes;
};

const file_type *file_type_named(const char *extension)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcasecmp(extension, types[i].extension) == 0) {
            return &types[i];
        }
    }
    return NULL;
}

const file_type *file_type_of_path(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return dot ? file_type_named(dot + 1) : NULL;
}

bool file_type_is_flac(const file_type *type)
{
    return !type->container && !type->codec;
}

void writer_fit_samples(writer_spec *spec)
{
    audio_format *format = &spec->format;
    if (spec->type->codec) {
        format->kind = SAMPLES_FLOAT;
        format->bits = 32;
    } else if (file_type_is_flac(spec->type)) {
        format->bits = format->kind == SAMPLES_FLOAT ? 24 : format->bits;
        format->kind = SAMPLES_INTEGER;
    }
    format->bits = 8 * audio_sample_bytes(format);
}

static bool check_flac(const audio_writer *writer, flac_status status)
{
    return status == FLAC_OK ||
           (status != FLAC_CALLBACK_FAILED &&
            report_error("cannot write %s: %s", writer->path, flac_status_text(status)));
}

static bool put_flac_bytes(void *file, const void *bytes, size_t count)
{
    return output_file_write(file, bytes, count);
}

static bool put_flac_head(void *file, const void *bytes, size_t count)
{
    return output_file_rewrite(file, 0, bytes, count);
}

flac_sink writer_flac_sink(output_file *file)
{
    return (flac_sink){put_flac_bytes, output_file_can_rewrite(file) ? put_flac_head : NULL, file};
}

/// The search runs on the calling thread. At the usual level a device would take longer to start
/// than it saves.
static bool open_flac(audio_writer *writer)
{
    const audio_format *format = &writer->spec.format;
    const bool can_rewrite = output_file_can_rewrite(writer->file);
    const flac_encoder_spec spec = {
        flac_stream_at_level((flac_format){format->rate, format->channels, format->bits},
                             writer->spec.flac_level),
        format->frames_are_exact || can_rewrite ? format->frames : 0,
        &writer->spec.metadata->flac,
        writer_flac_sink(writer->file),
        FLAC_USUAL_PADDING_BYTES,
        .is_live = output_file_is_stream(writer->file),
    };
    return check_flac(writer, flac_encoder_new(&writer->flac, &spec));
}

static bool flush(audio_writer *writer)
{
    const size_t count = writer->buffer.count;
    writer->buffer.count = 0;
    return output_file_write(writer->file, writer->buffer.at, count);
}

static bool holds_length(const audio_writer *writer, int64_t audio_bytes)
{
    const int64_t most = writer->spec.type->container->most_audio_bytes;
    return most == 0 || audio_bytes <= most ||
           report_error("cannot write %s: its type does not hold 4 GiB; .wav does", writer->path);
}

static bool open_container(audio_writer *writer)
{
    const writer_spec *spec = &writer->spec;
    const container_type *type = spec->type->container;
    const int width = audio_is_companded(&spec->format) ? 1 : audio_sample_bytes(&spec->format);
    const int64_t expected = spec->format.frames * spec->format.channels * width;
    sample_storage storage = spec->raw_storage;
    storage.is_big_endian |= type->is_big_endian;
    storage.is_unsigned |= type->has_unsigned_bytes && spec->format.bits <= 8;
    storage.bytes = width;
    writer->head =
        (container_head){&spec->format,
                         spec->metadata,
                         storage,
                         spec->format.frames_are_exact ? expected : -1,
                         spec->format.frames_are_exact ? expected > CONTAINER_32_BIT_AUDIO_BYTES
                                                       : output_file_can_rewrite(writer->file),
                         spec->is_extensible};
    if (type->write_head) {
        type->write_head(&writer->buffer, &writer->head);
    }
    return holds_length(writer, writer->head.audio_bytes) && flush(writer);
}

static bool open_encoder(audio_writer *writer)
{
    const file_type *type = writer->spec.type;
    const int channels = writer->spec.format.channels;
    if (channels > (type->codec       ? type->codec->most_channels
                    : type->container ? AUDIO_MAX_CHANNELS
                                      : FLAC_MAX_CHANNELS)) {
        return report_error("cannot write %s: its type does not hold %d channels; .wav does",
                            writer->path, channels);
    }
    if (isatty(output_file_descriptor(writer->file))) {
        return report_error("cannot write %s: it is a terminal", writer->path);
    }
    if (type->codec) {
        return ffmpeg_writer_open(&writer->ffmpeg, writer->file, &writer->spec);
    }
    return type->container ? open_container(writer) : open_flac(writer);
}

audio_writer *writer_open(const char *path, const writer_spec *spec)
{
    static const audio_metadata none;
    audio_writer *writer = allocate_or_exit(1, sizeof *writer);
    *writer = (audio_writer){path, *spec, output_file_open(path, spec->replaces),
                             .loops = SIMD_SELECT(samples)};
    writer->spec.metadata = spec->metadata ? spec->metadata : &none;
    if (!writer->file || !open_encoder(writer)) {
        writer_discard(writer);
        return NULL;
    }
    return writer;
}

output_file *writer_file(const audio_writer *writer)
{
    return writer->file;
}

/// Turns at most PIECE_SAMPLES of PCM into what the file stores.
static void store(const audio_writer *writer, uint8_t *stored, const uint8_t *pcm, size_t count)
{
    const audio_format *format = &writer->spec.format;
    const sample_storage *storage = &writer->head.storage;
    const int padding = 8 * storage->bytes - format->bits;
    int32_t words[PIECE_SAMPLES];
    if (padding == 0 && !storage->is_unsigned) {
        memcpy(stored, pcm, count * (size_t)storage->bytes);
    } else if (audio_is_companded(format)) {
        writer->loops->unpack(words, pcm, count, format->bits);
        for (size_t i = 0; i < count; i++) {
            stored[i] = g711_compress((int16_t)(words[i] >> 16), format->kind);
        }
    } else {
        writer->loops->unpack(words, pcm, count, format->bits);
        for (size_t i = 0; i < count; i++) {
            words[i] = (words[i] >> (storage->is_low_aligned ? padding : 0)) ^
                       (storage->is_unsigned ? INT32_MIN : 0);
        }
        writer->loops->pack(stored, words, count, 8 * storage->bytes);
    }
    if (storage->is_big_endian) {
        writer->loops->swap_bytes(stored, count, storage->bytes);
    }
}

static bool write_container(audio_writer *writer, const uint8_t *pcm, int64_t frames)
{
    const size_t total = (size_t)(frames * writer->spec.format.channels);
    const size_t width = (size_t)audio_sample_bytes(&writer->spec.format);
    const size_t stored_width = (size_t)writer->head.storage.bytes;
    writer->audio_bytes += (int64_t)(total * stored_width);
    for (size_t done = 0; done < total; done += PIECE_SAMPLES) {
        const size_t count = MIN(total - done, PIECE_SAMPLES);
        store(writer, byte_list_reserve(&writer->buffer, count * stored_width), pcm + done * width,
              count);
        writer->buffer.count += count * stored_width;
        if (writer->buffer.count >= BUFFER_BYTES && !flush(writer)) {
            return false;
        }
    }
    return holds_length(writer, writer->audio_bytes) &&
           (!output_file_is_stream(writer->file) || flush(writer)); // Its reader may be waiting
}

bool writer_write(audio_writer *writer, const void *pcm, int64_t frames)
{
    if (writer->flac) {
        return check_flac(writer, flac_encoder_write(writer->flac, pcm, frames));
    }
    return writer->ffmpeg ? ffmpeg_writer_write(writer->ffmpeg, pcm, frames)
                          : write_container(writer, pcm, frames);
}

void writer_add_bytes(audio_writer *writer, const void *bytes, size_t count)
{
    byte_list_append(&writer->buffer, bytes, count);
}

static bool finish_container(audio_writer *writer)
{
    const container_type *type = writer->spec.type->container;
    const bool completes = output_file_can_rewrite(writer->file) && type->write_head;
    // Without a stated length, and for most readers of W64, padding would pass for audio.
    if (type->alignment == 2 && (completes || writer->head.audio_bytes >= 0)) {
        byte_list_append(&writer->buffer, NULL, (size_t)writer->audio_bytes % 2);
    }
    if (!flush(writer)) {
        return false;
    }
    if (!completes || writer->head.audio_bytes == writer->audio_bytes) {
        return true;
    }
    writer->head.audio_bytes = writer->audio_bytes;
    type->write_head(&writer->buffer, &writer->head);
    return output_file_rewrite(writer->file, 0, writer->buffer.at, writer->buffer.count);
}

bool writer_commit(audio_writer *writer)
{
    const writer_spec *spec = &writer->spec;
    bool committed = writer->flac     ? check_flac(writer, flac_encoder_finish(writer->flac, NULL))
                     : writer->ffmpeg ? ffmpeg_writer_finish(writer->ffmpeg)
                                      : finish_container(writer);
    if (committed) {
        committed = output_file_commit(writer->file);
        writer->file = NULL;
    }
    if (committed && !output_is_discarded(writer->path)) {
        metadata_report_losses(spec->metadata, writer->path,
                               writer->flac ? FLAC_HOLDS
                               : writer->ffmpeg
                                   ? ffmpeg_writer_holds(spec)
                                   : container_holds(spec->type->container, spec->metadata));
    }
    writer_discard(writer);
    return committed;
}

void writer_discard(audio_writer *writer)
{
    if (writer) {
        flac_encoder_free(writer->flac);
        ffmpeg_writer_free(writer->ffmpeg);
        output_file_discard(writer->file);
        free(writer->buffer.at);
        free(writer);
    }
}
