#include "tests/reference/resynth.h"

#include "tests/support/audio.h"

#include <math.h>

static uint32_t random_step(uint64_t *seed, double highest)
{
    return (uint32_t)llround(0x1p32 * random_between(seed, -highest, highest));
}

static resynth_oscillator random_oscillator(uint64_t *seed, double highest_step)
{
    resynth_oscillator oscillator;
    for (int i = 0; i < 4; i++) {
        oscillator.amplitude[i] = (float)random_between(seed, -1, 1);
    }
    oscillator.phase = random_next(seed);
    oscillator.step = random_step(seed, highest_step);
    oscillator.detune_phase = random_next(seed);
    oscillator.detune_step = random_step(seed, highest_step / 20000);
    return oscillator;
}

gpu_job_size reference_resynth_random_job(resynth_job *job, const reference_resynth_size *size,
                                          uint64_t seed)
{
    job->shape = (resynth_job_shape){size->hop_frames, size->voices};
    for (resynth_job_voice *voice = job->voices; voice < job->voices + size->voices; voice++) {
        voice->left = (float)random_between(&seed, 0.2, 1);
        voice->right = (float)random_between(&seed, 0.2, 1);
        voice->phase = random_next(&seed);
        voice->detune = (int32_t)random_between(&seed, -1024, 1024);
    }
    uint32_t count = 0;
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
        job->shape.layers[layer] = (resynth_job_layer){count, count + size->oscillators[layer]};
        for (; count < job->shape.layers[layer].end; count++) {
            resynth_job_oscillators(job)[count] = random_oscillator(&seed, size->highest_step);
        }
        for (uint32_t i = 0; i < 2 * size->hop_frames; i++) {
            resynth_job_window(job, layer)[i] =
                (float)((1 + layer) * (1 - cos(M_PI * i / size->hop_frames)));
        }
    }
    return resynth_job_finish(job);
}

static void add_voice(double *frame, const float *window, uint32_t hop_frames,
                      const resynth_oscillator *oscillator, const resynth_job_voice *voice)
{
    const double phase =
        (double)oscillator->phase + voice->phase + (double)oscillator->detune_phase * voice->detune;
    const double step = oscillator->step + (double)(int32_t)oscillator->detune_step * voice->detune;
    const float *amplitude = oscillator->amplitude;
    for (size_t i = 0; i < 2 * (size_t)hop_frames; i++) {
        const double angle = 2 * M_PI * 0x1p-32 * (phase + step * ((double)i - hop_frames));
        const double c = (double)window[i] * cos(angle), s = (double)window[i] * sin(angle);
        frame[2 * i] += (double)voice->left * ((double)amplitude[0] * c - (double)amplitude[1] * s);
        frame[2 * i + 1] +=
            (double)voice->right * ((double)amplitude[2] * c - (double)amplitude[3] * s);
    }
}

void reference_resynth_run(resynth_job *job, double *frame)
{
    const resynth_job_shape *shape = &job->shape;
    memset(frame, 0, sizeof(double[2][2]) * shape->hop_frames);
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
        for (uint32_t i = shape->layers[layer].first; i < shape->layers[layer].end; i++) {
            for (uint32_t v = 0; v < shape->voice_count; v++) {
                add_voice(frame, resynth_job_window(job, layer), shape->hop_frames,
                          &resynth_job_oscillators(job)[i], &job->voices[v]);
            }
        }
    }
}
