// The oscillator job, and the formulas that the CPU and the kernels share. For each channel, and
// for -hop <= t < hop,
//
//   frame[t] = sum over layers of window[t] * sum over its oscillators and all voices of
//              voice gain * Re(amplitude * exp(i * (phase + step * t)))
//
// A window is zero at t = -hop. Phases count 2^-32 turns and steps 2^-32 turns a frame, so that
// both wrap exactly.
#ifndef WARPFX_PLUGINS_RESYNTH_SYNTHESIS_OSCILLATOR_MATH_H
#define WARPFX_PLUGINS_RESYNTH_SYNTHESIS_OSCILLATOR_MATH_H

#include "gpu/dialect.h"

#define RESYNTH_SUM_THREADS 128
#define RESYNTH_MIX_THREADS 256

enum {
    RESYNTH_LAYERS = 3,
    RESYNTH_MAX_HOP = 2048,
    RESYNTH_UNISON_VOICES = 128, ///< Two full sets, while one fades into the other
    RESYNTH_TILE_FRAMES = 256, ///< A group of the first stage sums this many frames on either side
    RESYNTH_MIX_SAMPLES = 32,  ///< A group of the second stage finishes this many
    RESYNTH_MAX_GROUPS = 512   ///< Of the first stage: they fill a large GPU
};

typedef struct __attribute__((aligned(8))) {
    uint32_t phase, step;
} resynth_accumulator;

typedef struct __attribute__((aligned(16))) {
    float left, right;
    uint32_t phase;
    int32_t detune;
} resynth_unison_voice;

typedef struct {
    uint32_t first, end;             ///< Its oscillators
    uint32_t first_slice, end_slice; ///< The parts that a device cuts it into
} resynth_job_layer;

typedef struct __attribute__((aligned(16))) {
    uint32_t hop_frames;  ///< A power of two, from 16
    uint32_t voice_count; ///< A single voice has no detune
    uint32_t per_slice;   ///< Oscillators times voices
    uint32_t channels;    ///< With 1, the right amplitudes are zeros
    resynth_job_layer layers[RESYNTH_LAYERS];
} resynth_job_shape;

/// The input starts with this. Then come a window of 2 * hop floats for each layer, and the
/// oscillators. The output is 2 * hop samples of the left channel, then those of the right.
typedef struct {
    resynth_job_shape shape;
    resynth_unison_voice voices[RESYNTH_UNISON_VOICES];
} resynth_job;

/// Between a device's stages.
typedef struct {
    resynth_job_shape shape;
    float windows[RESYNTH_LAYERS * 2 * RESYNTH_MAX_HOP];
    float samples[RESYNTH_MAX_GROUPS * RESYNTH_TILE_FRAMES * 4]; ///< A frame for each slice
} resynth_scratch;

/// Where the input has the oscillators' fields, in bytes.
typedef struct {
    uint32_t amplitudes; ///< Four floats each: a complex number for the left, and one for the right
    uint32_t accumulators;
    uint32_t detunes; ///< What one unit of detune adds to a phase accumulator; left out for a
                      ///< single voice
    uint32_t end;
} resynth_job_offsets;

/// In bytes, from the start of the input.
GPU_INLINE uint32_t resynth_window_offset(uint32_t hop_frames, uint32_t layer)
{
    return (uint32_t)sizeof(resynth_job) + layer * 2 * hop_frames * (uint32_t)sizeof(float);
}

GPU_INLINE resynth_job_offsets resynth_job_offsets_of(const resynth_job_shape shape)
{
    const uint32_t count = shape.layers[RESYNTH_LAYERS - 1].end;
    const uint32_t accumulator_bytes = count * (uint32_t)sizeof(resynth_accumulator);
    resynth_job_offsets offsets;
    offsets.amplitudes = resynth_window_offset(shape.hop_frames, RESYNTH_LAYERS);
    offsets.accumulators = offsets.amplitudes + count * 4 * (uint32_t)sizeof(float);
    offsets.detunes = offsets.accumulators + (shape.voice_count > 1 ? accumulator_bytes : 0);
    offsets.end = offsets.detunes + accumulator_bytes;
    return offsets;
}

GPU_INLINE uint32_t resynth_tile_count(uint32_t hop_frames)
{
    return (hop_frames + RESYNTH_TILE_FRAMES - 1) / RESYNTH_TILE_FRAMES;
}

GPU_INLINE resynth_accumulator resynth_accumulator_in_voice(resynth_accumulator accumulator,
                                                            resynth_accumulator detune,
                                                            resynth_unison_voice voice)
{
    accumulator.phase += voice.phase + detune.phase * (uint32_t)voice.detune;
    accumulator.step += detune.step * (uint32_t)voice.detune;
    return accumulator;
}

/// A minimax polynomial, as exact as a float.
GPU_INLINE float resynth_cos(uint32_t phase)
{
    const float x = mul_add(fabsf((float)(int32_t)phase), -1.0F / 4294967296.0F, 0.25F);
    const float square = x * x;
    float sum = mul_add(square, 39.536706F, -76.549782F);
    sum = mul_add(square, sum, 81.601004F);
    sum = mul_add(square, sum, -41.341655F);
    return x * mul_add(square, sum, 6.2831852F);
}

GPU_INLINE float resynth_sin(uint32_t phase)
{
    return resynth_cos(phase - 0x40000000U);
}

#endif
