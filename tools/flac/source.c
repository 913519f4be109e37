#include "tools/flac/source.h"

#include "common/util.h"
#include "tools/report.h"

#include <float.h>
#include <math.h>

enum {
    READ_FRAMES = 4096 // Are converted at a time, within the cache
};

bool flac_source_open(flac_source *source, const char *path, const flac_request *request)
{
    const reader_options options = {request->ignores_sizes, .skips_md5 = request->writes &&
                                                                         request->bits == 0 &&
                                                                         !request->ignores_sizes};
    *source = (flac_source){.request = request, .reader = reader_open(path, options)};
    if (!source->reader) {
        return false;
    }
    audio_format format = source->reader->format;
    if (format.channels > FLAC_MAX_CHANNELS) {
        return report_error("%s has %d channels, and FLAC holds at most %d", path, format.channels,
                            FLAC_MAX_CHANNELS);
    }
    if (format.rate > FLAC_MAX_RATE) {
        return report_error("%s has a sample rate of %d Hz, and FLAC takes 1 to %d", path,
                            format.rate, FLAC_MAX_RATE);
    }
    if (format.kind == SAMPLES_FLOAT && request->bits == 0) {
        return report_error("%s is not integer PCM, so FLAC can't keep it exactly; give a depth to "
                            "round it to, such as --bits 24",
                            path);
    }
    format.bits = request->bits > 0 ? request->bits : MAX(format.bits, FLAC_MIN_BITS);
    rounder_init(&source->rounder, &format, !request->omits_dither);
    source->stream = flac_stream_at_level((flac_format){format.rate, format.channels, format.bits},
                                          request->level);
    return true;
}

static bool convert_integers(flac_source *source, uint8_t *pcm, const void *own, size_t count)
{
    const audio_reader *reader = source->reader;
    const int bits = source->stream.format.bits;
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
    if (!stay_within(own, format->bits, count, source->request->clip ? DBL_MAX : 1)) {
        return report_error(stay_within(own, format->bits, count, DBL_MAX)
                                ? "%s goes over full scale; lower it, or give --clip"
                                : "%s has a sample that is infinite or not a number",
                            source->reader->path);
    }
    rounder_run(&source->rounder, pcm, own, format->bits, (int64_t)count / format->channels, 1);
    return true;
}

int64_t flac_source_read(flac_source *source, uint8_t *pcm, int64_t length)
{
    const audio_format *format = &source->reader->format;
    const bool is_float = format->kind == SAMPLES_FLOAT;
    if (!is_float && format->bits == source->stream.format.bits) {
        return reader_read(source->reader, pcm, length);
    }
    uint8_t *own =
        byte_list_reserve(&source->reader->scratch, audio_pcm_bytes(format, READ_FRAMES));
    int64_t done = 0;
    for (int64_t got = READ_FRAMES; got == READ_FRAMES && done < length; done += got) {
        got = reader_read(source->reader, own, MIN(length - done, READ_FRAMES));
        if (got < 0 || !(is_float ? convert_floats : convert_integers)(
                           source, pcm + flac_pcm_bytes(&source->stream.format, done), own,
                           (size_t)(got * format->channels))) {
            return -1;
        }
    }
    return done;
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
