// The Fourier transform against FFTW, with each instruction set.
#include "common/dsp/fft.h"

#include "common/util.h"
#include "tests/support/audio.h"
#include "tests/support/check.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

enum {
    MIN_FRAMES = 64,
    MAX_FRAMES = 65536,
    START = 48
};

/// What each of the loops makes of the noise.
typedef struct {
    float re[MAX_FRAMES / 2 + 1], im[MAX_FRAMES / 2 + 1];
    float back[MAX_FRAMES];
} results;

static float noise[MAX_FRAMES];
static fft_plan plan;

static int set_up(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t t = 0; t < MAX_FRAMES; t++) {
        noise[t] = (float)random_between(&seed, -1, 1);
    }
    return !fft_init(&plan, MAX_FRAMES);
}

static int tear_down(void **state)
{
    (void)state;
    fft_release(&plan);
    return 0;
}

static void run_loops(results *got, simd_level level, uint32_t frames)
{
    const fft_loops *loops = SIMD_AT_LEVEL(fft, level);
    memset(got, 0, sizeof *got);
    fft_resize(&plan, frames);
    loops->forward(&plan, plan.bins, noise, START, 1 / (float)frames);
    memcpy(got->re, plan.bins.re, (frames / 2 + 1) * sizeof(float));
    memcpy(got->im, plan.bins.im, (frames / 2 + 1) * sizeof(float));
    loops->inverse(&plan, got->back, plan.bins, -(uint32_t)START, frames);
}

static void check_every_size_and_set(void (*check)(const results *got, uint32_t frames))
{
    static results got;
    for (simd_level level = 0; level < SIMD_LEVEL_COUNT && level <= simd_best_level(); level++) {
        for (uint32_t frames = MIN_FRAMES; frames <= MAX_FRAMES; frames *= 2) {
            run_loops(&got, level, frames);
            check(&got, frames);
        }
    }
}

static void check_bins(const results *got, uint32_t frames)
{
    static float samples[MAX_FRAMES];
    static fftwf_complex bins[MAX_FRAMES / 2 + 1];
    for (uint32_t t = 0; t < frames; t++) {
        samples[t] = noise[(t + START) % frames] / (float)frames;
    }
    fftwf_plan theirs = fftwf_plan_dft_r2c_1d((int)frames, samples, bins, FFTW_ESTIMATE);
    fftwf_execute(theirs);
    fftwf_destroy_plan(theirs);
    for (uint32_t k = 0; k <= frames / 2; k++) {
        assert_at_most(hypotf(got->re[k] - bins[k][0], got->im[k] - bins[k][1]),
                       6e-7 / sqrt(frames));
    }
}

static void check_inverse(const results *got, uint32_t frames)
{
    for (uint32_t t = 0; t < frames; t++) {
        assert_at_most(fabsf(got->back[t] - noise[t]), 1e-6);
    }
}

static void check_bits(const results *got, uint32_t frames)
{
    static results first;
    run_loops(&first, 0, frames);
    assert_memory_equal(got, &first, sizeof first);
}

static void the_bins_are_those_of_fftw(void **state)
{
    (void)state;
    check_every_size_and_set(check_bins);
}

static void the_inverse_returns_the_samples(void **state)
{
    (void)state;
    check_every_size_and_set(check_inverse);
}

static void every_instruction_set_gives_the_same_bits(void **state)
{
    (void)state;
    check_every_size_and_set(check_bits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bins_are_those_of_fftw),
        cmocka_unit_test(the_inverse_returns_the_samples),
        cmocka_unit_test(every_instruction_set_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
