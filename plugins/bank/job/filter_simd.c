// The job's stage "filter" on the CPU. While weights move, each knot has its own sum of taps, and
// each sample is a blend of three filters' outputs. While a tier's weights rest, as they do where
// a compressor has nothing to cut, one sum is kept from job to job.
#include "common/util.h"
#include "plugins/bank/job/convolve.h"
#include "plugins/bank/job/job.h"
#include "plugins/bank/job/matrix.h"
#include "plugins/bank/job/weight_math.h"

enum {
    MOST_KEPT_HALF_TAPS = OVERLAP_SAVE_MAX_SIZE * 3 / 8 // A quarter of each block is then output
};

/// Adds the rows to `knots` sets of taps that lie `stride` apart, with a vector of weights for
/// each.
SIMD_INLINE void add_weighted(float *half_taps, size_t stride, const float *constants,
                              const bank_rows *rows, const float *const *weights, size_t knots)
{
    const float *matrix = constants + rows->taps_at;
    const size_t count = rows->bands > 0 ? rows->half_taps : 0;
    for (size_t n = 0; n < count; n += BANK_COLUMNS, matrix += rows->bands * BANK_COLUMNS) {
        _Alignas(SIMD_BYTES) float sums[BANK_MAX_KNOTS][BANK_COLUMNS];
        matrix_multiply(sums, matrix, rows->bands, weights, knots);
        for (size_t knot = 0; knot < knots; knot++) {
            for (size_t c = 0; c < BANK_COLUMNS; c += SIMD_LANES) {
                float *to = half_taps + knot * stride + n + c;
                simd_store(to, simd_load(to) + simd_load(sums[knot] + c));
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

/// Copies a filter's audio, which starts at its first sample, to where convolve() reads it.
static convolution begin_convolution(bank_cpu *cpu, const bank_filter *filter, const float *audio,
                                     size_t samples, float *out)
{
    const size_t length = samples + filter->half_taps;
    float *restrict later = cpu->both_ways[0], *restrict earlier = cpu->both_ways[1];
    memcpy(later, audio, length * sizeof(float));
    for (size_t i = 0; i < length; i++) {
        earlier[i] = *(audio + samples - 1 - i);
    }
    return (convolution){later, earlier + samples - 1, .count = filter->half_taps,
                         .samples = samples, .out = out};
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

/// A filter whose weights are the same at every knot.
typedef struct {
    const bank_filter *filter;
    const float *slider_weights, *dynamic_weights; ///< Of all bands
    float dry;
} resting_filter;

static bool same_weights(const float *a, const float *b, const bank_rows *rows)
{
    return memcmp(a + rows->first_band, b + rows->first_band, rows->bands * sizeof *a) == 0;
}

static bool is_kept(const steady_filter *kept, const bank_job *job, const resting_filter *wanted)
{
    const bank_rows *sliders = &wanted->filter->slider_rows,
                    *dynamic = &wanted->filter->dynamic_rows;
    return kept->taps_serial == job->taps_serial && kept->slider_rows.bands == sliders->bands &&
           (job->taps_serial != 0 || kept->slider_rows.taps_at == sliders->taps_at) &&
           memcmp(&kept->dynamic_rows, dynamic, sizeof *dynamic) == 0 && kept->dry == wanted->dry &&
           same_weights(kept->slider_weights, wanted->slider_weights, sliders) &&
           same_weights(kept->dynamic_weights, wanted->dynamic_weights, dynamic);
}

/// The kept filter is made anew if anything in it has changed. So the job stays a pure function.
static void sum_steady(steady_filter *kept, bank_cpu *cpu, const bank_job *job,
                       const resting_filter *wanted)
{
    if (is_kept(kept, job, wanted)) {
        return;
    }
    const bank_filter *filter = wanted->filter;
    memset(kept->half_taps, 0, sizeof kept->half_taps);
    add_rows(kept->half_taps, bank_slider_taps(job, cpu->constants), &filter->slider_rows,
             wanted->slider_weights);
    add_rows(kept->half_taps, cpu->constants, &filter->dynamic_rows, wanted->dynamic_weights);
    kept->half_taps[0] = (kept->half_taps[0] + wanted->dry) / 2;
    overlap_save_design(&kept->response, &cpu->plan, kept->half_taps, filter->half_taps);
    memcpy(kept->slider_weights, wanted->slider_weights, sizeof kept->slider_weights);
    memcpy(kept->dynamic_weights, wanted->dynamic_weights, sizeof kept->dynamic_weights);
    kept->dry = wanted->dry;
    kept->slider_rows = filter->slider_rows;
    kept->dynamic_rows = filter->dynamic_rows;
    kept->taps_serial = job->taps_serial;
}

static bool is_flat(const resting_filter *resting)
{
    const bank_rows *rows = &resting->filter->dynamic_rows;
    uint32_t found = resting->filter->slider_rows.bands;
    for (size_t row = 0; row < rows->bands; row++) {
        found |= resting->dynamic_weights[rows->first_band + row] != 0;
    }
    return !found;
}

/// Flat sliders have no rows, and so leave the input exactly as it is.
static void filter_steady(bank_cpu *cpu, const bank_job *job, const bank_filter *filter,
                          uint32_t weights_channel, const float *audio, float *restrict out)
{
    const uint32_t samples = job->ticks * filter->tick_samples;
    const resting_filter resting = {filter, job->gains[0].slider_weights,
                                    cpu->scratch->weights[weights_channel][0],
                                    filter->has_dry ? job->gains[0].dry : 0};
    if (is_flat(&resting)) {
        for (size_t i = 0; i < samples; i++) {
            out[i] = resting.dry * audio[i] + 0; // Never -0
        }
        return;
    }
    steady_filter *kept = &cpu->steady[weights_channel][filter->number];
    sum_steady(kept, cpu, job, &resting);
    if (samples > CONVOLVE_RUN) {
        overlap_save_run(&kept->response, &cpu->plan, audio, out, samples);
    } else if (samples == CONVOLVE_RUN) {
        convolve_run(out, audio, kept->half_taps, filter->half_taps);
    } else {
        convolution run = begin_convolution(cpu, filter, audio, samples, out);
        run.half_taps[0] = kept->half_taps;
        convolve(&run, 1);
    }
}

static bool can_be_kept(const bank_cpu *cpu, const bank_job *job, const bank_filter *filter,
                        uint32_t channel)
{
    bool rests = filter->half_taps <= MOST_KEPT_HALF_TAPS;
    for (size_t knot = 1; rests && knot < bank_knots(job); knot++) {
        rests = job->gains[knot].dry == job->gains[0].dry &&
                same_weights(job->gains[knot].slider_weights, job->gains[0].slider_weights,
                             &filter->slider_rows) &&
                same_weights(cpu->scratch->weights[channel][knot],
                             cpu->scratch->weights[channel][0], &filter->dynamic_rows);
    }
    return rests;
}

/// Whether the channels have the same weights, as they do with a full stereo link.
static bool are_linked(const bank_cpu *cpu, const bank_job *job)
{
    uint32_t differ = 0;
    for (size_t knot = 0; knot < bank_knots(job); knot++) {
        for (size_t band = 0; band < job->bands; band++) {
            differ |= cpu->scratch->weights[0][knot][band] != cpu->scratch->weights[1][knot][band];
        }
    }
    return !differ;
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
