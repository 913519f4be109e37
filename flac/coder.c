#include "flac/coder.h"

#include "common/util.h"
#include "flac/boundaries.h"

#include <stdlib.h>

enum {
    CLIPPED_RICE_STEP = 4 // down, at a flat peak. 3 and 5 gain as much; music seldom has it.
};

extern const gpu_code flac_search_code;

_Static_assert(sizeof(flac_job) <= FLAC_PCM_OFFSET, "the audio follows the head");

static void run_on_cpu(void *context, const void *input, void *output)
{
    flac_coder *coder = context;
    const flac_job *job = input;
    const uint8_t *pcm = (const uint8_t *)input + FLAC_PCM_OFFSET;
    if (job->level.grid_length > 0) {
        flac_search_boundaries(coder, job, pcm, output);
    } else if (coder->writer->backlog.count > 0) {
        coder->hashing_loops->run(coder->workspace, job, pcm, output, &coder->writer->backlog);
    } else {
        coder->search_loops->run(coder->workspace, job, pcm, output);
    }
}

static const gpu_program program = {
    .code = &flac_search_code,
    .stages = {{"flac_first_pass_kernel", FLAC_LANES},
               {"flac_refinement_kernel", FLAC_LANES},
               {"flac_packing_kernel", FLAC_LANES}},
    .run_on_cpu = run_on_cpu,
};

/// Level 9's exact search for Rice partitions stays with the writer.
static flac_job describe_job(const flac_stream *stream, int32_t length, bool is_written)
{
    const flac_level *level = &stream->level;
    const int32_t bits = stream->format.bits;
    const bool packs = is_written && bits <= FLAC_PACKED_BITS && level->most_exact_order == 0 &&
                       level->splits == 0 && level->span_length <= FLAC_PACKED_BLOCK;
    return (flac_job){*level, stream->format.channels, bits, length,
                      packs ? level->span_length * bits / 32 : 0};
}

flac_job_memory flac_job_needs(const flac_stream *stream, int32_t length, bool is_written)
{
    const flac_job job = describe_job(stream, length, is_written);
    const size_t subframes = (size_t)flac_job_subframes(&job);
    return (flac_job_memory){
        .input_bytes = FLAC_PCM_OFFSET + flac_pcm_bytes(&stream->format, length) + FLAC_PCM_SLACK,
        .output_bytes =
            subframes * (sizeof(flac_subframe) + (size_t)job.packed_words * sizeof(uint32_t)),
        .scratch_bytes = (size_t)flac_job_analyses(&job) * sizeof(flac_analysis) +
                         subframes * sizeof(flac_subframe),
    };
}

flac_job_memory flac_job_memory_for_both(flac_job_memory a, flac_job_memory b)
{
    return (flac_job_memory){MAX(a.input_bytes, b.input_bytes), MAX(a.output_bytes, b.output_bytes),
                             MAX(a.scratch_bytes, b.scratch_bytes)};
}

/// Counts passes over the audio, each of which takes about as long.
static float estimate_ns(const flac_job *job)
{
    const float pass_ns = 0.25F;
    const flac_level *level = &job->level;
    const int32_t predictors = MAX(level->window_parts * level->window_parts, level->reweightings);
    const int32_t order_cost = level->max_order > FLAC_SUBSET_ORDER ? 2 : 1;
    const int32_t analyses = flac_job_signals(job) * (1 + level->splits);
    const int32_t passes = analyses * (predictors > 0 ? 4 : 1) +
                           job->channels * (3 * MAX(predictors - 1, 0) / 2 + level->roundings);
    return pass_ns * (float)job->length * (float)(passes * order_cost);
}

gpu_queue *flac_coder_init(flac_coder *coder, flac_job_memory memory, float jobs_per_second)
{
    *coder = (flac_coder){.search_loops = SIMD_SELECT(flac_search),
                          .writer_loops = SIMD_SELECT(flac_writer)};
    // Most of it is for long blocks and many channels, so only a live coder touches it all at once.
    const size_t writer_bytes = round_up(sizeof *coder->writer, CACHE_LINE_BYTES);
    const size_t bytes = CACHE_LINE_BYTES + writer_bytes + coder->search_loops->workspace_bytes;
    uint8_t *start = coder->memory = calloc(1, bytes);
    if (!start) {
        return NULL;
    }
    explicit_bzero(start, jobs_per_second > 0 ? bytes : 0);
    start += -(uintptr_t)start % CACHE_LINE_BYTES;
    coder->writer = (void *)start;
    coder->workspace = start + writer_bytes;
    return gpu_queue_new(&(gpu_queue_spec){
        .program = &program,
        .context = coder,
        .input_bytes = memory.input_bytes,
        .output_bytes = memory.output_bytes,
        .scratch_bytes = memory.scratch_bytes,
        .jobs_per_second = jobs_per_second,
    });
}

void flac_coder_release(flac_coder *coder)
{
    free(coder->memory);
    *coder = (flac_coder){0};
}

uint8_t *flac_coder_pcm(gpu_queue *queue)
{
    return (uint8_t *)gpu_queue_input(queue) + FLAC_PCM_OFFSET;
}

void flac_coder_submit(flac_coder *coder, gpu_queue *queue, const flac_stream *stream,
                       int64_t position, int32_t length, bool is_written)
{
    flac_job *job = gpu_queue_input(queue);
    *job = describe_job(stream, length, is_written);
    const flac_job_memory memory = flac_job_needs(stream, length, is_written);
    const uint32_t subframes = (uint32_t)flac_job_subframes(job);
    coder->pending =
        (flac_plan){NULL, flac_coder_pcm(queue), position, length, NULL, job->packed_words};
    coder->pending_subframes = subframes;
    gpu_queue_submit(queue, &(gpu_job_size){
                                .input_bytes = memory.input_bytes,
                                .output_bytes = memory.output_bytes,
                                .groups = {(uint32_t)flac_job_analyses(job), subframes,
                                           job->packed_words > 0 ? subframes : 0},
                                .work = estimate_ns(job),
                                .needs_cpu = job->level.span_length > FLAC_SUBSET_BLOCK ||
                                             job->level.max_order > FLAC_DEVICE_ORDER,
                            });
}

flac_plan flac_coder_collect(flac_coder *coder, gpu_queue *queue)
{
    flac_plan plan = coder->pending;
    plan.subframes = gpu_queue_collect(queue);
    if (plan.packed_words > 0) {
        plan.packed = (const void *)(plan.subframes + coder->pending_subframes);
    }
    return plan;
}

/// Whether the latest frame has Rice partitions that are shorter than a lane and differ widely.
static bool seems_clipped(const flac_writer *writer, int32_t channels)
{
    bool is_clipped = false;
    for (int32_t channel = 0; channel < channels; channel++) {
        const flac_subframe *subframe = &writer->subframes[channel];
        const uint8_t *rice = writer->rice[channel];
        const bool is_fine = subframe->type >= FLAC_FIXED &&
                             subframe->length >> subframe->partition_order < FLAC_LANES;
        for (int32_t i = 1; is_fine && i < 1 << subframe->partition_order; i++) {
            is_clipped |= rice[i - 1] - rice[i] >= CLIPPED_RICE_STEP;
        }
    }
    return is_clipped;
}

/// Reweighting sees a block in lanes. Where shorter Rice partitions pay, as in clipped audio, it
/// may lose to level 8's windows, so level 9 tries those too.
size_t flac_coder_pack(flac_coder *coder, const flac_stream *stream, const flac_frame *frame,
                       uint8_t *to)
{
    const flac_writer_loops *loops = coder->writer_loops;
    const flac_format *format = &stream->format;
    const size_t bytes = loops->write_frame(coder->writer, stream, frame, to);
    if (stream->level.splits == 0 || stream->level.reweightings == 0 ||
        !seems_clipped(coder->writer, format->channels)) {
        return bytes;
    }
    flac_job job = {stream->level, format->channels, format->bits, frame->subframes->length};
    job.level.reweightings = job.level.roundings = job.level.splits = 0;
    job.level.window_parts = flac_stream_at_level(*format, FLAC_MAX_LEVEL - 1).level.window_parts;
    flac_subframe subframes[FLAC_MAX_CHANNELS];
    coder->search_loops->run(coder->workspace, &job, frame->pcm, subframes);
    const flac_frame other = {subframes, frame->pcm, frame->position};
    const size_t other_bytes = loops->write_frame(coder->writer, stream, &other, to);
    return other_bytes <= bytes ? other_bytes
                                : loops->write_frame(coder->writer, stream, frame, to);
}
