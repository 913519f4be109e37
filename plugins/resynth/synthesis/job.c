#include "plugins/resynth/synthesis/job.h"

#include "common/util.h"

#include <assert.h>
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

static void *context_new(const void *context)
{
    const resynth_synth *model = context;
    return resynth_synth_new(model->longest_hop, model->max_oscillators);
}

static void context_free(void *context)
{
    resynth_synth_free(context);
}

static const gpu_program program = {
    .code = &oscillators_code,
    .stages = {{"resynth_sum", RESYNTH_SUM_THREADS}, {"resynth_mix", RESYNTH_MIX_THREADS}},
    .streams_input = true,
    .run_on_cpu = run_on_cpu,
    .context_new = context_new,
    .context_free = context_free,
};

static size_t output_bytes(uint32_t hop_frames)
{
    return sizeof(float[2][2]) * hop_frames;
}

resynth_synth *resynth_synth_new(uint32_t longest_hop, uint32_t max_oscillators)
{
    resynth_synth *synth = alloc_zeroed(1, sizeof *synth);
    if (!synth) {
        return NULL;
    }
    const uint32_t cells = RESYNTH_GRID_CELLS_PER_HOP * longest_hop;
    const uint32_t room = max_oscillators + SIMD_MAX_LANES;
    synth->longest_hop = longest_hop;
    synth->max_oscillators = max_oscillators;
    synth->loops = SIMD_SELECT(resynth_job_cpu);
    synth->grid =
        alloc_zeroed(cells / 2 + RESYNTH_SPLINE_TAPS + SIMD_MAX_LANES, sizeof(stereo_bin));
    synth->signal = alloc_zeroed(2 * longest_hop, sizeof(float));
    synth->accumulators = alloc_zeroed(room, sizeof(resynth_accumulator));
    synth->detunes = alloc_zeroed(room, sizeof(resynth_accumulator));
    if (!synth->grid || !synth->signal || !synth->accumulators || !synth->detunes ||
        !fft_init(&synth->transform, cells)) {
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
    fft_release(&synth->transform);
    free(synth->grid);
    free(synth->signal);
    free(synth->accumulators);
    free(synth->detunes);
    free(synth);
}

gpu_queue *resynth_queue_new(resynth_synth *synth, float jobs_per_second, gpu_step_hooks hooks)
{
    resynth_job_shape largest = {synth->longest_hop, RESYNTH_UNISON_VOICES};
    largest.layers[RESYNTH_LAYERS - 1].end = synth->max_oscillators + SIMD_MAX_LANES;
    return gpu_queue_new(&(gpu_queue_spec){
        .program = &program,
        .context = synth,
        .input_bytes = resynth_job_offsets_of(largest).end,
        .output_bytes = output_bytes(synth->longest_hop),
        .scratch_bytes = sizeof(resynth_scratch),
        .jobs_per_second = jobs_per_second,
        .hooks = hooks,
    });
}

resynth_builder resynth_builder_for(resynth_synth *synth, resynth_job *job, uint32_t hop_frames,
                                    uint32_t channels)
{
    assert(hop_frames <= synth->longest_hop);
    job->shape = (resynth_job_shape){hop_frames, job->shape.voice_count, .channels = channels};
    stereo_bin *amplitudes =
        (stereo_bin *)((char *)job + resynth_job_offsets_of(job->shape).amplitudes);
    return (resynth_builder){
        job,
        {amplitudes, synth->accumulators, job->shape.voice_count == 1 ? NULL : synth->detunes}};
}

float *resynth_builder_end_layer(resynth_builder *builder, uint32_t layer)
{
    resynth_job_shape *shape = &builder->job->shape;
    const uint32_t first = layer ? shape->layers[layer - 1].end : 0,
                   end = builder->oscillators.count;
    shape->layers[layer] = (resynth_job_layer){first, end};
    char *window = (char *)builder->job + resynth_window_offset(shape->hop_frames, layer);
    return end > first ? (float *)window : NULL;
}

void resynth_builder_advance(const resynth_builder *builder, uint32_t frames)
{
    assert(builder->job->shape.voice_count == 1);
    resynth_accumulator *accumulators = builder->oscillators.accumulators;
    const int bits = __builtin_ctz(frames);
    for (size_t i = 0, count = builder->oscillators.count; i < count; i++) {
        const resynth_accumulator from = accumulators[i];
        accumulators[i] = (resynth_accumulator){from.phase + (from.step << bits), from.step};
    }
}

gpu_job_size resynth_builder_finish(const resynth_builder *builder)
{
    resynth_job *job = builder->job;
    const resynth_job_offsets offsets = resynth_job_offsets_of(job->shape);
    const size_t accumulator_bytes = builder->oscillators.count * sizeof(resynth_accumulator);
    memcpy((char *)job + offsets.accumulators, builder->oscillators.accumulators,
           accumulator_bytes);
    if (offsets.detunes != offsets.accumulators) {
        memcpy((char *)job + offsets.detunes, builder->oscillators.detunes, accumulator_bytes);
    }

    const uint32_t hop = job->shape.hop_frames, tiles = resynth_tile_count(hop);
    const uint32_t total = builder->oscillators.count * job->shape.voice_count;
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
