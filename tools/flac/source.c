#include "tools/flac/source.h"

#include "common/util.h"
#include "flac/pcm.h"
#include "flac/quantiser.h"
#include "tools/flac/labels.h"
#include "tools/report.h"

#include <float.h>
#include <unistd.h>

enum {
    PIECE_SAMPLES = 16384 // converted at a time, within the cache
};

static bool set_format(flac_source *source, int rate, int channels)
{
    const int32_t bits = source->request->bits > 0 ? source->request->bits : source->own_bits;
    if (channels > FLAC_MAX_CHANNELS) {
        return report_error("%s has %d channels, and FLAC holds at most %d", source->path, channels,
                            FLAC_MAX_CHANNELS);
    }
    if (rate < 1 || rate > FLAC_MAX_RATE) {
        return report_error("%s has a sample rate of %d Hz, and FLAC takes 1 to %d", source->path,
                            rate, FLAC_MAX_RATE);
    }
    if (bits < FLAC_MIN_BITS) {
        return report_error("%s is not integer PCM, so FLAC can't keep it exactly; give a depth to "
                            "round it to, such as --bits 24",
                            source->path);
    }
    source->stream =
        flac_stream_at_level((flac_format){rate, channels, bits}, source->request->level);
    return true;
}

static bool is_hashed_as_it_is(const flac_source *source)
{
    return source->request->writes && source->request->bits == 0;
}

static bool open_flac(flac_source *source, int descriptor, flac_metadata *metadata)
{
    source->flac =
        flac_input_open(source->path, descriptor, &(SF_INFO){0}, is_hashed_as_it_is(source));
    if (!source->flac ||
        flac_metadata_add_all(metadata, flac_input_metadata(source->flac)) != FLAC_OK) {
        return false;
    }
    const flac_stream_info *info = flac_input_info(source->flac);
    source->own_bits = info->format.bits;
    source->length = info->length;
    source->needs_no_conversion = true;
    return set_format(source, info->format.rate, info->format.channels);
}

static bool open_other(flac_source *source, int descriptor, flac_metadata *metadata)
{
    audio_input *input = &source->input;
    if (!audio_input_open_descriptor(input, source->path, descriptor)) {
        return false;
    }
    source->own_bits = audio_format_bits(input->info.format);
    source->length = input->length_known ? input->info.frames : 0;
    source->needs_no_conversion = audio_input_is_raw(input);
    if (!set_format(source, input->info.samplerate, input->info.channels)) {
        return false;
    }
    for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST; kind++) {
        labels_add_tag(metadata, kind, audio_input_tag(input, kind));
    }
    source->speakers = speakers_of_input(input);
    labels_name_speakers(metadata, source->speakers.mask, input->info.channels);
    return true;
}

bool flac_source_open(flac_source *source, const char *path, const flac_request *request,
                      flac_metadata *metadata)
{
    *source = (flac_source){.path = path, .request = request};
    const int descriptor = audio_input_descriptor(path);
    if (descriptor < 0) {
        return false;
    }
    source->is_file = lseek(descriptor, 0, SEEK_CUR) >= 0;
    const bool opened = flac_input_recognises(descriptor)
                            ? open_flac(source, descriptor, metadata)
                            : open_other(source, descriptor, metadata);
    source->needs_no_conversion &= source->own_bits == source->stream.format.bits;
    return opened;
}

/// At the input's own depth.
static int64_t read_packed(flac_source *source, uint8_t *pcm, int64_t length)
{
    return source->flac ? flac_input_read_pcm(source->flac, pcm, length)
                        : audio_input_read_raw(&source->input, pcm, length);
}

/// Aligned to the top bit.
static int64_t read_integers(flac_source *source, int32_t *samples, int64_t length)
{
    return source->flac ? flac_input_read_int(source->flac, samples, length)
                        : audio_input_read_int(&source->input, samples, length);
}

static int64_t convert_integers(flac_source *source, uint8_t *pcm, int64_t length)
{
    int32_t samples[PIECE_SAMPLES];
    const int64_t count = read_integers(source, samples, length);
    const int64_t total = count * source->stream.format.channels;
    const int32_t bits = source->stream.format.bits;
    uint32_t set_bits = 0;
    for (int64_t i = 0; i < total; i++) {
        set_bits |= (uint32_t)samples[i];
    }
    flac_pcm_pack(pcm, samples, total, bits);
    if (set_bits != 0 && __builtin_ctz(set_bits) < 32 - bits) {
        report_error("%s uses more than %d bits, so --bits %d would lose some of it", source->path,
                     bits, bits);
        return -1;
    }
    return count;
}

/// Whether all samples are numbers no further than `limit` from 0. As integers, NaN is the
/// furthest.
static bool stay_within(const double *samples, size_t count, double limit)
{
    uint64_t room = 0;
    for (size_t i = 0; i < count; i++) {
        room |= double_bits(limit) - double_bits(fabs(samples[i]));
    }
    return room >> 63 == 0;
}

static int64_t convert_floats(flac_source *source, uint8_t *pcm, int64_t length)
{
    double samples[PIECE_SAMPLES];
    const int64_t count = audio_input_read_double(&source->input, samples, length);
    const size_t total = (size_t)(MAX(count, 0) * source->stream.format.channels);
    if (!stay_within(samples, total, source->request->clip ? DBL_MAX : 1)) {
        report_error(stay_within(samples, total, DBL_MAX)
                         ? "%s goes over full scale; lower it, or give --clip"
                         : "%s has a sample that is infinite or not a number",
                     source->path);
        return -1;
    }
    flac_quantise_samples(&(flac_quantiser){.bits = source->stream.format.bits}, samples, total,
                          pcm);
    return count;
}

static int64_t read_converted(flac_source *source, uint8_t *pcm, int64_t length)
{
    int64_t done = 0;
    while (done < length) {
        const int64_t piece = MIN(length - done, PIECE_SAMPLES / source->stream.format.channels);
        uint8_t *to = pcm + flac_pcm_bytes(&source->stream.format, done);
        const int64_t count = source->own_bits > 0 ? convert_integers(source, to, piece)
                                                   : convert_floats(source, to, piece);
        if (count < piece) {
            return count < 0 ? -1 : done + count;
        }
        done += count;
    }
    return done;
}

static void move_channels(const flac_source *source, uint8_t *pcm, int64_t length)
{
    const size_t bytes = (size_t)flac_sample_bytes(source->stream.format.bits);
    const size_t step = flac_pcm_bytes(&source->stream.format, 1);
    for (int64_t i = 0; i < length; i++, pcm += step) {
        uint8_t before[FLAC_MAX_CHANNELS * sizeof(int32_t)];
        memcpy(before, pcm, step);
        for (size_t channel = 0; channel < (size_t)source->stream.format.channels; channel++) {
            memcpy(pcm + (size_t)source->speakers.places[channel] * bytes, before + channel * bytes,
                   bytes);
        }
    }
}

int64_t flac_source_read(flac_source *source, uint8_t *pcm, int64_t length)
{
    const int64_t count = source->needs_no_conversion ? read_packed(source, pcm, length)
                                                      : read_converted(source, pcm, length);
    if (source->speakers.moves) {
        move_channels(source, pcm, count);
    }
    return count;
}

bool flac_source_confirm(const flac_source *source, const uint8_t md5[FLAC_MD5_BYTES])
{
    const flac_stream_info *info = source->flac ? flac_input_info(source->flac) : NULL;
    return !is_hashed_as_it_is(source) || !info || !info->has_md5 ||
           memcmp(info->md5, md5, FLAC_MD5_BYTES) == 0 ||
           report_error("cannot read %s: %s", source->path, flac_status_text(FLAC_WRONG_MD5));
}

void flac_source_close(flac_source *source)
{
    flac_input_close(source->flac);
    audio_input_close(&source->input);
}
