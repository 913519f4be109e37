#include "plugins/resynth/job.h"

#include "common/util.h"

#include <stdlib.h>

enum {
    SLICE_OSCILLATORS = 32, // Fewer would leave a group mostly waiting

    // The CPU's time, from which the queue picks a back end
    EMPTY_JOB_NS = 300,
    OSCILLATOR_NS = 2,
    LAYER_NS_PER_FRAME = 24
};

extern const gpu_code oscillators_code;

static void run_on_cpu(void *context, const void *input, void *output)
{
    const resynth_synth *synth = context;
    synth->loops->run(synth, input, output);
}

static const gpu_program program = {
    .code = &oscillators_code,
    .stages = {{"resynth_sum", RESYNTH_SUM_THREADS}, {"resynth_mix", RESYNTH_MIX_THREADS}},
    .streams_input = true,
    .run_on_cpu = run_on_cpu,
};

static size_t input_bytes(uint32_t hop_frames, uint32_t oscillators)
{
    return resynth_oscillators_offset(hop_frames) + oscillators * sizeof(resynth_oscillator);
}

static size_t output_bytes(uint32_t hop_frames)
{
    return sizeof(float[2][2]) * hop_frames;
}

resynth_synth *resynth_synth_new(uint32_t shortest_hop, uint32_t longest_hop,
                                 uint32_t max_oscillators, float jobs_per_second)
{
    resynth_synth *synth = alloc_zeroed(1, sizeof *synth);
    if (!synth) {
        return NULL;
    }
    const uint32_t cells = RESYNTH_GRID_CELLS_PER_HOP * longest_hop;
    synth->loops = SIMD_SELECT(resynth_job_cpu);
    synth->grid = alloc_zeroed(cells + RESYNTH_SPLINE_TAPS, sizeof(quad));
    synth->spectrum = alloc_zeroed(cells, sizeof(float[2]));
    synth->signal = alloc_zeroed(cells, sizeof(float[2]));
    synth->queue = gpu_queue_new(&(gpu_queue_spec){
        .program = &program,
        .context = synth,
        .input_bytes = input_bytes(longest_hop, max_oscillators),
        .output_bytes = output_bytes(longest_hop),
        .scratch_bytes = sizeof(resynth_scratch),
        .depth = 1,
        .jobs_per_second = jobs_per_second,
    });
    bool complete = synth->grid && synth->spectrum && synth->signal && synth->queue;
    for (uint32_t hop = shortest_hop; hop <= longest_hop; hop *= 2) {
        const fft_plan *plan = fft_plan_for(FFT_COMPLEX_INVERSE, RESYNTH_GRID_CELLS_PER_HOP * hop);
        synth->plans[__builtin_ctz(hop)] = plan;
        complete = complete && plan;
    }
    if (!complete) {
        resynth_synth_free(synth);
        return NULL;
    }
    return synth;
}

void resynth_synth_free(resynth_synth *synth)
{
    if (!synth) {
        return;
    }
    gpu_queue_free(synth->queue);
    free(synth->grid);
    free(synth->spectrum);
    free(synth->signal);
    free(synth);
}

gpu_job_size resynth_job_finish(resynth_job *job)
{
    const uint32_t hop = job->shape.hop_frames, tiles = resynth_tile_count(hop);
    const uint32_t oscillators = job->shape.layers[RESYNTH_LAYERS - 1].end;
    const uint32_t total = oscillators * job->shape.voice_count;
    // Each layer rounds its share of the slices up.
    const uint32_t per_slice =
        MAX(total / (RESYNTH_MAX_GROUPS / tiles - RESYNTH_LAYERS) + 1, SLICE_OSCILLATORS);
    job->shape.per_slice = per_slice;

    uint32_t slices = 0, work = EMPTY_JOB_NS + OSCILLATOR_NS * total;
    for (resynth_job_layer *layer = job->shape.layers; layer < job->shape.layers + RESYNTH_LAYERS;
         layer++) {
        const uint32_t count = (layer->end - layer->first) * job->shape.voice_count;
        layer->first_slice = slices;
        slices += (count + per_slice - 1) / per_slice;
        layer->end_slice = slices;
        work += count ? LAYER_NS_PER_FRAME * hop : 0;
    }
    return (gpu_job_size){
        .input_bytes = input_bytes(hop, oscillators),
        .output_bytes = output_bytes(hop),
        .groups = {MAX(slices, 1) * tiles, 4 * hop / RESYNTH_MIX_SAMPLES},
        .work = (float)work,
    };
}
