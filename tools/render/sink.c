// Integer samples can't pass full scale, so a file that would is lowered as a whole, by the one
// gain that makes its highest peak fit. No sample is rounded twice:
//
//   start  The blocks before the first such peak go straight to the output. Often that is all.
//   rest   The others wait, as floats, in a hidden file beside it. Once the gain is known the
//          output begins again, with the start from a second chain and then the rest.
//
// With an input that can't be read twice, all waits. An output to a pipe can't wait, and clips.
#include "tools/render/sink.h"

#include "common/util.h"
#include "tools/io/markers.h"
#include "tools/render/recorder.h"
#include "tools/report.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const float OVER_LEVEL = 1.000001F; // Closer to full scale than -120 dB is only rounding

typedef struct {
    const render_job *job;
    render_chain *chain;
    const block_loops *loops;
    signal_recorder recorder;
    float *interleaved;

    bool may_lower, may_replay;
    output_file *rest;
    int64_t frames, start_frames, samples_over;
    float peak; ///< At least 1
} signal_sink;

static size_t sample_count(const signal_sink *sink, int64_t frames)
{
    return (size_t)frames * sink->chain->output_channels;
}

static bool write_interleaved(signal_sink *sink, uint32_t frames)
{
    return recorder_write(&sink->recorder, sink->interleaved, frames,
                          sink->may_lower ? 1 / (double)sink->peak : 1);
}

static void watch_peaks(signal_sink *sink, size_t count)
{
    const uint32_t overs = sink->loops->count_over(sink->interleaved, count, OVER_LEVEL);
    sink->samples_over += overs;
    if (overs == 0 || sink->loops->count_over(sink->interleaved, count, sink->peak) == 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const float level = fabsf(sink->interleaved[i]);
        sink->peak = isfinite(level) ? MAX(sink->peak, level) : sink->peak;
    }
}

static bool take_block(signal_sink *sink, const signal_block *block)
{
    const audio_format *format = &sink->recorder.spec.format;
    const size_t count = sample_count(sink, block->frames);
    sink->frames += block->frames;
    if (sink->job->note_progress && format->frames > 0) {
        sink->job->note_progress(sink->job->context,
                                 fmin((double)sink->frames / (double)format->frames, 1));
    }
    sink->loops->interleave(sink->interleaved, block);
    if (format->kind != SAMPLES_FLOAT) {
        watch_peaks(sink, count);
    }
    if (!sink->may_lower || (sink->may_replay && sink->peak == 1)) {
        sink->start_frames += block->frames;
        return write_interleaved(sink, block->frames);
    }
    sink->rest = sink->rest ? sink->rest : output_file_open(sink->job->output_path, true);
    return sink->rest && output_file_write(sink->rest, sink->interleaved, count * sizeof(float));
}

static bool take_all(signal_sink *sink)
{
    bool taken = true;
    chain_start(sink->chain);
    for (signal_block block; taken && chain_receive(sink->chain, &block);) {
        taken = take_block(sink, &block);
    }
    return chain_stop(sink->chain) && taken;
}

static bool rewrite_start(signal_sink *sink)
{
    recorder_close(&sink->recorder);
    render_chain *again = chain_new(sink->chain->request, sink->job->input_path);
    bool written = again && recorder_open(&sink->recorder, sink->chain, sink->job->output_path);
    int64_t left = sink->start_frames;
    if (written && again->output_channels == sink->chain->output_channels) {
        chain_start(again);
        for (signal_block block; written && left > 0 && chain_receive(again, &block);) {
            block.frames = (uint32_t)MIN(block.frames, left);
            left -= block.frames;
            sink->loops->interleave(sink->interleaved, &block);
            written = write_interleaved(sink, block.frames);
        }
        written &= chain_stop(again);
    }
    chain_free(again);
    return written &&
           (left == 0 || report_error("%s changed while it was read", sink->job->input_path));
}

static bool write_rest(signal_sink *sink)
{
    const int descriptor = output_file_descriptor(sink->rest);
    const int64_t rest_frames = sink->frames - sink->start_frames;
    for (int64_t done = 0; done < rest_frames; done += BLOCK_FRAMES) {
        const uint32_t frames = (uint32_t)MIN(rest_frames - done, BLOCK_FRAMES);
        const size_t bytes = sample_count(sink, frames) * sizeof(float);
        const off_t offset = (off_t)(sample_count(sink, done) * sizeof(float));
        errno = EIO;
        if (pread(descriptor, sink->interleaved, bytes, offset) != (ssize_t)bytes) {
            return report_error("cannot write %s: %s", sink->job->output_path, strerror(errno));
        }
        if (!write_interleaved(sink, frames)) {
            return false;
        }
    }
    return true;
}

static bool record(signal_sink *sink)
{
    const render_request *request = sink->chain->request;
    const audio_reader *reader = sink->chain->source.reader;
    audio_metadata *metadata = &sink->chain->source.reader->metadata;
    metadata_drop_outdated(metadata);
    if (request->tempo != 0) {
        markers_change_tempo(metadata, reader->container ? reader->container->type : NULL,
                             request->tempo);
    }
    if (reader->format.channels != (int)sink->chain->output_channels) {
        flac_metadata_remove_tags(&metadata->flac, METADATA_SPEAKERS_TAG);
    }
    if (!recorder_open(&sink->recorder, sink->chain, sink->job->output_path)) {
        return false;
    }
    sink->may_replay = request_can_be_repeated(request, sink->job->input_path);
    sink->may_lower = sink->recorder.spec.format.kind != SAMPLES_FLOAT && !request->clip &&
                      !output_file_is_stream(writer_file(sink->recorder.writer));
    return take_all(sink) &&
           (!sink->rest ||
            ((sink->start_frames == 0 || rewrite_start(sink)) && write_rest(sink))) &&
           recorder_commit(&sink->recorder);
}

static void report_peaks(const signal_sink *sink)
{
    const char *path = sink->job->output_path;
    const double peak_db = 20 * log10((double)sink->peak);
    if (sink->may_lower && sink->peak > 1) {
        report_error("%s would clip, so all of it is lowered by %.2f dB; --bits float or --clip "
                     "keeps the level",
                     path, peak_db);
    } else if (sink->samples_over > 0) {
        report_error("%s has %lld clipped samples, up to %.2f dB over", path,
                     (long long)sink->samples_over, peak_db);
    }
}

static void print_meters(const signal_sink *sink)
{
    const render_request *request = sink->chain->request;
    FILE *stream = is_standard_stream(sink->job->output_path) ? stderr : stdout;
    bool needs_heading = request->output_folder != NULL;
    flockfile(stream);
    for (unsigned i = 0; i < request->effect_count; i++) {
        if (request->effects[i].prints_meters) {
            fprintf(stream, needs_heading ? "%s:\n" : "%.0s", sink->job->output_path);
            needs_heading = false;
            stage_print_meters(&request->effects[i] == request_final_meter(request)
                                   ? &sink->recorder.meter
                                   : &sink->chain->stages[i],
                               stream);
        }
    }
    funlockfile(stream);
}

bool sink_render(const render_request *request, const render_job *job)
{
    render_chain *chain = chain_new(request, job->input_path);
    if (!chain) {
        return false;
    }
    signal_sink sink = {job, chain, SIMD_SELECT(block), .peak = 1};
    sink.interleaved = allocate_or_exit(sample_count(&sink, BLOCK_FRAMES), sizeof(float));
    const bool recorded = record(&sink);
    if (recorded) {
        report_peaks(&sink);
        print_meters(&sink);
    }
    recorder_close(&sink.recorder);
    output_file_discard(sink.rest);
    free(sink.interleaved);
    chain_free(chain);
    return recorded;
}
