// The stage "filter" of layout.h. While weights move, each end of a tick has its own sum of taps,
// and the audio fades between their outputs. While they rest, one sum is kept from job to job.
#include "common/util.h"
#include "plugins/bank/bank_math.h"
#include "plugins/bank/convolve.h"
#include "plugins/bank/job.h"
#include "plugins/bank/matrix.h"

enum {
    ENDS = BANK_MAX_TICKS + 1
};

/// Adds the rows to `ends` sets of taps that lie `stride` apart, with a vector of weights for each.
GPU_INLINE void add_weighted(float *half_taps, size_t stride, const float *constants,
                             const bank_rows *rows, const float *const *weights, size_t ends)
{
    const float *matrix = constants + rows->taps_at;
    const size_t count = rows->bands > 0 ? rows->half_taps : 0;
    for (size_t n = 0; n < count; n += BANK_COLUMNS, matrix += rows->bands * BANK_COLUMNS) {
        _Alignas(SIMD_BYTES) float sums[ENDS][BANK_COLUMNS];
        matrix_multiply(sums, matrix, rows->bands, weights, ends);
        for (size_t end = 0; end < ends; end++) {
            for (size_t c = 0; c < BANK_COLUMNS; c += SIMD_LANES) {
                float *to = half_taps + end * stride + n + c;
                simd_store(to, simd_load(to) + simd_load(sums[end] + c));
            }
        }
    }
}

static void add_rows(float *half_taps, const float *constants, const bank_rows *rows,
                     const float *weights)
{
    const float *own = weights + rows->first_band;
    add_weighted(half_taps, 0, constants, rows, &own, 1);
}

/// Fills the CPU's `half_taps` for the first `ends` ends of ticks; `ends` must be a constant.
GPU_INLINE void sum_bands(bank_cpu *cpu, const bank_job *job, const bank_filter *filter,
                          uint32_t channel, size_t ends)
{
    const float *sliders[ENDS], *dynamic[ENDS];
    for (size_t i = 0; i < ends; i++) {
        const size_t end = MIN(i, job->ticks);
        sliders[i] = job->gains[end].slider_weights + filter->slider_rows.first_band;
        dynamic[i] = cpu->weights[channel][end] + filter->dynamic_rows.first_band;
        memset(cpu->half_taps[i], 0, round_up(filter->half_taps, BANK_COLUMNS) * sizeof(float));
    }
    float *taps = (float *)cpu->half_taps;
    const size_t stride = COUNT_OF(cpu->half_taps[0]);
    add_weighted(taps, stride, cpu->constants, &filter->slider_rows, sliders, ends);
    add_weighted(taps, stride, cpu->constants, &filter->dynamic_rows, dynamic, ends);
    for (size_t i = 0; i < ends && filter->has_dry; i++) {
        cpu->half_taps[i][0] += job->gains[MIN(i, job->ticks)].dry;
    }
}

/// The filter at each end of a tick runs over the ticks to both sides of it.
static void filter_moving(bank_cpu *cpu, const bank_job *job, const bank_filter *filter,
                          const float *audio, float *out)
{
    const size_t samples = filter->tick_samples;
    const float per_sample = 1 / (float)samples;
    for (size_t end = 0; end <= job->ticks; end++) {
        const size_t before = end > 0 ? samples : 0, after = end < job->ticks ? samples : 0;
        const size_t first = end * samples - before;
        convolve(cpu->filtered, before + after, audio + first, cpu->half_taps[end],
                 filter->half_taps);
        float *restrict fading = out + first;
        for (int32_t i = 0; i < (int32_t)before; i++) {
            fading[i] = bank_blend(fading[i], cpu->filtered[i], (float)i * per_sample);
        }
        memcpy(fading + before, cpu->filtered + before, after * sizeof(float));
    }
}

static void keep_steady_taps(bank_cpu *cpu, const bank_job *job, uint32_t index)
{
    const bank_filter *filter = &job->filters[index];
    steady_taps *kept = &cpu->steady[index];
    uint32_t changed = kept->dry != job->gains[0].dry;
    for (size_t i = 0; i < BANK_SLIDER_SLOTS; i++) {
        changed |= kept->slider_weights[i] != job->gains[0].slider_weights[i];
    }
    if (changed || memcmp(&kept->filter, filter, sizeof *filter) != 0) {
        sum_bands(cpu, job, filter, 0, 1);
        memcpy(kept->half_taps, cpu->half_taps[0], filter->half_taps * sizeof(float));
        memcpy(kept->slider_weights, job->gains[0].slider_weights, sizeof kept->slider_weights);
        kept->dry = job->gains[0].dry;
        kept->filter = *filter;
    }
}

static void filter_levels(bank_cpu *cpu, const bank_job *job, bank_result *result)
{
    for (uint32_t i = 0; i < job->filter_count; i++) {
        const bank_filter *filter = &job->filters[i];
        if (job->steady) {
            keep_steady_taps(cpu, job, i);
        }
        for (uint32_t channel = 0; channel < job->channels; channel++) {
            const float *audio = bank_job_audio(job, channel) + filter->audio_at;
            float *out = (float *)(result + 1) + channel * job->output_stride + filter->output_at;
            if (job->steady) {
                convolve(out, job->ticks * filter->tick_samples, audio, cpu->steady[i].half_taps,
                         filter->half_taps);
            } else {
                sum_bands(cpu, job, filter, channel, ENDS);
                filter_moving(cpu, job, filter, audio, out);
            }
        }
    }
}

const bank_filter_loops SIMD_NAME(bank_filters) = {filter_levels, add_rows};
