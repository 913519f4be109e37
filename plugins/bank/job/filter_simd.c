// The job's stage "filter" on the CPU. While weights move, each knot has its own sum of taps, and
// each sample is a blend of three filters' outputs. steady.h does the tiers whose weights rest.
#include "common/util.h"
#include "plugins/bank/job/steady.h"
#include "plugins/bank/job/weight_math.h"

/// Fills the CPU's `half_taps` for each knot.
static void sum_bands(bank_cpu *cpu, const bank_job *job, const bank_filter *filter,
                      uint32_t channel)
{
    const float *sliders[BANK_MAX_KNOTS], *dynamic[BANK_MAX_KNOTS];
    for (size_t i = 0; i < BANK_MAX_KNOTS; i++) {
        const size_t knot = MIN(i, bank_knots(job) - 1);
        sliders[i] = job->gains[knot].slider_weights + filter->slider_rows.first_band;
        dynamic[i] = cpu->scratch->weights[channel][knot] + filter->dynamic_rows.first_band;
        memset(cpu->half_taps[i], 0, round_up(filter->half_taps, BANK_COLUMNS) * sizeof(float));
    }
    float *taps = (float *)cpu->half_taps;
    const size_t stride = COUNT_OF(cpu->half_taps[0]);
    add_weighted(taps, stride, bank_slider_taps(job, cpu->constants), &filter->slider_rows, sliders,
                 BANK_MAX_KNOTS);
    add_weighted(taps, stride, cpu->constants, &filter->dynamic_rows, dynamic, BANK_MAX_KNOTS);
    for (size_t knot = 0; knot < bank_knots(job); knot++) { // The centre meets its sample twice
        const float dry = filter->has_dry ? job->gains[knot].dry : 0;
        cpu->half_taps[knot][0] = (cpu->half_taps[knot][0] + dry) / 2;
    }
}

static void filter_moving(bank_cpu *cpu, const bank_job *job, const bank_filter *filter,
                          const float *audio, float *out)
{
    const size_t samples = filter->tick_samples;
    convolution run = begin_convolution(cpu, filter, audio, job->ticks * samples, out);
    float shares[TREE_MAX_FRAMES / BANK_MAX_TICKS + 1];
    for (int32_t i = 0; i <= (int32_t)samples; i++) {
        shares[i] = BANK_SPLINE_SHARE((float)i / (float)samples);
    }
    run.shares = shares;
    run.samples = samples;
    for (size_t tick = 0; tick < job->ticks; tick++) {
        for (size_t k = 0; k < BANK_TICK_KNOTS; k++) {
            run.half_taps[k] = cpu->half_taps[tick + k];
        }
        convolve(&run, BANK_TICK_KNOTS);
        run.later += samples, run.earlier -= samples, run.out += samples;
    }
}

/// Whether the channels have the same weights, as they do with a full stereo link.
static bool are_linked(const bank_cpu *cpu, const bank_job *job)
{
    bool linked = true;
    for (size_t knot = 0; linked && knot < bank_knots(job); knot++) {
        linked =
            same_floats(cpu->scratch->weights[0][knot], cpu->scratch->weights[1][knot], job->bands);
    }
    return linked;
}

static void filter_tiers(bank_cpu *cpu, const bank_job *job, bank_result *result)
{
    const bool linked = job->steady || are_linked(cpu, job);
    for (uint32_t i = 0; i < job->filter_count; i++) {
        const bank_filter *filter = &job->filters[i];
        for (uint32_t channel = 0; channel < job->channels; channel++) {
            const float *audio = bank_job_audio(job, channel) + filter->audio_at;
            float *out = (float *)(result + 1) + channel * job->output_stride + filter->output_at;
            if (job->steady || can_be_kept(cpu, job, filter, channel)) {
                filter_steady(cpu, job, filter, linked ? 0 : channel, audio, out);
                continue;
            }
            if (channel == 0 || !linked) {
                sum_bands(cpu, job, filter, channel);
            }
            filter_moving(cpu, job, filter, audio, out);
        }
    }
}

const bank_filter_loops SIMD_NAME(bank_filters) = {filter_tiers, add_rows};
