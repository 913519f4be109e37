// A filter whose weights rest, as the sliders' mostly do, and a compressor's where it has nothing
// to cut. Its rows are summed once, and kept from job to job. For *_simd.c files.
#ifndef WARPFX_PLUGINS_BANK_JOB_STEADY_H
#define WARPFX_PLUGINS_BANK_JOB_STEADY_H

#include "plugins/bank/job/convolve.h"
#include "plugins/bank/job/matrix.h"

enum {
    MOST_KEPT_HALF_TAPS = OVERLAP_SAVE_MAX_SIZE * 3 / 8 // A quarter of each block is then output
};

/// A filter whose weights are the same at every knot.
typedef struct {
    const bank_filter *filter;
    const float *slider_weights, *dynamic_weights; ///< Of all bands
    float dry;
} resting_filter;

static inline bool same_weights(const float *a, const float *b, const bank_rows *rows)
{
    return same_floats(a + rows->first_band, b + rows->first_band, rows->bands);
}

static inline bool is_kept(const steady_filter *kept, const bank_job *job,
                           const resting_filter *wanted)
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
static inline void sum_steady(steady_filter *kept, bank_cpu *cpu, const bank_job *job,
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

static inline bool is_flat(const resting_filter *resting)
{
    const bank_rows *rows = &resting->filter->dynamic_rows;
    uint32_t found = resting->filter->slider_rows.bands;
    for (size_t row = 0; row < rows->bands; row++) {
        found |= resting->dynamic_weights[rows->first_band + row] != 0;
    }
    return !found;
}

/// Flat sliders have no rows, and so leave the input exactly as it is.
static inline void filter_steady(bank_cpu *cpu, const bank_job *job, const bank_filter *filter,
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

static inline bool can_be_kept(const bank_cpu *cpu, const bank_job *job, const bank_filter *filter,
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

#endif
