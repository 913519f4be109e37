// Integer samples can't pass full scale. So the floats are first spooled to a hidden file beside
// the output, and then rounded with the one gain that makes the highest peak fit. A pipe can't
// wait for that, and clips.
#include "tools/render/sink.h"

#include "common/util.h"
#include "tools/render/format.h"
#include "tools/report.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const float OVER_LEVEL = 1.000001F; // Closer to full scale than -120 dB is only rounding

static void copy_metadata(SNDFILE *to, const audio_input *input, uint32_t channels)
{
    for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST; kind++) {
        const char *text = sf_get_string(input->file, kind);
        if (text && kind != SF_STR_SOFTWARE) {
            sf_set_string(to, kind, text);
        }
    }
    int map[SIGNAL_MAX_CHANNELS];
    const int map_bytes = input->info.channels * (int)sizeof *map;
    if (channels == (uint32_t)input->info.channels && audio_input_channel_map(input, map)) {
        sf_command(to, SFC_SET_CHANNEL_MAP_INFO, map, map_bytes);
    }
}

static bool check_length(const signal_sink *sink, uint64_t frames)
{
    return frames <= format_largest_bytes(&sink->format) / format_frame_bytes(&sink->format) ||
           report_error("cannot write %s: its type does not hold 4 GiB; .wav does",
                        sink->output.path);
}

bool sink_open(signal_sink *sink, const render_request *request, const audio_input *input,
               uint32_t channels)
{
    const char *path = request->output_path;
    if (!format_choose(&sink->format, path, input, channels, request->bits) ||
        !audio_output_open(&sink->output, path, sink->format, true) ||
        (input->length_known && !check_length(sink, (uint64_t)input->info.frames))) {
        return false;
    }
    sf_command(sink->output.file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    if (input->file) {
        copy_metadata(sink->output.file, input, channels);
    }
    sink->interleaved = signal_new(channels).samples;
    if (audio_format_bits(sink->format.format) == 0) {
        return true;
    }
    sink->rounded = allocate_or_exit(channels, SIGNAL_BLOCK_FRAMES * sizeof(int32_t));
    if (request->clip || output_file_is_stream(sink->output.destination)) {
        return true;
    }
    sink->spool = output_file_open(path, true);
    return sink->spool;
}

static size_t sample_count(const signal_sink *sink, size_t frames)
{
    return frames * (size_t)sink->format.channels;
}

static bool write_rounded(signal_sink *sink, uint32_t frames, double gain)
{
    static const double ROUNDER = 0x1.8p52; // Adding this leaves a double no bits for a fraction
    const int bits = audio_format_bits(sink->format.format);
    const double steps = ldexp(1, bits - 1);
    const double step_size = ldexp(1, 32 - bits);
    const float *samples = sink->interleaved;
    int32_t *rounded = sink->rounded;
    for (size_t i = 0, count = sample_count(sink, frames); i < count; i++) {
        const double scaled = isnan(samples[i]) ? 0 : (double)samples[i] * gain * steps;
        rounded[i] = (int32_t)((CLAMP(scaled, -steps, steps - 1) + ROUNDER - ROUNDER) * step_size);
    }
    return audio_output_write_int(&sink->output, rounded, frames);
}

static void watch_peaks(signal_sink *sink, size_t count)
{
    uint32_t overs = 0;
    for (size_t i = 0; i < count; i++) {
        overs += fabsf(sink->interleaved[i]) > OVER_LEVEL;
    }
    for (size_t i = 0; overs > 0 && i < count; i++) {
        const float level = fabsf(sink->interleaved[i]);
        sink->peak = isfinite(level) ? MAX(sink->peak, level) : sink->peak;
    }
    sink->clipped_samples += overs;
}

bool sink_write(signal_sink *sink, const signal_block *block)
{
    for (size_t c = 0; c < block->channels; c++) {
        const float *row = signal_channel(block, c);
        for (size_t i = 0; i < block->frames; i++) {
            sink->interleaved[i * block->channels + c] = row[i];
        }
    }
    sink->frames += block->frames;
    if (!check_length(sink, sink->frames)) {
        return false;
    }
    if (!sink->rounded) {
        return audio_output_write_float(&sink->output, sink->interleaved, block->frames);
    }
    const size_t count = sample_count(sink, block->frames);
    watch_peaks(sink, count);
    return sink->spool ? output_file_write(sink->spool, sink->interleaved, count * sizeof(float))
                       : write_rounded(sink, block->frames, 1);
}

static bool write_spooled(signal_sink *sink, double gain)
{
    for (uint64_t done = 0; done < sink->frames; done += SIGNAL_BLOCK_FRAMES) {
        const uint32_t frames = (uint32_t)MIN(sink->frames - done, SIGNAL_BLOCK_FRAMES);
        const size_t bytes = sample_count(sink, frames) * sizeof(float);
        const off_t offset = (off_t)(sample_count(sink, done) * sizeof(float));
        errno = EIO;
        if (pread(output_file_descriptor(sink->spool), sink->interleaved, bytes, offset) !=
            (ssize_t)bytes) {
            return report_error("cannot write %s: %s", sink->output.path, strerror(errno));
        }
        if (!write_rounded(sink, frames, gain)) {
            return false;
        }
    }
    return true;
}

bool sink_finish(signal_sink *sink)
{
    const char *path = sink->output.path;
    const double peak = MAX((double)sink->peak, 1);
    if ((sink->spool && !write_spooled(sink, 1 / peak)) || !audio_output_commit(&sink->output)) {
        return false;
    }
    if (sink->spool && peak > 1) {
        report_error("%s would clip, so all of it is lowered by %.2f dB; --bits float or --clip "
                     "keeps the level",
                     path, 20 * log10(peak));
    } else if (sink->clipped_samples > 0) {
        report_error("%s has %llu clipped samples, up to %.2f dB over", path,
                     (unsigned long long)sink->clipped_samples, 20 * log10(peak));
    }
    return true;
}

void sink_close(signal_sink *sink)
{
    audio_output_discard(&sink->output);
    output_file_discard(sink->spool);
    free(sink->interleaved);
    free(sink->rounded);
}
