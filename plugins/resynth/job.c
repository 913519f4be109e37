#include "plugins/resynth/job.h"

#include "common/util.h"

#include <stdlib.h>

enum {
    SLICE_ITEMS = 32,      // Oscillators times voices; fewer would leave a group mostly waiting
    SLICE_OSCILLATORS = 8, // Each group reads all the voices, which must be worth it

    // The CPU's time, from which the queue picks a back end
    EMPTY_JOB_NS = 300,
    OSCILLATOR_NS = 2,
    LAYER_NS_PER_FRAME = 8
};

extern const gpu_code oscillators_code;

static void run_on_cpu(void *context, const void *input, void *output)
{
    resynth_synth *synth = context;
    synth->loops->run(synth, input, output);
}

static const gpu_program program = {
    .code = &oscillators_code,
    .stages = {{"resynth_sum", RESYNTH_SUM_THREADS}, {"resynth_mix", RESYNTH_MIX_THREADS}},
    .streams_input = true,
    .run_on_cpu = run_on_cpu,
};

static size_t output_bytes(uint32_t hop_frames)
{
    return sizeof(float[2][2]) * hop_frames;
}

resynth_synth *resynth_synth_new(uint32_t longest_hop, uint32_t max_oscillators,
                                 float jobs_per_second)
{
    resynth_synth *synth = alloc_zeroed(1, sizeof *synth);
    if (!synth) {
        return NULL;
    }
    const uint32_t cells = RESYNTH_GRID_CELLS_PER_HOP * longest_hop;
    resynth_job_shape largest = {longest_hop, RESYNTH_JOB_VOICES};
    const uint32_t room = max_oscillators + SIMD_MAX_LANES;
    largest.layers[RESYNTH_LAYERS - 1].end = room;
    synth->loops = SIMD_SELECT(resynth_job_cpu);
    synth->grid = alloc_zeroed(cells / 2 + RESYNTH_SPLINE_TAPS + SIMD_MAX_LANES, sizeof(quad));
    synth->signal = alloc_zeroed(2 * longest_hop, sizeof(float));
    synth->spins = alloc_zeroed(room, sizeof(resynth_spin));
    synth->detunes = alloc_zeroed(room, sizeof(resynth_spin));
    synth->queue = gpu_queue_new(&(gpu_queue_spec){
        .program = &program,
        .context = synth,
        .input_bytes = resynth_job_offsets_of(largest).end,
        .output_bytes = output_bytes(longest_hop),
        .scratch_bytes = sizeof(resynth_scratch),
        .jobs_per_second = jobs_per_second,
    });
    if (!synth->grid || !synth->signal || !synth->spins || !synth->detunes || !synth->queue ||
        !fft_allocate(&synth->transform, cells)) {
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
    fft_free(&synth->transform);
    free(synth->grid);
    free(synth->signal);
    free(synth->spins);
    free(synth->detunes);
    free(synth);
}

resynth_draft resynth_draft_start(resynth_synth *synth, uint32_t hop_frames, uint32_t channels)
{
    resynth_job *job = gpu_queue_input(synth->queue);
    job->shape = (resynth_job_shape){.hop_frames = hop_frames, .channels = channels};
    quad *amplitudes = (quad *)((char *)job + resynth_job_offsets_of(job->shape).amplitudes);
    return (resynth_draft){job, {amplitudes, synth->spins, synth->detunes}};
}

float *resynth_draft_end_layer(resynth_draft *draft, uint32_t layer)
{
    resynth_job_shape *shape = &draft->job->shape;
    const uint32_t first = layer ? shape->layers[layer - 1].end : 0, end = draft->oscillators.count;
    shape->layers[layer] = (resynth_job_layer){first, end};
    char *window = (char *)draft->job + resynth_window_offset(shape->hop_frames, layer);
    return end > first ? (float *)window : NULL;
}

gpu_job_size resynth_draft_finish(const resynth_draft *draft)
{
    resynth_job *job = draft->job;
    const resynth_job_offsets offsets = resynth_job_offsets_of(job->shape);
    const size_t spin_bytes = draft->oscillators.count * sizeof(resynth_spin);
    memcpy((char *)job + offsets.spins, draft->oscillators.spins, spin_bytes);
    if (offsets.detunes != offsets.spins) {
        memcpy((char *)job + offsets.detunes, draft->oscillators.detunes, spin_bytes);
    }

    const uint32_t hop = job->shape.hop_frames, tiles = resynth_tile_count(hop);
    const uint32_t total = draft->oscillators.count * job->shape.voice_count;
    const uint32_t fewest = MAX(SLICE_OSCILLATORS * job->shape.voice_count, SLICE_ITEMS);
    // Each layer rounds its share of the slices up.
    const uint32_t per_slice =
        MAX(total / (RESYNTH_MAX_GROUPS / tiles - RESYNTH_LAYERS) + 1, fewest);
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
        .input_bytes = offsets.end,
        .output_bytes = output_bytes(hop),
        .groups = {slices * tiles + 1, 4 * hop / RESYNTH_MIX_SAMPLES}, // One more for the windows
        .work = (float)work,
    };
}
