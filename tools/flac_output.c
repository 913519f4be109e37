// The search runs on the calling thread. At this level a device would take longer to start than it
// saves, and it is better left to the plugins.
#include "tools/flac_output.h"

#include "flac/coder.h"
#include "tools/audio_input.h"
#include "tools/flac/target.h"
#include "tools/report.h"

#include <stdlib.h>

enum {
    LEVEL = 5,       // The default of flac and of FLAC Size, which therefore tells this file's size
    CHUNK_SPANS = 16 // Fewer and larger writes. A stream's reader gets each span at once.
};

struct flac_output {
    flac_target target;
    flac_packer packer;

    const flac_search_loops *loops;
    void *workspace;
    uint8_t *job; ///< The search's input
    flac_subframe *subframes;
    int32_t chunk_length;
    flac_plan chunk; ///< As far as it is filled
};

flac_output *flac_output_new(output_file *destination, const SF_INFO *format)
{
    flac_output *output = allocate_or_exit(1, sizeof *output);
    const flac_stream stream = flac_stream_at_level(format->samplerate, format->channels,
                                                    audio_format_bits(format->format), LEVEL);
    const int32_t chunk_length =
        stream.level.span_length * (output_file_is_stream(destination) ? 1 : CHUNK_SPANS);
    const flac_job_memory memory = flac_job_needs(&stream, chunk_length);
    const flac_search_loops *loops = SIMD_SELECT(flac_search);
    *output = (flac_output){
        .target = {.metadata.length = format->frames, .stream = stream, .output = destination},
        .loops = loops,
        .workspace = allocate_aligned_or_exit(loops->workspace_bytes),
        .job = allocate_aligned_or_exit(memory.input_bytes),
        .subframes = allocate_aligned_or_exit(memory.output_bytes),
        .chunk_length = chunk_length,
    };
    output->chunk = (flac_plan){output->subframes, output->job + FLAC_PCM_OFFSET};
    return output;
}

flac_metadata *flac_output_metadata(flac_output *output)
{
    return &output->target.metadata;
}

/// Only the last chunk is short or empty.
static bool write_chunk(flac_output *output)
{
    flac_plan *chunk = &output->chunk;
    if (chunk->position == 0 && !target_start(&output->target)) {
        return false;
    }
    *(flac_job *)output->job = flac_job_describe(&output->target.stream, chunk->length);
    output->loops->run(output->workspace, output->job, output->subframes);
    packer_pack(&output->packer, &output->target.stream, chunk, true);
    target_hash(&output->target, chunk);
    const bool written = target_write(&output->target, chunk, &output->packer);
    chunk->position += chunk->length;
    chunk->length = 0;
    return written;
}

bool flac_output_write(flac_output *output, const int32_t *samples, int64_t frames)
{
    const flac_stream *stream = &output->target.stream;
    for (int64_t done = 0; done < frames;) {
        const int32_t part =
            (int32_t)MIN(frames - done, output->chunk_length - output->chunk.length);
        uint8_t *to = output->job + FLAC_PCM_OFFSET + flac_pcm_bytes(stream, output->chunk.length);
        flac_pcm_pack(to, samples + done * stream->channels, part * stream->channels, stream->bits);
        output->chunk.length += part;
        done += part;
        if (output->chunk.length == output->chunk_length && !write_chunk(output)) {
            return false;
        }
    }
    return true;
}

bool flac_output_finish(flac_output *output)
{
    if (!write_chunk(output)) {
        return false;
    }
    target_end_hash(&output->target);
    return target_complete(&output->target, output->chunk.position);
}

void flac_output_free(flac_output *output)
{
    if (output) {
        metadata_free(&output->target.metadata);
        packer_free(&output->packer);
        free(output->workspace);
        free(output->job);
        free(output->subframes);
        free(output);
    }
}
