#include "common/dsp/lowpass.h"

#include "common/util.h"

#include <math.h>
#include <string.h>

// I0(x) - 1 is the sum of (x^2 / 4)^k / k!^2 from k = 1. These terms reach 1e-7 at x = 12.
static const double BESSEL_TERMS[] = {1.0,
                                      1.0 / 4,
                                      1.0 / 36,
                                      1.0 / 576,
                                      1.0 / 14400,
                                      1.0 / 518400,
                                      1.0 / 25401600,
                                      1.0 / 1625702400,
                                      1.0 / 131681894400,
                                      1.0 / 1.316818944e13,
                                      1.0 / 1.59335092224e15,
                                      1.0 / 2.2944253280256e17,
                                      1.0 / 3.877578804363264e19,
                                      1.0 / 7.600054456551997e21,
                                      1.0 / 1.710012252724199e24,
                                      1.0 / 4.377631366973951e26};

enum {
    CHAINS = 8 // Recurrences run as this many interleaved ones, which don't wait for each other
};

static inline double bessel_less_one(double y)
{
    const double square = y * y, fourth = square * square;
    double sum = 0;
    for (size_t k = COUNT_OF(BESSEL_TERMS); k > 0; k -= 4) {
        const double *c = &BESSEL_TERMS[k - 4];
        sum = sum * fourth + ((c[0] + c[1] * y) + (c[2] + c[3] * y) * square);
    }
    return sum * y;
}

/// Goes on with a sine or a cosine of n * angle, from its first two values.
static void continue_wave(double *wave, size_t count, double angle)
{
    const double near = 2 * cos(angle), far = 2 * cos(CHAINS * angle);
    for (size_t n = 2; n < count && n < 2 * CHAINS; n++) {
        wave[n] = near * wave[n - 1] - wave[n - 2];
    }
    for (size_t n = 2 * CHAINS; n < count; n++) {
        wave[n] = far * wave[n - CHAINS] - wave[n - 2 * CHAINS];
    }
}

static void write_sines(double *sines, size_t count, double angle)
{
    sines[0] = 0, sines[1] = sin(angle);
    continue_wave(sines, count, angle);
}

uint32_t lowpass_half_taps(const lowpass *filter, double rate)
{
    return (uint32_t)ceil(filter->half_seconds * rate - 1e-9);
}

/// Weight n is the window over pi n, which makes a sine a sinc.
static void fit_weights(lowpass_designer *designer, const lowpass *filter, double rate)
{
    if (designer->half_samples == filter->half_seconds * rate && designer->beta == filter->beta) {
        return;
    }
    designer->half_samples = filter->half_seconds * rate;
    designer->beta = filter->beta;
    const int32_t count = (int32_t)lowpass_half_taps(filter, rate);
    const double peak = filter->beta * filter->beta / 4, per_tap = 1 / designer->half_samples;
    const double scale = 1 / (M_PI * bessel_less_one(peak));
    for (int32_t n = 1; n < count; n++) {
        const double place = n * per_tap;
        designer->weights[n] = scale * bessel_less_one(peak * (1 - place * place)) / n;
    }
}

void lowpass_add(lowpass_designer *designer, const lowpass *filter, double rate, double gain,
                 double *restrict taps)
{
    const size_t count = lowpass_half_taps(filter, rate);
    const double angle = 2 * M_PI * filter->cutoff_hz / rate;
    double sines[LOWPASS_MAX_HALF_TAPS];
    fit_weights(designer, filter, rate);
    write_sines(sines, count, angle);
    taps[0] += gain * angle / M_PI;
    for (size_t n = 1; n < count; n++) {
        taps[n] += gain * sines[n] * designer->weights[n];
    }
}

void lowpass_shift(lowpass_designer *designer, const lowpass *filter, double rate, double centre_hz,
                   double *restrict re, double *restrict im)
{
    const size_t count = lowpass_half_taps(filter, rate);
    double taps[LOWPASS_MAX_HALF_TAPS];
    memset(taps, 0, count * sizeof *taps);
    lowpass_add(designer, filter, rate, 1, taps);
    double half_gain = taps[0] / 2;
    for (size_t n = 1; n < count; n++) {
        half_gain += taps[n];
    }
    const double angle = 2 * M_PI * centre_hz / rate, scale = 1 / half_gain;
    re[0] = 1, re[1] = cos(angle);
    continue_wave(re, count, angle);
    write_sines(im, count, angle);
    for (size_t n = 0; n < count; n++) {
        re[n] *= scale * taps[n];
        im[n] *= scale * taps[n];
    }
}
