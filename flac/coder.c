#include "flac/coder.h"

#include "common/util.h"

#include <stdlib.h>

extern const gpu_code flac_search_code;

_Static_assert(sizeof(flac_job) <= FLAC_PCM_OFFSET, "the audio follows the head");

static void run_on_cpu(void *context, const void *input, void *output)
{
    const flac_searcher *searcher = context;
    searcher->loops->run(searcher->workspace, input, output);
}

static const gpu_program program = {
    .code = &flac_search_code,
    .stages = {{"flac_survey_kernel", FLAC_LANES}, {"flac_finish_kernel", FLAC_LANES}},
    .run_on_cpu = run_on_cpu,
};

flac_job flac_job_describe(const flac_stream *stream, int32_t length)
{
    return (flac_job){stream->level, stream->channels, stream->bits, length};
}

static uint32_t count_surveys(const flac_job *job)
{
    return (uint32_t)(flac_job_spans(job) * flac_job_blocks(job) * flac_job_signals(job));
}

static uint32_t count_subframes(const flac_job *job)
{
    return (uint32_t)(flac_job_places(job) * job->channels);
}

flac_job_memory flac_job_needs(const flac_stream *stream, int32_t length)
{
    const flac_job job = flac_job_describe(stream, length);
    return (flac_job_memory){
        .input_bytes = FLAC_PCM_OFFSET + flac_pcm_bytes(stream, length) + FLAC_PCM_SLACK,
        .output_bytes = count_subframes(&job) * sizeof(flac_subframe),
        .scratch_bytes = count_surveys(&job) * sizeof(flac_survey),
    };
}

/// Counts passes over the audio, each of which takes about as long.
static float estimate_ns(const flac_job *job)
{
    const float pass_ns = 0.25F;
    const flac_level *level = &job->level;
    const int32_t predictors = MAX(level->window_parts * level->window_parts, level->reweightings);
    const int32_t order_cost = level->max_order > FLAC_SUBSET_ORDER ? 2 : 1;
    const int32_t surveys = flac_job_signals(job) * (1 + level->splits);
    const int32_t passes = surveys * (predictors > 0 ? 4 : 1) +
                           job->channels * (3 * MAX(predictors - 1, 0) / 2 + level->roundings);
    return pass_ns * (float)job->length * (float)(passes * order_cost);
}

bool flac_searcher_init(flac_searcher *searcher, flac_job_memory memory, float jobs_per_second)
{
    *searcher = (flac_searcher){.loops = SIMD_SELECT(flac_search)};
    searcher->workspace = alloc_zeroed(1, searcher->loops->workspace_bytes);
    searcher->queue = gpu_queue_new(&(gpu_queue_spec){
        .program = &program,
        .context = searcher,
        .input_bytes = memory.input_bytes,
        .output_bytes = memory.output_bytes,
        .scratch_bytes = memory.scratch_bytes,
        .jobs_per_second = jobs_per_second,
    });
    return searcher->workspace && searcher->queue;
}

void flac_searcher_free(flac_searcher *searcher)
{
    gpu_queue_free(searcher->queue);
    free(searcher->workspace);
    *searcher = (flac_searcher){0};
}

uint8_t *flac_searcher_audio(flac_searcher *searcher)
{
    return (uint8_t *)gpu_queue_input(searcher->queue) + FLAC_PCM_OFFSET;
}

void flac_searcher_submit(flac_searcher *searcher, const flac_stream *stream, int64_t position,
                          int32_t length)
{
    flac_job *job = gpu_queue_input(searcher->queue);
    *job = flac_job_describe(stream, length);
    const flac_job_memory memory = flac_job_needs(stream, length);
    searcher->pending = (flac_plan){NULL, flac_searcher_audio(searcher), position, length};
    gpu_queue_submit(searcher->queue, &(gpu_job_size){
                                          .input_bytes = memory.input_bytes,
                                          .output_bytes = memory.output_bytes,
                                          .groups = {count_surveys(job), count_subframes(job)},
                                          .work = estimate_ns(job),
                                      });
}

flac_plan flac_searcher_collect(flac_searcher *searcher)
{
    flac_plan plan = searcher->pending;
    plan.subframes = gpu_queue_collect(searcher->queue);
    return plan;
}
