// The oscillator job on a device, summed directly. Since
//
//   Re(a * exp(+-i w t)) = Re(a) * cos(w t) -+ Im(a) * sin(w t),
//
// one rotation and four multiply-adds give two frames of both channels. The first stage keeps
// these four sums for a slice of one layer's oscillators in all voices. The second adds the slices
// and applies the windows.
#include "plugins/resynth/oscillator_math.h"

enum {
    TEAM_THREADS = 16, // They share an oscillator, and each takes every 16th frame
    TEAMS = RESYNTH_SUM_THREADS / TEAM_THREADS,
    THREAD_FRAMES = RESYNTH_TILE_FRAMES / TEAM_THREADS,
    MIX_SUMS = RESYNTH_MIX_FRAMES * 4,
    MIX_TEAMS = RESYNTH_MIX_THREADS / MIX_SUMS
};

/// One oscillator in one voice.
typedef struct __attribute__((aligned(16))) {
    float amplitude[4];
    float turn_cos, turn_sin; ///< Over TEAM_THREADS frames
    uint32_t step;
} voiced_oscillator;

GPU_INLINE voiced_oscillator give_voice(resynth_oscillator oscillator, resynth_job_voice voice)
{
    const uint32_t phase =
        resynth_detuned(oscillator.phase + voice.phase, oscillator.detune_phase, voice.detune);
    const float c = resynth_cos(phase), s = resynth_sin(phase);
    voiced_oscillator voiced;
    GPU_UNROLL
    for (int i = 0; i < 4; i += 2) {
        const float gain = i ? voice.right : voice.left;
        const float re = oscillator.amplitude[i], im = oscillator.amplitude[i + 1];
        voiced.amplitude[i] = gain * (re * c - im * s);
        voiced.amplitude[i + 1] = gain * (re * s + im * c);
    }
    voiced.step = resynth_detuned(oscillator.step, oscillator.detune_step, voice.detune);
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

GPU_INLINE resynth_job_layer layer_of_slice(const GPU_LOCAL resynth_job_layer *layers,
                                            uint32_t slice)
{
    while (slice >= layers->end_slice) {
        layers++;
    }
    return *layers;
}

/// The input may be in host memory, where each read is slow. So a group reads its fixed part once.
GPU_INLINE void copy_words(GPU_LOCAL void *to, const GPU_GLOBAL void *from, uint32_t bytes)
{
    if (gpu_thread() < bytes / 4) {
        ((GPU_LOCAL uint32_t *)to)[gpu_thread()] =
            ((const GPU_GLOBAL uint32_t *)from)[gpu_thread()];
    }
}

GPU_KERNEL(resynth_sum, RESYNTH_SUM_THREADS)
{
    GPU_SHARED resynth_job_shape shape;
    GPU_SHARED voiced_oscillator staged[RESYNTH_SUM_THREADS];
    GPU_SHARED float team_sums[TEAMS][RESYNTH_TILE_FRAMES + TEAM_THREADS];
    GPU_TAKE_JOB(job);
    const GPU_GLOBAL resynth_job *input = (const GPU_GLOBAL resynth_job *)job.input;
    copy_words(&shape, input, sizeof shape);
    gpu_barrier();

    const GPU_GLOBAL resynth_oscillator *oscillators =
        (const GPU_GLOBAL resynth_oscillator *)((const GPU_GLOBAL uint8_t *)job.input +
                                                resynth_oscillators_offset(shape.hop_frames));
    const uint32_t tiles = resynth_tile_count(shape.hop_frames), slice = job.group / tiles;
    const resynth_job_layer layer = layer_of_slice(shape.layers, slice);
    const uint32_t voices = shape.voice_count;
    const uint32_t first = layer.first * voices + (slice - layer.first_slice) * shape.per_slice;
    const uint32_t end = min(first + shape.per_slice, layer.end * voices);
    const uint32_t thread = gpu_thread(), team = thread / TEAM_THREADS,
                   lane = thread % TEAM_THREADS;
    const uint32_t first_frame = job.group % tiles * RESYNTH_TILE_FRAMES + lane;

    float sums[THREAD_FRAMES][4] = {{0}};
    for (uint32_t at = first; at < end; at += RESYNTH_SUM_THREADS) {
        const uint32_t count = min(end - at, (uint32_t)RESYNTH_SUM_THREADS), mine = at + thread;
        if (thread < count) {
            staged[thread] = give_voice(oscillators[mine / voices], input->voices[mine % voices]);
        }
        gpu_barrier();
        for (uint32_t i = team; i < count; i += TEAMS) {
            accumulate(sums, staged[i], first_frame);
        }
        gpu_barrier();
    }

    GPU_GLOBAL float *result =
        (GPU_GLOBAL float *)job.scratch + job.group * RESYNTH_TILE_FRAMES * 4;
    GPU_UNROLL
    for (int part = 0; part < 4; part++) {
        GPU_UNROLL
        for (int i = 0; i < THREAD_FRAMES; i++) {
            team_sums[team][i * TEAM_THREADS + lane] = sums[i][part];
        }
        gpu_barrier();
        for (uint32_t frame = thread; frame < RESYNTH_TILE_FRAMES; frame += RESYNTH_SUM_THREADS) {
            float sum = 0;
            for (int other = 0; other < TEAMS; other++) {
                sum += team_sums[other][frame];
            }
            result[frame * 4 + part] = sum;
        }
        gpu_barrier();
    }
}

GPU_KERNEL(resynth_mix, RESYNTH_MIX_THREADS)
{
    GPU_SHARED resynth_job_shape shape;
    GPU_SHARED float team_sums[RESYNTH_LAYERS][MIX_TEAMS][MIX_SUMS];
    GPU_TAKE_JOB(job);
    const uint32_t hop = job.groups * RESYNTH_MIX_FRAMES, tiles = resynth_tile_count(hop);
    const uint32_t thread = gpu_thread(), team = thread / MIX_SUMS, lane = thread % MIX_SUMS;

    // The first team's threads each finish one channel of one frame, before or after the centre.
    const uint32_t distance = job.group * RESYNTH_MIX_FRAMES + lane / 4, before = lane % 2;
    const uint32_t frame = before ? (distance ? hop - distance : 0) : hop + distance;
    float windows[RESYNTH_LAYERS] = {0};
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS && team == 0; layer++) {
        windows[layer] =
            ((const GPU_GLOBAL float *)job.input)[resynth_window_offset(hop, layer) / 4 + frame];
    }
    copy_words(&shape, job.input, sizeof shape);
    gpu_barrier();

    const GPU_GLOBAL float *results = (const GPU_GLOBAL float *)job.scratch + job.group * MIX_SUMS;
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
        const resynth_job_layer range = shape.layers[layer];
        float sum = 0;
        for (uint32_t slice = range.first_slice + team; slice < range.end_slice;
             slice += MIX_TEAMS) {
            sum += results[slice * tiles * RESYNTH_TILE_FRAMES * 4 + lane];
        }
        team_sums[layer][team][lane] = sum;
    }
    gpu_barrier();

    if (team == 0) {
        float sample = 0;
        for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
            float even = 0, odd = 0;
            for (int other = 0; other < MIX_TEAMS; other++) {
                even += team_sums[layer][other][lane - before];
                odd += team_sums[layer][other][lane - before + 1];
            }
            sample += windows[layer] * (before ? even + odd : even - odd);
        }
        ((GPU_GLOBAL float *)job.output)[2 * frame + lane / 2 % 2] = sample;
    }
}
