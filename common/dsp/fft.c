#include "common/dsp/fft.h"

#include "common/util.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

struct fft_plan {
    fft_kind kind;
    uint32_t size;
    fftwf_plan fftw;
    fft_plan *next;
};

// FFTW's planner is not thread-safe.
static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;
static fft_plan *plans;

// Estimated plans are quick to make, and the same in every run.
static fftwf_plan plan_on(fft_kind kind, int size, fftwf_complex *input, fftwf_complex *output)
{
    if (kind == FFT_REAL_FORWARD) {
        return fftwf_plan_dft_r2c_1d(size, (float *)input, output, FFTW_ESTIMATE);
    }
    if (kind == FFT_REAL_INVERSE) {
        return fftwf_plan_dft_c2r_1d(size, input, (float *)output, FFTW_ESTIMATE);
    }
    const int sign = kind == FFT_COMPLEX_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    return fftwf_plan_dft_1d(size, input, output, sign, FFTW_ESTIMATE);
}

static fft_plan *add_plan(fft_kind kind, uint32_t size)
{
    fft_plan *plan = malloc(sizeof *plan);
    fftwf_complex *input = alloc_zeroed(size, sizeof *input);
    fftwf_complex *output = alloc_zeroed(size, sizeof *output);
    if (plan && input && output) {
        *plan = (fft_plan){kind, size, plan_on(kind, (int)size, input, output), plans};
        plans = plan;
    } else {
        free(plan);
        plan = NULL;
    }
    free(input);
    free(output);
    return plan;
}

const fft_plan *fft_plan_for(fft_kind kind, uint32_t size)
{
    pthread_mutex_lock(&planner_lock);
    const fft_plan *plan = plans;
    while (plan && (plan->kind != kind || plan->size != size)) {
        plan = plan->next;
    }
    if (!plan) {
        plan = add_plan(kind, size);
    }
    pthread_mutex_unlock(&planner_lock);
    return plan;
}

void fft_run(const fft_plan *plan, float *input, float *output)
{
    if (plan->kind == FFT_REAL_FORWARD) {
        fftwf_execute_dft_r2c(plan->fftw, input, (fftwf_complex *)output);
    } else if (plan->kind == FFT_REAL_INVERSE) {
        fftwf_execute_dft_c2r(plan->fftw, (fftwf_complex *)input, output);
    } else {
        fftwf_execute_dft(plan->fftw, (fftwf_complex *)input, (fftwf_complex *)output);
    }
}
