// The oscillator job on a device, summed directly. Since
//
//   Re(a * exp(+-i w t)) = Re(a) * cos(w t) -+ Im(a) * sin(w t),
//
// one rotation and four multiply-adds give two frames of both channels. The first stage makes
// a frame from each slice of a layer's oscillators in all voices. The second windows and adds
// these.
//
// The input may be in host memory, where each read is slow. So each byte is read about once.
#include "plugins/resynth/synthesis/oscillator_math.h"

enum {
    HEAD_BYTES =
        sizeof(resynth_job_shape) + sizeof(resynth_unison_voice), // All that one voice needs
    TEAM_THREADS = 16, // They share an oscillator, and each takes every 16th frame
    TEAMS = RESYNTH_SUM_THREADS / TEAM_THREADS,
    THREAD_FRAMES = RESYNTH_TILE_FRAMES / TEAM_THREADS,
    TEAM_STRIDE = RESYNTH_TILE_FRAMES + TEAM_THREADS, // Keeps two teams in different memory banks
    FINISHED_FRAMES = RESYNTH_TILE_FRAMES / RESYNTH_SUM_THREADS, // By a thread, on either side
    MIX_TEAMS = RESYNTH_MIX_THREADS / RESYNTH_MIX_SAMPLES
};

typedef struct __attribute__((aligned(16))) {
    float values[4];
} four_floats;

typedef struct {
    four_floats amplitude;
    resynth_accumulator accumulator, detune;
} oscillator;

/// One oscillator in one voice.
typedef struct __attribute__((aligned(16))) {
    float amplitude[4];
    float turn_cos, turn_sin; ///< Over TEAM_THREADS frames
    uint32_t step;
} voiced_oscillator;

/// A group's memory for the oscillators that it is working on.
typedef struct {
    resynth_job head;
    oscillator oscillators[RESYNTH_SUM_THREADS];
    voiced_oscillator voiced[RESYNTH_SUM_THREADS];
} workbench;

GPU_INLINE voiced_oscillator give_voice(oscillator from, resynth_unison_voice voice)
{
    const resynth_accumulator accumulator =
        resynth_accumulator_in_voice(from.accumulator, from.detune, voice);
    const float c = resynth_cos(accumulator.phase), s = resynth_sin(accumulator.phase);
    voiced_oscillator voiced;
    GPU_UNROLL
    for (int i = 0; i < 4; i += 2) {
        const float gain = i ? voice.right : voice.left;
        const float re = from.amplitude.values[i], im = from.amplitude.values[i + 1];
        voiced.amplitude[i] = gain * (re * c - im * s);
        voiced.amplitude[i + 1] = gain * (re * s + im * c);
    }
    voiced.step = accumulator.step;
    voiced.turn_cos = resynth_cos(voiced.step * TEAM_THREADS);
    voiced.turn_sin = resynth_sin(voiced.step * TEAM_THREADS);
    return voiced;
}

GPU_INLINE void accumulate(float sums[THREAD_FRAMES][4], voiced_oscillator voiced,
                           uint32_t first_frame)
{
    float c = resynth_cos(voiced.step * first_frame), s = resynth_sin(voiced.step * first_frame);
    GPU_UNROLL
    for (int i = 0; i < THREAD_FRAMES; i++) {
        sums[i][0] = mul_add(voiced.amplitude[0], c, sums[i][0]);
        sums[i][1] = mul_add(voiced.amplitude[1], s, sums[i][1]);
        sums[i][2] = mul_add(voiced.amplitude[2], c, sums[i][2]);
        sums[i][3] = mul_add(voiced.amplitude[3], s, sums[i][3]);
        const float next_c = mul_add(c, voiced.turn_cos, -(s * voiced.turn_sin));
        s = mul_add(s, voiced.turn_cos, c * voiced.turn_sin);
        c = next_c;
    }
}

GPU_INLINE uint32_t layer_of_slice(const GPU_LOCAL resynth_job_shape *shape, uint32_t slice)
{
    uint32_t layer = 0;
    while (layer + 1 < RESYNTH_LAYERS && slice >= shape->layers[layer].end_slice) {
        layer++;
    }
    return layer;
}

/// Where a frame at some distance before or after the centre is. The centre has no twin before it,
/// which stands for the first frame instead, where the window is zero.
GPU_INLINE uint32_t frame_at(uint32_t distance, uint32_t is_before, uint32_t hop_frames)
{
    return is_before ? (hop_frames - distance) & (hop_frames - 1) : hop_frames + distance;
}

GPU_INLINE oscillator read_oscillator(const GPU_GLOBAL uint8_t *input, resynth_job_offsets offsets,
                                      uint32_t index)
{
    oscillator one;
    one.amplitude = ((const GPU_GLOBAL four_floats *)(input + offsets.amplitudes))[index];
    one.accumulator =
        ((const GPU_GLOBAL resynth_accumulator *)(input + offsets.accumulators))[index];
    one.detune.phase = one.detune.step = 0;
    if (offsets.detunes != offsets.accumulators) {
        one.detune = ((const GPU_GLOBAL resynth_accumulator *)(input + offsets.detunes))[index];
    }
    return one;
}

/// Items count oscillators times voices. The bench's oscillators start with the first item's.
GPU_INLINE void sum_items(float sums[THREAD_FRAMES][4], GPU_LOCAL workbench *bench, uint32_t first,
                          uint32_t end, uint32_t first_distance)
{
    const uint32_t voices = bench->head.shape.voice_count, lowest = first / voices;
    const uint32_t thread = gpu_thread();
    for (uint32_t at = first; at < end; at += RESYNTH_SUM_THREADS) {
        const uint32_t count = min(end - at, (uint32_t)RESYNTH_SUM_THREADS), mine = at + thread;
        if (thread < count) {
            bench->voiced[thread] = give_voice(bench->oscillators[mine / voices - lowest],
                                               bench->head.voices[mine % voices]);
        }
        gpu_barrier();
        for (uint32_t i = thread / TEAM_THREADS; i < count; i += TEAMS) {
            accumulate(sums, bench->voiced[i], first_distance + thread % TEAM_THREADS);
        }
        gpu_barrier();
    }
}

GPU_INLINE void sum_slice(float sums[THREAD_FRAMES][4], GPU_LOCAL workbench *bench,
                          const GPU_GLOBAL resynth_job *input, uint32_t slice,
                          uint32_t first_distance)
{
    const GPU_LOCAL resynth_job_shape *shape = &bench->head.shape;
    const resynth_job_layer layer = shape->layers[layer_of_slice(shape, slice)];
    const uint32_t voices = shape->voice_count, thread = gpu_thread();
    uint32_t first = layer.first * voices + (slice - layer.first_slice) * shape->per_slice;
    const uint32_t end = min(first + shape->per_slice, layer.end * voices);
    if (thread > 0 && thread < voices) {
        bench->head.voices[thread] = input->voices[thread];
    }
    while (first < end) {
        const uint32_t lowest = first / voices;
        const uint32_t stop = min(end, (lowest + RESYNTH_SUM_THREADS) * voices);
        if ((lowest + thread) * voices < stop) {
            bench->oscillators[thread] = read_oscillator(
                (const GPU_GLOBAL uint8_t *)input, resynth_job_offsets_of(*shape), lowest + thread);
        }
        gpu_barrier();
        sum_items(sums, bench, first, stop, first_distance);
        first = stop;
    }
}

GPU_INLINE void pass_windows_on(GPU_GLOBAL resynth_scratch *scratch,
                                const GPU_GLOBAL resynth_job *input,
                                const GPU_LOCAL resynth_job_shape *shape)
{
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): other threads fetched it
    const uint32_t count = shape->hop_frames / 2, thread = gpu_thread();
    const GPU_GLOBAL four_floats *windows = (const GPU_GLOBAL four_floats *)(input + 1);
    for (uint32_t i = thread; i < RESYNTH_LAYERS * count; i += RESYNTH_SUM_THREADS) {
        if (shape->layers[i / count].first < shape->layers[i / count].end) {
            ((GPU_GLOBAL four_floats *)scratch->windows)[i] = windows[i];
        }
    }
    if (thread == 0) {
        scratch->shape = *shape;
    }
}

GPU_INLINE float sum_of_teams(const GPU_LOCAL float *first, uint32_t teams, uint32_t stride)
{
    float sum = 0;
    for (uint32_t team = 0; team < teams; team++) {
        sum += first[team * stride];
    }
    return sum;
}

GPU_KERNEL(resynth_sum, RESYNTH_SUM_THREADS)
{
    GPU_SHARED workbench bench;
    GPU_SHARED float team_sums[2][TEAMS][TEAM_STRIDE];
    GPU_TAKE_JOB(job);
    const uint32_t thread = gpu_thread();

    for (uint32_t i = thread; i < HEAD_BYTES / sizeof(uint32_t); i += RESYNTH_SUM_THREADS) {
        ((GPU_LOCAL uint32_t *)&bench.head)[i] = ((const GPU_GLOBAL uint32_t *)job.input)[i];
    }
    gpu_barrier();
    GPU_GLOBAL resynth_scratch *scratch = (GPU_GLOBAL resynth_scratch *)job.scratch;
    const GPU_GLOBAL resynth_job *input = (const GPU_GLOBAL resynth_job *)job.input;
    if (job.group == 0) {
        pass_windows_on(scratch, input, &bench.head.shape);
        return;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): other threads fetched it
    const uint32_t hop = bench.head.shape.hop_frames, tiles = resynth_tile_count(hop);
    const uint32_t slice = (job.group - 1) / tiles;
    const uint32_t first_distance = (job.group - 1) % tiles * RESYNTH_TILE_FRAMES;
    float sums[THREAD_FRAMES][4] = {{0}};
    sum_slice(sums, &bench, input, slice, first_distance);

    GPU_UNROLL
    for (uint32_t channel = 0; channel < 2; channel++) {
        GPU_UNROLL
        for (uint32_t i = 0; i < THREAD_FRAMES; i++) {
            const float even = sums[i][2 * channel], odd = sums[i][2 * channel + 1];
            const uint32_t team = thread / TEAM_THREADS,
                           at = i * TEAM_THREADS + thread % TEAM_THREADS;
            team_sums[0][team][at] = even - odd;
            team_sums[1][team][at] = even + odd;
        }
        gpu_barrier();
        GPU_UNROLL
        for (uint32_t i = 0; i < 2 * FINISHED_FRAMES; i++) {
            const uint32_t at = i / 2 * RESYNTH_SUM_THREADS + thread;
            if (first_distance + at < hop) {
                const uint32_t frame = frame_at(first_distance + at, i % 2, hop);
                scratch->samples[(2 * slice + channel) * 2 * hop + frame] =
                    sum_of_teams(&team_sums[i % 2][0][at], TEAMS, TEAM_STRIDE);
            }
        }
        gpu_barrier();
    }
}

GPU_KERNEL(resynth_mix, RESYNTH_MIX_THREADS)
{
    GPU_SHARED float team_sums[RESYNTH_MIX_THREADS];
    GPU_TAKE_JOB(job);
    const GPU_GLOBAL resynth_scratch *scratch = (const GPU_GLOBAL resynth_scratch *)job.scratch;
    const uint32_t thread = gpu_thread(), frames = job.groups * RESYNTH_MIX_SAMPLES / 2;
    const uint32_t sample = job.group * RESYNTH_MIX_SAMPLES + thread % RESYNTH_MIX_SAMPLES;
    float sum = 0;
    GPU_UNROLL
    for (uint32_t i = 0; i < RESYNTH_LAYERS; i++) {
        const resynth_job_layer layer = scratch->shape.layers[i];
        const float window = scratch->windows[i * frames + sample % frames];
        for (uint32_t slice = layer.first_slice + thread / RESYNTH_MIX_SAMPLES;
             slice < layer.end_slice; slice += MIX_TEAMS) {
            sum = mul_add(window, scratch->samples[slice * 2 * frames + sample], sum);
        }
    }
    team_sums[thread] = sum;
    gpu_barrier();
    if (thread < RESYNTH_MIX_SAMPLES) {
        ((GPU_GLOBAL float *)job.output)[sample] =
            sum_of_teams(team_sums + thread, MIX_TEAMS, RESYNTH_MIX_SAMPLES);
    }
}
