#include "tests/reference/resynth.h"

#include "tests/support/audio.h"

#include <math.h>

static uint32_t random_step(uint64_t *seed, double highest)
{
    return (uint32_t)llround(0x1p32 * random_between(seed, -highest, highest));
}

static void add_random_oscillator(resynth_oscillators *to, uint64_t *seed, double highest_step)
{
    for (int i = 0; i < 4; i++) {
        to->amplitudes[to->count][i] = (float)random_between(seed, -1, 1);
    }
    to->accumulators[to->count].phase = random_next(seed);
    to->accumulators[to->count].step = random_step(seed, highest_step);
    if (to->detunes) {
        to->detunes[to->count].phase = random_next(seed);
        to->detunes[to->count].step = random_step(seed, highest_step / 20000);
    }
    to->count++;
}

resynth_builder reference_resynth_random_job(resynth_synth *synth, gpu_queue *queue,
                                             const reference_resynth_size *size, uint64_t seed)
{
    resynth_job *job = gpu_queue_input(queue);
    job->shape.voice_count = size->voices;
    resynth_builder builder = resynth_builder_for(synth, job, size->hop_frames, 2);
    for (uint32_t v = 0; v < size->voices; v++) {
        resynth_unison_voice *voice = &builder.job->voices[v];
        voice->left = (float)random_between(&seed, 0.2, 1);
        voice->right = (float)random_between(&seed, 0.2, 1);
        voice->phase = random_next(&seed);
        voice->detune = size->voices > 1 ? (int32_t)random_between(&seed, -1024, 1024) : 0;
    }
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
        for (uint32_t i = 0; i < size->oscillators[layer]; i++) {
            add_random_oscillator(&builder.oscillators, &seed, (double)size->highest_step);
        }
        float *window = resynth_builder_end_layer(&builder, layer);
        for (uint32_t i = 0; window && i < 2 * size->hop_frames; i++) {
            const double hops = fabs((double)i / size->hop_frames - 1);
            const double fallen = size->is_narrow ? fmin(fmax(2 * hops - 0.5, 0), 1) : hops;
            window[i] = (float)((1 + layer) * (1 + cos(M_PI * fallen)));
        }
    }
    return builder;
}

static void add_voice(double *frame, const float *window, uint32_t hop_frames,
                      const resynth_oscillators *all, uint32_t index,
                      const resynth_unison_voice *voice)
{
    const resynth_accumulator accumulator = all->accumulators[index];
    const resynth_accumulator detune =
        all->detunes ? all->detunes[index] : (resynth_accumulator){0};
    const double phase =
        (double)accumulator.phase + voice->phase + (double)detune.phase * voice->detune;
    const double step = accumulator.step + (double)(int32_t)detune.step * voice->detune;
    const stereo_bin amplitude = all->amplitudes[index];
    for (size_t i = 0; i < 2 * (size_t)hop_frames; i++) {
        const double angle = 2 * M_PI * 0x1p-32 * (phase + step * ((double)i - hop_frames));
        const double c = (double)window[i] * cos(angle), s = (double)window[i] * sin(angle);
        frame[i] += (double)voice->left * ((double)amplitude[0] * c - (double)amplitude[1] * s);
        frame[2 * hop_frames + i] +=
            (double)voice->right * ((double)amplitude[2] * c - (double)amplitude[3] * s);
    }
}

void reference_resynth_run(const resynth_builder *builder, double *frame)
{
    const resynth_job *job = builder->job;
    const uint32_t hop = job->shape.hop_frames;
    memset(frame, 0, sizeof(double[2][2]) * hop);
    for (uint32_t layer = 0; layer < RESYNTH_LAYERS; layer++) {
        const float *window = (const void *)((const char *)job + resynth_window_offset(hop, layer));
        for (uint32_t i = job->shape.layers[layer].first; i < job->shape.layers[layer].end; i++) {
            for (uint32_t v = 0; v < job->shape.voice_count; v++) {
                add_voice(frame, window, hop, &builder->oscillators, i, &job->voices[v]);
            }
        }
    }
}
