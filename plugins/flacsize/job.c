#include "plugins/flacsize/job.h"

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
    .stages = {{"flac_survey_kernel", FLAC_LANES},
               {"flac_finish_kernel", FLAC_LANES},
               {"flac_choose_kernel", FLAC_LANES}},
    .run_on_cpu = run_on_cpu,
};

static flac_job describe(const flac_stream *stream, int32_t length)
{
    return (flac_job){stream->level, stream->channels, stream->bits, length};
}

flac_job_memory flac_job_needs(const flac_stream *stream, int32_t length)
{
    const flac_job job = describe(stream, length);
    const size_t block_bytes = (size_t)flac_job_signals(&job) * sizeof(flac_survey) +
                               (size_t)job.channels * sizeof(flac_subframe);
    return (flac_job_memory){
        .input_bytes = FLAC_PCM_OFFSET + flac_pcm_bytes(stream, length) + FLAC_PCM_SLACK,
        .output_bytes = sizeof(flac_subframe) * (size_t)flac_job_spans(&job) *
                        (size_t)flac_job_span_subframes(&job),
        .scratch_bytes = (size_t)flac_job_all_blocks(&job) * block_bytes,
    };
}

/// Counts passes over the audio, each of which takes about as long.
static float estimate_ns(const flac_job *job)
{
    const float pass_ns = 0.35F;
    const flac_level *level = &job->level;
    const int32_t windows = level->window_parts * level->window_parts;
    const int32_t order_cost = level->max_order > 12 ? 3 : 1;
    const int32_t passes = flac_job_signals(job) * 3 +
                           job->channels * (2 + (windows + 6 * level->reweightings) * order_cost);
    return pass_ns * (float)job->length * (float)(passes * (1 + level->splits));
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
        .depth = 1,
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
    *job = describe(stream, length);
    const flac_job_memory memory = flac_job_needs(stream, length);
    const int32_t blocks = flac_job_all_blocks(job);
    searcher->pending = (flac_plan){NULL, position, length};
    gpu_queue_submit(searcher->queue, &(gpu_job_size){
                                          .input_bytes = memory.input_bytes,
                                          .output_bytes = memory.output_bytes,
                                          .groups = {(uint32_t)(blocks * flac_job_signals(job)),
                                                     (uint32_t)(blocks * job->channels),
                                                     (uint32_t)flac_job_spans(job)},
                                          .work = estimate_ns(job),
                                      });
}

flac_plan flac_searcher_collect(flac_searcher *searcher)
{
    flac_plan plan = searcher->pending;
    plan.subframes = gpu_queue_collect(searcher->queue);
    return plan;
}
