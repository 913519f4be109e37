#include "tools/flac/source.h"

#include "common/util.h"
#include "tools/report.h"

#include <float.h>
#include <math.h>

enum {
    READ_FRAMES = 4096 // Are converted at a time, within the cache
};

static bool is_decoding(const flac_request *request)
{
    return request->mode == FLAC_DECODE || request->mode == FLAC_TEST;
}

static bool open_raw(flac_source *source, const char *path, reader_options options)
{
    const flac_request *request = source->request;
    options.raw_format =
        &(audio_format){request->raw_rate, request->raw_channels, request->raw_bits};
    options.raw_storage = (sample_storage){request->raw_bits / 8, request->raw_is_big_endian,
                                           request->raw_is_unsigned};
    audio_reader *reader = source->reader = reader_open(path, options);
    if (!reader) {
        return false;
    }
    if (!request->is_raw &&
        (container_identify(&reader->file, 0) || input_file_matches(&reader->file, 0, "fLaC"))) {
        return input_file_fail(
            &reader->file, "it has a header, so the options for raw input need --force-raw-format");
    }
    if (request->raw_input_bytes > 0 && reader->file.is_pipe) {
        reader->format.frames = request->raw_input_bytes / container_frame_bytes(reader->container);
        reader->format.frames_are_exact = true;
    }
    return true;
}

/// Ogg FLAC gives integers, which no other codec in Ogg does.
static bool open_flac(flac_source *source, const char *path, reader_options options)
{
    options.wants_flac = true;
    source->reader = reader_open(path, options);
    return source->reader &&
           (source->reader->format.kind == SAMPLES_INTEGER ||
            input_file_fail(&source->reader->file, "%s", flac_status_text(FLAC_NO_STREAM)));
}

static bool open_reader(flac_source *source, const char *path, bool is_in_place)
{
    const flac_request *request = source->request;
    const bool is_hashed_anyway =
        request->mode == FLAC_ENCODE && !flac_request_audio_change(request);
    const reader_options options = {request->ignores_sizes, .skips_md5 = is_hashed_anyway,
                                    .skips_outer_tags = is_in_place};
    if (flac_request_reads_raw(request)) {
        return open_raw(source, path, options);
    }
    if (is_decoding(request)) {
        return open_flac(source, path, options);
    }
    source->reader = reader_open(path, options);
    return source->reader != NULL;
}

static bool choose_format(flac_source *source)
{
    const flac_request *request = source->request;
    const char *path = source->reader->path;
    audio_format *format = &source->format;
    *format = source->reader->format;
    if (format->channels > FLAC_MAX_CHANNELS) {
        return report_error("%s has %d channels, and FLAC holds at most %d", path, format->channels,
                            FLAC_MAX_CHANNELS);
    }
    if (format->rate > FLAC_MAX_RATE) {
        return report_error("%s has a sample rate of %d Hz, and FLAC takes 1 to %d", path,
                            format->rate, FLAC_MAX_RATE);
    }
    if (format->kind == SAMPLES_FLOAT && request->bits == 0) {
        return report_error("%s is not integer PCM, so FLAC can't keep it exactly; give a depth to "
                            "round it to, such as --bits 24",
                            path);
    }
    format->kind = SAMPLES_INTEGER;
    format->bits = request->bits > 0 ? request->bits : MAX(format->bits, FLAC_MIN_BITS);
    rounder_init(&source->rounder, format, !request->omits_dither);
    return true;
}

static bool check_reach(const flac_source *source, int64_t length)
{
    const bool reaches_start = source->start == 0 || source->start < length;
    return (reaches_start && (source->end == INT64_MAX || source->end <= length)) ||
           report_error("%s has %lld samples, and %s lies beyond them", source->reader->path,
                        (long long)length, reaches_start ? "--until" : "--skip");
}

static bool choose_part(flac_source *source)
{
    const flac_position *until = &source->request->until;
    audio_format *format = &source->format;
    const int64_t distance = flac_position_samples(until, format->rate);
    source->start = flac_position_samples(&source->request->skip, format->rate);
    if (!until->is_given || (until->sign < 0 && distance == 0)) {
        source->end = INT64_MAX;
    } else if (until->sign >= 0) {
        source->end = distance + (until->sign > 0 ? source->start : 0);
    } else if (format->frames_are_exact) {
        source->end = format->frames - distance;
    } else {
        return report_error("--until counts from the end, which %s doesn't state",
                            source->reader->path);
    }
    if (source->end <= source->start) {
        return report_error("--until leaves nothing of %s", source->reader->path);
    }
    if (format->frames_are_exact && !check_reach(source, format->frames)) {
        return false;
    }
    format->frames =
        MAX((source->end < INT64_MAX ? source->end : format->frames) - source->start, 0);
    format->frames_are_exact |= source->end < INT64_MAX;
    return true;
}

bool flac_source_open(flac_source *source, const char *path, const flac_request *request,
                      bool is_in_place)
{
    *source = (flac_source){.request = request};
    return open_reader(source, path, is_in_place) && choose_format(source) && choose_part(source);
}

static bool convert_integers(flac_source *source, uint8_t *pcm, const void *own, size_t count)
{
    const audio_reader *reader = source->reader;
    const int bits = source->format.bits;
    int32_t words[READ_FRAMES * FLAC_MAX_CHANNELS];
    reader->loops->unpack(words, own, count, reader->format.bits);
    reader->loops->pack(pcm, words, count, bits);
    return bits == 32 || words_used_bits(words, count) << bits == 0 ||
           report_error("%s uses more than %d bits, so --bits %d would lose some of it",
                        reader->path, bits, bits);
}

/// Whether all samples are numbers no further than `limit` from 0.
static bool stay_within(const void *samples, int bits, size_t count, double limit)
{
    int64_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        const double sample =
            bits == 32 ? (double)((const float *)samples)[i] : ((const double *)samples)[i];
        outside |= !(fabs(sample) <= limit);
    }
    return outside == 0;
}

static bool convert_floats(flac_source *source, uint8_t *pcm, const void *own, size_t count)
{
    const audio_format *format = &source->reader->format;
    if (!stay_within(own, format->bits, count, source->request->clips ? DBL_MAX : 1)) {
        return report_error(stay_within(own, format->bits, count, DBL_MAX)
                                ? "%s goes over full scale; lower it, or give --clip"
                                : "%s has a sample that is infinite or not a number",
                            source->reader->path);
    }
    rounder_run(&source->rounder, pcm, own, format->bits, (int64_t)count / format->channels, 1);
    return true;
}

static int64_t read_converted(flac_source *source, uint8_t *pcm, int64_t length)
{
    const audio_format *format = &source->reader->format;
    const bool is_float = format->kind == SAMPLES_FLOAT;
    if (!is_float && format->bits == source->format.bits) {
        return reader_read(source->reader, pcm, length);
    }
    uint8_t *own =
        byte_list_reserve(&source->reader->scratch, audio_pcm_bytes(format, READ_FRAMES));
    int64_t done = 0;
    for (int64_t got = READ_FRAMES; got == READ_FRAMES && done < length; done += got) {
        got = reader_read(source->reader, own, MIN(length - done, READ_FRAMES));
        if (got < 0 || !(is_float ? convert_floats : convert_integers)(
                           source, pcm + audio_pcm_bytes(&source->format, done), own,
                           (size_t)(got * format->channels))) {
            return -1;
        }
    }
    return done;
}

void flac_source_note_position(flac_source *source, int64_t position)
{
    source->position = position;
    if (source->format.frames > 0) {
        source->progress = (double)position / (double)(source->start + source->format.frames);
    }
}

bool flac_source_check_end(const flac_source *source)
{
    return check_reach(source, source->position);
}

int64_t flac_source_read(flac_source *source, uint8_t *pcm, int64_t length)
{
    for (;;) {
        const bool skips = source->position < source->start;
        const int64_t wanted =
            MIN(length, (skips ? source->start : source->end) - source->position);
        const int64_t got = wanted > 0 ? read_converted(source, pcm, wanted) : 0;
        flac_source_note_position(source, source->position + MAX(got, 0));
        if (got < 0 || (got < wanted && !flac_source_check_end(source))) {
            return -1;
        }
        if (!skips) {
            return got;
        }
    }
}

bool flac_source_confirm(const flac_source *source, const uint8_t md5[FLAC_MD5_BYTES])
{
    const audio_reader *reader = source->reader;
    const flac_stream_info *info = reader->flac ? flac_decoder_info(reader->flac) : NULL;
    return !reader->options.skips_md5 || !info || !info->has_md5 ||
           memcmp(info->md5, md5, FLAC_MD5_BYTES) == 0 ||
           input_file_fail(&reader->file, "%s", flac_status_text(FLAC_WRONG_MD5));
}

void flac_source_close(flac_source *source)
{
    reader_close(source->reader);
}
