#include "flac/coder.h"

#include "common/util.h"
#include "flac/boundaries.h"

#include <stdlib.h>

extern const gpu_code flac_search_code;

_Static_assert(sizeof(flac_job) <= FLAC_PCM_OFFSET, "the audio follows the head");

static void run_on_cpu(void *context, const void *input, void *output)
{
    flac_coder *coder = context;
    const flac_job *job = input;
    const uint8_t *pcm = (const uint8_t *)input + FLAC_PCM_OFFSET;
    if (job->level.grid_length > 0) {
        flac_search_boundaries(coder, job, pcm, output);
    } else {
        coder->search_loops->run(coder->workspace, job, pcm, output);
    }
}

static const gpu_program program = {
    .code = &flac_search_code,
    .stages = {{"flac_first_pass_kernel", FLAC_LANES}, {"flac_refinement_kernel", FLAC_LANES}},
    .run_on_cpu = run_on_cpu,
};

static flac_job describe_job(const flac_stream *stream, int32_t length)
{
    return (flac_job){stream->level, stream->format.channels, stream->format.bits, length};
}

static uint32_t count_analyses(const flac_job *job)
{
    return (uint32_t)(flac_job_spans(job) * flac_job_blocks(job) * flac_job_signals(job));
}

static uint32_t count_subframes(const flac_job *job)
{
    return (uint32_t)(flac_job_places(job) * job->channels);
}

flac_job_memory flac_job_needs(const flac_stream *stream, int32_t length)
{
    const flac_job job = describe_job(stream, length);
    return (flac_job_memory){
        .input_bytes = FLAC_PCM_OFFSET + flac_pcm_bytes(&stream->format, length) + FLAC_PCM_SLACK,
        .output_bytes = count_subframes(&job) * sizeof(flac_subframe),
        .scratch_bytes = count_analyses(&job) * sizeof(flac_analysis),
    };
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
    coder->workspace = alloc_zeroed(1, coder->search_loops->workspace_bytes);
    coder->writer = alloc_zeroed(1, sizeof *coder->writer);
    if (!coder->workspace || !coder->writer) {
        return NULL;
    }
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
    free(coder->workspace);
    free(coder->writer);
    *coder = (flac_coder){0};
}

uint8_t *flac_coder_pcm(gpu_queue *queue)
{
    return (uint8_t *)gpu_queue_input(queue) + FLAC_PCM_OFFSET;
}

void flac_coder_submit(flac_coder *coder, gpu_queue *queue, const flac_stream *stream,
                       int64_t position, int32_t length)
{
    flac_job *job = gpu_queue_input(queue);
    *job = describe_job(stream, length);
    const flac_job_memory memory = flac_job_needs(stream, length);
    coder->pending = (flac_plan){NULL, flac_coder_pcm(queue), position, length};
    gpu_queue_submit(queue, &(gpu_job_size){
                                .input_bytes = memory.input_bytes,
                                .output_bytes = memory.output_bytes,
                                .groups = {count_analyses(job), count_subframes(job)},
                                .work = estimate_ns(job),
                                .needs_cpu = job->level.span_length > FLAC_SUBSET_BLOCK ||
                                             job->level.max_order > FLAC_DEVICE_ORDER,
                            });
}

flac_plan flac_coder_collect(flac_coder *coder, gpu_queue *queue)
{
    flac_plan plan = coder->pending;
    plan.subframes = gpu_queue_collect(queue);
    return plan;
}

size_t flac_coder_pack(flac_coder *coder, const flac_stream *stream, const flac_frame *frame,
                       uint8_t *to)
{
    return coder->writer_loops->write_frame(coder->writer, stream, frame, to);
}
