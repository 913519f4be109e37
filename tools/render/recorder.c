#include "tools/render/recorder.h"

#include "common/plugin/port_text.h"
#include "tools/report.h"

#include <stdlib.h>
#include <string.h>

/// A name without an extension, such as /dev/null, is WAV.
static const file_type *choose_type(const render_request *request, const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    const char *extension = is_standard_stream(path) ? "au" : dot ? dot + 1 : "wav";
    const file_type *type = request->type ? request->type : file_type_named(extension);
    if (!type) {
        report_error("cannot write %s: the known types are " FILE_TYPE_LIST, path);
    }
    return type;
}

static bool choose_format(writer_spec *spec, const render_chain *chain, const char *path)
{
    const render_request *request = chain->request;
    *spec = (writer_spec){choose_type(request, path),
                          chain_output_format(chain),
                          &chain->source.reader->metadata,
                          request->replaces,
                          request->kbps,
                          FLAC_USUAL_LEVEL};
    if (!spec->type) {
        return false;
    }
    const bool asks_floats = request->bits == REQUEST_BITS_FLOAT;
    if (request->bits != 0) {
        spec->format.kind = asks_floats ? SAMPLES_FLOAT : SAMPLES_INTEGER;
        spec->format.bits = asks_floats ? 32 : request->bits;
    }
    writer_fit_samples(spec);
    if (request->output_folder && !request->type) { // Each option is for the types that take it
        return true;
    }
    if (spec->type->codec ? request->bits != 0
                          : asks_floats && spec->format.kind != SAMPLES_FLOAT) {
        return report_error("cannot write %s: its type does not hold these --bits; .wav does",
                            path);
    }
    return request->kbps == 0 || spec->type->codec ||
           report_error("cannot write %s: only .ogg, .opus and .mp3 have a --bitrate", path);
}

static float *meter_control(signal_recorder *recorder, const char *symbol)
{
    return &recorder->meter.units[0].controls[plugin_find_control(recorder->meter.plugin, symbol)];
}

/// A meter that is set to another depth, or to a dither of its own, asks about another file.
static bool start_meter(signal_recorder *recorder, const render_chain *chain, const char *path)
{
    const audio_format *format = &recorder->spec.format;
    const bool is_flac = file_type_is_flac(recorder->spec.type);
    const stage_input input = {chain->request, &chain->source, chain->output_channels,
                               is_flac ? format->bits : 0};
    if (!stage_init(&recorder->meter, request_final_meter(chain->request), &input)) {
        return false;
    }
    if (format->kind == SAMPLES_INTEGER &&
        *meter_control(recorder, "bits") == (float)format->bits &&
        (is_flac || (*meter_control(recorder, "dither") == 0 && !output_is_discarded(path)))) {
        timeline_hold(&recorder->meter.timeline, "dither", 0);
        recorder->spec.flac_level = (int)*meter_control(recorder, "level");
        recorder->rounded = allocate_or_exit(input.channels, BLOCK_FRAMES * sizeof(float));
    }
    recorder->to_meter = fifo_new(input.channels);
    stage_start(&recorder->meter, recorder->to_meter, NULL);
    return true;
}

/// The plugins' floats hold 24 bits, so deeper samples come from a second reading of the input.
static bool open_original(signal_recorder *recorder, const render_chain *chain)
{
    const audio_reader *input = chain->source.reader;
    const audio_format *format = &recorder->spec.format;
    const bool is_needed = format->bits > (format->kind == SAMPLES_FLOAT ? 32 : 24) &&
                           format->bits == input->format.bits &&
                           format->kind == input->format.kind &&
                           format->channels == input->format.channels &&
                           request_can_be_repeated(chain->request, input->path);
    recorder->original = is_needed ? reader_open(input->path, input->options) : NULL;
    return recorder->original || !is_needed;
}

/// Whether the samples so far are the input's own. `original_pcm` then has the latest in full.
static bool is_untouched(signal_recorder *recorder, const float *samples, uint32_t frames)
{
    const audio_format *format = &recorder->spec.format;
    const size_t count = (size_t)frames * (size_t)format->channels;
    void *pcm = byte_list_reserve(&recorder->original_pcm, audio_pcm_bytes(format, frames));
    void *floats = byte_list_reserve(&recorder->original_floats, count * sizeof(float));
    if (reader_read(recorder->original, pcm, frames) != frames) {
        return false;
    }
    recorder->rounder.loops->to_floats(floats, pcm, count, format);
    return memcmp(floats, (const void *)samples, count * sizeof(float)) == 0;
}

bool recorder_open(signal_recorder *recorder, const render_chain *chain, const char *path)
{
    if (!choose_format(&recorder->spec, chain, path) || !open_original(recorder, chain) ||
        (request_final_meter(chain->request) && !start_meter(recorder, chain, path))) {
        return false;
    }
    rounder_init(&recorder->rounder, &recorder->spec.format, !chain->request->omits_dither);
    recorder->pcm = allocate_or_exit(audio_pcm_bytes(&recorder->spec.format, BLOCK_FRAMES), 1);
    recorder->writer = writer_open(path, &recorder->spec);
    return recorder->writer;
}

bool recorder_write(signal_recorder *recorder, const float *samples, uint32_t frames, double gain)
{
    const audio_format *format = &recorder->spec.format;
    const sample_loops *loops = recorder->rounder.loops;
    const size_t count = (size_t)frames * (size_t)format->channels;
    const bool is_as_given = format->kind == SAMPLES_FLOAT && format->bits == 32;
    if (format->kind != SAMPLES_FLOAT) {
        rounder_run(&recorder->rounder, recorder->pcm, samples, 32, frames, gain);
    } else if (!is_as_given) {
        loops->scale(recorder->pcm, samples, count, 32, 1);
    }
    if (recorder->rounded) {
        loops->to_floats(recorder->rounded, recorder->pcm, count, format);
    }
    signal_block block;
    if (recorder->to_meter && fifo_claim(recorder->to_meter, &block)) {
        block.frames = frames;
        recorder->meter.input.source->loops->deinterleave(
            &block, recorder->rounded ? recorder->rounded : samples);
        fifo_send(recorder->to_meter, block);
    }
    if (recorder->original && gain == 1 && is_untouched(recorder, samples, frames)) {
        return writer_write(recorder->writer, recorder->original_pcm.at, frames);
    }
    reader_close(recorder->original);
    recorder->original = NULL;
    return writer_write(recorder->writer, is_as_given ? samples : recorder->pcm, frames);
}

static void stop_meter(signal_recorder *recorder)
{
    if (recorder->to_meter) {
        fifo_close(recorder->to_meter);
        stage_join(&recorder->meter);
        fifo_free(recorder->to_meter);
        recorder->to_meter = NULL;
    }
}

bool recorder_commit(signal_recorder *recorder)
{
    const bool committed = writer_commit(recorder->writer);
    recorder->writer = NULL;
    stop_meter(recorder);
    return committed;
}

void recorder_close(signal_recorder *recorder)
{
    stop_meter(recorder);
    stage_release(&recorder->meter);
    writer_discard(recorder->writer);
    reader_close(recorder->original);
    free(recorder->original_pcm.at);
    free(recorder->original_floats.at);
    free(recorder->rounded);
    free(recorder->pcm);
    *recorder = (signal_recorder){0};
}
